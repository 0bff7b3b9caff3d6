package contract

// Purged is the result of purging.
type Purged struct {
	Airings int `json:"airings"`
	// Kept counts the recordings that were left alone, because their files may only have been moved.
	Kept int `json:"kept"`
}
