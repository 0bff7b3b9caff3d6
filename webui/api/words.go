package api

import "indexd/internal/contract"

var wordRoutes = []route{
	{"POST /transcribe", handle(inJSON, transcribe), "Recognise the speech of a recording or of a speaker before all other", nil},
	{"POST /text-corrections", handle(inJSON, correctText), "Correct what is said in a passage", nil},
	{"DELETE /text-corrections/{id}", handle(inQuery, undoText), "Undo a correction of what is said", nil},
}

func transcribe(c *call, wish contract.Transcribe) (contract.Requested, error) {
	return c.archive.Transcribe(c.ctx, wish)
}

func correctText(c *call, edit contract.TextEdit) (contract.TextCorrection, error) {
	return c.archive.Recordings.CorrectText(c.ctx, edit)
}

func undoText(c *call, _ none) (contract.TextCorrection, error) {
	return c.archive.Recordings.UndoText(c.ctx, c.id)
}
