//go:build linux && long

package main

import (
	"strings"
	"testing"

	"indexd/internal/network/networktest"
	"indexd/internal/testkit"
)

// The parts check for themselves that what they time gives the right answer.
func TestEveryPartRunsOnSmallInputs(t *testing.T) {
	testkit.Need(t, "ffmpeg")
	testkit.Need(t, "taskset")
	var out strings.Builder
	if err := run(t.Context(), options{Corpus: testkit.Corpus(t), Whisper: networktest.Whisper(t), Cache: t.TempDir(), Small: true}, &out); err != nil {
		t.Fatal(err)
	}
	for _, heading := range headings {
		if title, _, _ := strings.Cut(heading, "|"); strings.Count(out.String(), "### "+title) != 1 {
			t.Errorf("the table %q is not there once in:\n%s", title, &out)
		}
	}
}
