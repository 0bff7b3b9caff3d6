package api

// Purged counts the airings that were purged.
type Purged struct {
	Airings int `json:"airings"`
}

func purgeRecording(c *call, _ none) (Purged, error) {
	airings, err := c.archive.Recordings.Purge(c.ctx, c.id)
	return Purged{airings}, err
}

func purgeGone(c *call, _ none) (Purged, error) {
	airings, err := c.archive.Recordings.PurgeGone(c.ctx)
	return Purged{airings}, err
}
