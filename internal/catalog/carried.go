package catalog

import (
	"encoding/json"

	"indexd/internal/span"
)

// Part is the times of a correction, or some of them.
type Part struct {
	Correction         int64
	Spans, Own, Others span.Set
	Waived             Waived
	// Text is set for a TextCorrection, which is kept here whole while its audio is away.
	Text *TextCorrection `json:",omitempty"`
}

// Parts are timed by one version of a recording's audio, which had this Loudness and Duration.
type Parts struct {
	Loudness []byte
	Duration int64
	List     []Part
}

// LostParts lists the parts of a recording's corrections whose audio it no longer has. Some may be of
// corrections that have been undone since.
func (tx *Tx) LostParts(recording int64) (all []Parts) {
	var loudness, list []byte
	var duration int64
	tx.each([]any{&loudness, &duration, &list}, func() {
		parts := Parts{Loudness: loudness, Duration: duration}
		tx.failed(json.Unmarshal(list, &parts.List))
		all = append(all, parts)
	}, "SELECT loudness, duration, parts FROM lost_parts WHERE recording = ? ORDER BY rowid", recording)
	return all
}

// AddLostParts does nothing if there are none.
func (tx *Tx) AddLostParts(recording int64, parts Parts) {
	if list, err := json.Marshal(parts.List); !tx.failed(err) && len(parts.List) > 0 {
		tx.exec("INSERT INTO lost_parts (recording, loudness, duration, parts) VALUES (?, ?, ?, ?)", recording, blob(parts.Loudness), parts.Duration, list)
	}
}

// DeleteLostParts deletes a recording's.
func (tx *Tx) DeleteLostParts(recording int64) {
	tx.exec("DELETE FROM lost_parts WHERE recording = ?", recording)
}

// Inherited lists when the corrections were made that a recording has taken over from others.
func (tx *Tx) Inherited(recording int64) []int64 {
	return column[int64](tx, "SELECT made FROM inherited WHERE recording = ?", recording)
}

// AddInherited adds to that list.
func (tx *Tx) AddInherited(recording, made int64) {
	tx.exec("INSERT OR IGNORE INTO inherited (recording, made) VALUES (?, ?)", recording, made)
}

// MoveSamples ties the samples that were enrolled with one correction to another.
func (tx *Tx) MoveSamples(recording, from, to int64) {
	tx.exec("UPDATE samples SET decision = ? WHERE recording = ? AND decision = ?", to, recording, from)
}
