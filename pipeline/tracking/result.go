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

func (t *Tracker) result(found []run, blocks int) Result {
	slices.SortFunc(found, func(a, b run) int { return cmp.Compare(a.From, b.From) })
	result := Result{Analysis: pipeline.Analysis{Model: t.model.ID(), Duration: float64(blocks) / blocksPerSecond}}
	numbers := map[source]int{}
	for _, r := range joined(found) {
		matched := t.sources[r.Label]
		if matched.Condition == Music {
			result.Music = append(result.Music, spanOf(r))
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
		voice.Turns = append(voice.Turns, timeline.Turn{Span: spanOf(r), Narrow: matched.Condition == Narrow, MusicBed: matched.Condition == OverMusic})
	}
	return result
}

// joined makes one run of neighbours from the same source.
func joined(runs []run) []run {
	var whole []run
	for _, r := range runs {
		if last := len(whole) - 1; last >= 0 && whole[last].To == r.From && whole[last].Label == r.Label {
			whole[last].To = r.To
		} else {
			whole = append(whole, r)
		}
	}
	return whole
}
