package api

import "indexd/internal/contract"

var correctionRoutes = []route{
	{"GET /decisions", handle(inQuery, listCorrections), "List the corrections that have not been undone, the latest first", nil},
	{"POST /decisions", handle(inJSON, correct), "Correct a voice or spans: confirm, reject, assign, nobody or ignore", nil},
	{"DELETE /decisions/{id}", handle(inQuery, undo), "Undo a correction", nil},
	{"DELETE /decisions/latest", handle(inQuery, undo), "Undo the latest correction", nil},
	{"GET /review", handle(inQuery, review), "List close calls, the most useful first", nil},
	{"GET /recurring", handle(inQuery, recurring), "List unknown voices that recur", nil},
}

// Decisions is a page of corrections.
type Decisions struct {
	Decisions []contract.Decision `json:"decisions"`
}

func listCorrections(c *call, in Paging) (Decisions, error) {
	decisions, err := c.archive.Labels.Corrections(c.ctx, in.page())
	return Decisions{decisions}, err
}

func correct(c *call, correction contract.Correction) (*contract.Decision, error) {
	return c.archive.Labels.Correct(c.ctx, correction)
}

// undo undoes the latest correction if the path has no id.
func undo(c *call, _ none) (*contract.Decision, error) { return c.archive.Labels.Undo(c.ctx, c.id) }

func review(c *call, in Paging) (*contract.CloseCalls, error) {
	return c.archive.Review.CloseCalls(c.ctx, in.page())
}

// RecurringListing is the parameters of the list of recurring voices.
type RecurringListing struct {
	Ignored bool `json:"ignored,omitempty" help:"List the voices that are ignored instead."`
	Paging  `embed:""`
}

func recurring(c *call, in RecurringListing) (*contract.RecurringVoices, error) {
	return c.archive.Review.Recurring(c.ctx, in.Ignored, in.page())
}
