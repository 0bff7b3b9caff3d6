package api

import "indexd/internal/archive"

// Decisions is a page of corrections.
type Decisions struct {
	Decisions []archive.Decision `json:"decisions"`
}

func listDecisions(c *call, in Paging) (Decisions, error) {
	decisions, err := c.archive.Decisions(c.ctx, in.page())
	return Decisions{decisions}, err
}

func correct(c *call, correction archive.Correction) (*archive.Decision, error) {
	return c.archive.Correct(c.ctx, correction)
}

// undo takes back the latest decision if the path has no id.
func undo(c *call, _ none) (*archive.Decision, error) { return c.archive.Undo(c.ctx, c.id) }

func review(c *call, in Paging) (*archive.CloseCalls, error) {
	return c.archive.CloseCalls(c.ctx, in.page())
}

// RecurringListing is the parameters of the list of recurring voices.
type RecurringListing struct {
	Ignored bool `json:"ignored,omitempty" help:"List the voices that are ignored instead."`
	Paging  `embed:""`
}

func recurring(c *call, in RecurringListing) (*archive.RecurringVoices, error) {
	return c.archive.Recurring(c.ctx, in.Ignored, in.page())
}
