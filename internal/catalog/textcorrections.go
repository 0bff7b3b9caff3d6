package catalog

import (
	"indexd/internal/span"
	"indexd/internal/transcript"
)

// TextCorrection is what a person says was said in some time of a recording. A later one has a higher ID.
type TextCorrection struct {
	ID, Recording int64
	span.Span
	Words []transcript.Word
	Made  int64
}

const selectTextCorrections = "SELECT id, recording, start, end, words, made FROM text_corrections "

func (c *TextCorrection) fields() []any {
	return []any{&c.ID, &c.Recording, &c.Start, &c.End, (*words)(&c.Words), &c.Made}
}

// TextCorrection finds one by its ID.
func (tx *Tx) TextCorrection(id int64) (TextCorrection, bool) {
	return one[TextCorrection](tx, selectTextCorrections+"WHERE id = ?", id)
}

// TextCorrections lists those of a recording, the oldest first.
func (tx *Tx) TextCorrections(recording int64) []TextCorrection {
	list := all[TextCorrection](tx, selectTextCorrections+"WHERE recording = ? ORDER BY made, id", recording)
	for _, c := range list {
		for i := range c.Words {
			c.Words[i].Correction = c.ID
		}
	}
	return list
}

// AddTextCorrection returns its ID.
func (tx *Tx) AddTextCorrection(c TextCorrection) (id int64) {
	id = tx.number("INSERT INTO text_corrections (recording, start, end, words, made) VALUES (?, ?, ?, ?, ?) RETURNING id",
		c.Recording, c.Start, c.End, words(c.Words), c.Made)
	tx.wordsChanged(c.Recording)
	return id
}

// DeleteTextCorrection deletes one.
func (tx *Tx) DeleteTextCorrection(c TextCorrection) {
	tx.exec("DELETE FROM text_corrections WHERE id = ?", c.ID)
	tx.wordsChanged(c.Recording)
}
