package export

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"indexd/internal/contract"
	"indexd/internal/rttm"
	"indexd/internal/span"
	"indexd/internal/timeline"
)

// RTTM writes a recording's turns under a name, which is usually its file's stem.
func RTTM(w io.Writer, recording string, lanes []contract.Lane) error {
	return rttm.Write(w, validText(recording), turnsInOrder(lanes))
}

var cueEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// WebVTT writes a cue for each turn. Players do not show a voice tag, so the name is the text too.
func WebVTT(w io.Writer, lanes []contract.Lane) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, "WEBVTT")
	for _, turn := range turnsInOrder(lanes) {
		fmt.Fprintf(out, "\n%s --> %s\n<v %[3]s>%[3]s</v>\n",
			cueTime(turn.Start), cueTime(turn.End), cueEscaper.Replace(turn.Label))
	}
	return out.Flush()
}

// Timecode formats a time in a recording, as 4:07 or 13:04:07. It drops fractions of a second.
func Timecode(seconds float64) string {
	whole := int(seconds)
	if whole < 3600 {
		return fmt.Sprintf("%d:%02d", whole/60, whole%60)
	}
	return fmt.Sprintf("%d:%02d:%02d", whole/3600, whole/60%60, whole%60)
}

func cueTime(seconds float64) string {
	ms := span.Millis(seconds)
	return fmt.Sprintf("%02d:%02d:%02d.%03d", ms/3_600_000, ms/60_000%60, ms/1000%60, ms%1000)
}

// Audacity writes a label track.
func Audacity(w io.Writer, lanes []contract.Lane) error {
	out := bufio.NewWriter(w)
	for _, turn := range turnsInOrder(lanes) {
		fmt.Fprintf(out, "%.6f\t%.6f\t%s\n", turn.Start, turn.End, turn.Label)
	}
	return out.Flush()
}

// turnsInOrder sorts the turns of all lanes. It removes line breaks from labels, which no format here allows.
func turnsInOrder(lanes []contract.Lane) []timeline.Turn {
	var turns []timeline.Turn
	for _, lane := range lanes {
		label := strings.Join(strings.Fields(lane.Label), " ")
		for _, turn := range lane.Turns {
			turns = append(turns, timeline.Labelled(turn.Start, turn.End, label))
		}
	}
	slices.SortStableFunc(turns, func(a, b timeline.Turn) int { return cmp.Compare(a.Start, b.Start) })
	return turns
}
