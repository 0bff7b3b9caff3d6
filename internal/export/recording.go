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
	"indexd/internal/timeline"
)

// RTTM writes a recording's turns under a name, which is usually its file's stem.
func RTTM(w io.Writer, recording string, lanes []contract.Lane) error {
	return rttm.Write(w, validText(recording), turnsInOrder(lanes))
}

// Timecode formats a time in a recording, as 4:07 or 13:04:07. It drops fractions of a second.
func Timecode(seconds float64) string {
	whole := int(seconds)
	if whole < 3600 {
		return fmt.Sprintf("%d:%02d", whole/60, whole%60)
	}
	return fmt.Sprintf("%d:%02d:%02d", whole/3600, whole/60%60, whole%60)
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
