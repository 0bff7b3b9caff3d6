package catalog

import (
	"database/sql/driver"
	"encoding/hex"
	"encoding/json"

	"indexd/internal/span"
)

// Merge is a speaker who was merged into another.
type Merge struct {
	// ID, UID and Name are those that the speaker had.
	ID        int64
	UID, Name string
	// Holder is the speaker who has their speech now, perhaps through later merges.
	Holder int64
	// Undo holds what the library needs to take the merge back.
	Undo []byte
}

const selectMerges = "SELECT id, uid, name, holder, undo FROM merges "

func (m *Merge) fields() []any { return []any{&m.ID, &m.UID, &m.Name, &m.Holder, &m.Undo} }

// Merge finds one by the ID that the speaker had.
func (tx *Tx) Merge(id int64) (Merge, bool) { return one[Merge](tx, selectMerges+"WHERE id = ?", id) }

// MergesInto lists the speakers who are now part of one.
func (tx *Tx) MergesInto(holder int64) []Merge {
	return all[Merge](tx, selectMerges+"WHERE holder = ? ORDER BY id", holder)
}

// CurrentSpeaker follows the ID of a speaker who was merged. Any other ID stays as it is.
func (tx *Tx) CurrentSpeaker(id int64) int64 {
	return tx.number("SELECT coalesce((SELECT holder FROM merges WHERE id = ?1), ?1)", id)
}

// Belongings are the IDs of what moves from one speaker to another in a merge, besides corrections.
type Belongings struct{ Samples, Merges []int64 }

// Belongings lists a speaker's.
func (tx *Tx) Belongings(speaker int64) Belongings {
	return Belongings{
		Samples: column[int64](tx, "SELECT id FROM samples WHERE speaker = ?", speaker),
		Merges:  column[int64](tx, "SELECT id FROM merges WHERE holder = ?", speaker),
	}
}

// MoveBelongings moves those that one speaker still has to another, and has both scored and labelled again.
func (tx *Tx) MoveBelongings(b Belongings, from, to int64) {
	for _, id := range b.Samples {
		tx.exec("UPDATE samples SET speaker = ? WHERE id = ? AND speaker = ?", to, id, from)
	}
	for _, id := range b.Merges {
		tx.exec("UPDATE merges SET holder = ? WHERE id = ? AND holder = ?", to, id, from)
	}
	for _, speaker := range []int64{from, to} {
		tx.markLabelsOf(speaker)
		tx.MarkUnscored(speaker)
	}
}

// AddMerge deletes a speaker whose belongings have moved to the holder. The holder gets their scores,
// which serve until the voices are scored again.
func (tx *Tx) AddMerge(m Merge) {
	tx.exec(`INSERT INTO candidates (voice, speaker, score) SELECT voice, ?2, score FROM candidates WHERE speaker = ?1
		ON CONFLICT DO UPDATE SET score = max(score, excluded.score)`, m.ID, m.Holder)
	tx.DeleteSpeaker(m.ID)
	tx.exec("INSERT INTO merges (id, uid, name, holder, undo) VALUES (?, ?, ?, ?, ?)", m.ID, m.UID, m.Name, m.Holder, m.Undo)
}

// DeleteMerge is for a merge that has been undone.
func (tx *Tx) DeleteMerge(id int64) { tx.exec("DELETE FROM merges WHERE id = ?", id) }

// Waived is the time that merges took from a correction, by the ID of the speaker who was merged.
// Two merges may hold the same time. No set is empty.
type Waived map[int64]span.Set

// All is the time that any of the merges holds.
func (w Waived) All() (all span.Set) {
	for _, set := range w {
		all = all.Union(set)
	}
	return all
}

// Add notes that a merge took some time.
func (w *Waived) Add(merge int64, set span.Set) {
	if len(set) == 0 {
		return
	}
	if *w == nil {
		*w = Waived{}
	}
	(*w)[merge] = (*w)[merge].Union(set)
}

// Value writes JSON, or nothing if no time is waived. The spans are in hex, which a migration can write too.
func (w Waived) Value() (driver.Value, error) {
	if len(w) == 0 {
		return []byte{}, nil
	}
	encoded := map[int64]string{}
	for merge, set := range w {
		data, _ := spans(set).Value() // It never fails.
		encoded[merge] = hex.EncodeToString(data.([]byte))
	}
	return json.Marshal(encoded)
}

// Scan reads what Value wrote.
func (w *Waived) Scan(stored any) error {
	*w = nil
	var encoded map[int64]string
	if data, _ := stored.([]byte); len(data) > 0 && json.Unmarshal(data, &encoded) != nil {
		return errGarbled
	}
	for merge, text := range encoded {
		var set spans
		if data, err := hex.DecodeString(text); err != nil || set.Scan(data) != nil {
			return errGarbled
		}
		w.Add(merge, span.Set(set))
	}
	return nil
}
