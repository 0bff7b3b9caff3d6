//go:build long

package segment_test

import (
	"testing"

	"indexd/pipeline/segment"
	"indexd/pipeline/segment/annealing"
)

// With -v this prints the table of docs/methods.md.
func TestAnnealingNeedsItsDepartures(t *testing.T) {
	// The first options are the paper's algorithm with Consecutive Bits Mutation, as it is printed.
	options, mended := annealing.Options{Runs: 3, Shortest: 5, Longest: 5, Trials: 50, Starts: 1}, annealing.ConsecutiveBits()
	for _, step := range []struct {
		name    string
		depart  func()
		reaches bool
	}{
		{"the printed search and objective", func() {}, false},
		{"a thorough search", func() { options = mended; options.ChangeWeight, options.BalanceWeight = 0, 0 }, false},
		{"a price for changes", func() { options.ChangeWeight = mended.ChangeWeight }, false},
		{"a price for even shares", func() { options.BalanceWeight = mended.BalanceWeight }, true},
	} {
		step.depart()
		short, long := measureDialogues(t, "short-turns", segment.Annealed(options)), measureDialogues(t, "interviews", segment.Annealed(options))
		t.Logf("%s: short-turns far %.1f mdr %.1f, interviews far %.1f mdr %.1f", step.name, *short.FAR, *short.MDR, *long.FAR, *long.MDR)
		if reaches := *short.FAR <= 11.89 && *short.MDR <= 10.70 && *long.FAR <= 6.38 && *long.MDR <= 11.36; reaches != step.reaches {
			t.Errorf("%s: reaches the paper's figures: %v, want %v", step.name, reaches, step.reaches)
		}
	}
}
