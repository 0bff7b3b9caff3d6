package contract

// What Totals can add up by.
const (
	BySpeaker = "speaker"
	ByGroup   = "group"
	ByStation = "station"
	ByMonth   = "month"
)

// Totals is the airtime report. Times are in seconds, and turns are cut at the period's edges.
type Totals struct {
	By string `json:"by"`
	// Rows are in order of time for months, and otherwise longest first.
	Rows             []TotalsRow `json:"rows"`
	ConfirmedSeconds float64     `json:"confirmed_seconds"`
	AutomaticSeconds float64     `json:"automatic_seconds"`
	// UndatedSeconds is talk time left out of a report that depends on dates, because the date
	// of its UndatedAirings is a guess, unknown or too coarse.
	UndatedSeconds float64 `json:"undated_seconds"`
	UndatedAirings int     `json:"undated_airings"`
	Caveats
	// OverlapSeconds is talk time that two files of one station both hold. It is counted only once.
	OverlapSeconds float64 `json:"overlap_seconds"`
	// Speakers are those whom the query's name was taken to mean.
	Speakers []SpeakerRef `json:"speakers"`
	// IndexedSeconds is the audio that the filters cover, whoever speaks, and UnidentifiedSeconds
	// the speech in it that has no name.
	IndexedSeconds      float64 `json:"indexed_seconds"`
	IndexedAirings      int     `json:"indexed_airings"`
	UnidentifiedSeconds float64 `json:"unidentified_seconds"`
	// Recordings counts the whole archive: the dates of files not yet read are not known.
	Recordings Counts `json:"recordings"`
}

// TotalsRow is one bar of the report. Label is empty for no group or no station; a month is 2019-03.
type TotalsRow struct {
	Label            string  `json:"label"`
	SpeakerID        int64   `json:"speaker_id,omitempty"`
	Appearances      int     `json:"appearances"`
	Seconds          float64 `json:"seconds"`
	ConfirmedSeconds float64 `json:"confirmed_seconds"`
	AutomaticSeconds float64 `json:"automatic_seconds"`
}
