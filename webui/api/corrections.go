package api

import "indexd/internal/contract"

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
