package tracking

import (
	"cmp"
	"slices"

	"indexd/internal/timeline"
	"indexd/pipeline"
)

// Result is what a tracker found. A voice is the turns of one enrolled speaker, or of all
// strangers in one generic class. There are no voiceprints and no loudness.
type Result struct {
	pipeline.Analysis
	// Names has each voice's speaker, or "" for the world.
	Names []string
}

func (t *Tracker) result(found []labelledRun, blocks int) Result {
	slices.SortFunc(found, func(a, b labelledRun) int { return cmp.Compare(a.start, b.start) })
	result := Result{Analysis: pipeline.Analysis{Model: t.model.ID(), Duration: run{0, blocks}.span().End}}
	numbers := map[source]int{}
	for _, r := range joined(found) {
		matched := t.sources[r.source]
		if matched.Condition == Music {
			result.Music = append(result.Music, r.span())
		}
		if !matched.Speech() {
			continue
		}
		who := matched
		if matched.name != "" {
			who = source{name: matched.name}
		}
		if _, seen := numbers[who]; !seen {
			numbers[who] = len(result.Voices)
			result.Voices, result.Names = append(result.Voices, pipeline.Voice{Female: matched.Female}), append(result.Names, matched.name)
		}
		voice := &result.Voices[numbers[who]]
		voice.Turns = append(voice.Turns, timeline.Turn{Span: r.span(), Narrow: matched.Condition == Narrow, MusicBed: matched.Condition == OverMusic})
	}
	return result
}

// joined makes one run of neighbours from the same source.
func joined(runs []labelledRun) []labelledRun {
	var whole []labelledRun
	for _, r := range runs {
		if last := len(whole) - 1; last >= 0 && whole[last].end == r.start && whole[last].source == r.source {
			whole[last].end = r.end
		} else {
			whole = append(whole, r)
		}
	}
	return whole
}
