package export

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"indexd/internal/contract"
	"indexd/internal/lists"
	"indexd/internal/names"
	"indexd/internal/span"
	"indexd/internal/timeline"
)

var cueEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// WebVTT writes a cue for each passage, under its speaker's name.
func WebVTT(w io.Writer, lanes []contract.Lane, words *contract.Transcript) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, "WEBVTT")
	for _, cue := range cues(lanes, words) {
		// Players do not show a voice tag, so a turn with no words has the name as its text too.
		fmt.Fprintf(out, "\n%s --> %s\n<v %s>%s</v>\n",
			cueTime(cue.Start, "."), cueTime(cue.End, "."), cueEscaper.Replace(cue.Label), cueEscaper.Replace(cmp.Or(cue.Text, cue.Label)))
	}
	return out.Flush()
}

// SRT has no way to escape, and players take these signs for the start of a tag or for a cue's times.
var srtGuard = strings.NewReplacer("<", "‹", ">", "›", `{\`, `{ \`)

// SRT writes a cue for each passage. It has no place for a speaker, so the name goes before the text when it changes.
func SRT(w io.Writer, lanes []contract.Lane, words *contract.Transcript) error {
	out, speaker := bufio.NewWriter(w), ""
	for i, cue := range cues(lanes, words) {
		text := cmp.Or(cue.Text, cue.Label)
		if cue.Label != speaker && cue.Text != "" {
			text, speaker = cue.Label+": "+text, cue.Label
		}
		fmt.Fprintf(out, "%d\n%s --> %s\n%s\n\n", i+1, cueTime(cue.Start, ","), cueTime(cue.End, ","), srtGuard.Replace(text))
	}
	return out.Flush()
}

// Text writes a paragraph for each speaker's turn, with its time and their name above it.
func Text(w io.Writer, lanes []contract.Lane, words *contract.Transcript) error {
	const longestGap = 10
	out, all := bufio.NewWriter(w), cues(lanes, words)
	for i := 0; i < len(all); {
		first := all[i]
		texts := []string{first.Text}
		for i++; i < len(all) && all[i].Label == first.Label && all[i].Start-all[i-1].End < longestGap; i++ {
			texts = append(texts, all[i].Text)
		}
		fmt.Fprintf(out, "%s\n\n", strings.TrimSpace(fmt.Sprintf("[%s] %s\n%s", Timecode(first.Start), first.Label, strings.Join(texts, " "))))
	}
	return out.Flush()
}

// cues are a recording's passages or, if nothing of it has been transcribed, its turns.
func cues(lanes []contract.Lane, words *contract.Transcript) []timeline.Turn {
	if words == nil || len(words.Passages) == 0 && words.TranscribedSeconds == 0 {
		return turnsInOrder(lanes)
	}
	return lists.Map(words.Passages, func(p contract.Passage) timeline.Turn {
		return timeline.Turn{Span: p.Span, Label: names.Tidy(p.Label), Text: p.Text}
	})
}

func cueTime(seconds float64, point string) string {
	ms := span.Millis(seconds)
	return fmt.Sprintf("%02d:%02d:%02d%s%03d", ms/3_600_000, ms/60_000%60, ms/1000%60, point, ms%1000)
}
