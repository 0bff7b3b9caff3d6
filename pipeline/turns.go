package pipeline

import (
	"cmp"
	"slices"
)

// analysis lays out the cast as turns, which run across their speakers' short pauses.
func (c *cast) analysis(duration float64) *Analysis {
	type entry struct {
		blockTurn
		// speaker is nil for music.
		speaker *member
	}
	var entries []entry
	for _, span := range c.music {
		entries = append(entries, entry{blockTurn: blockTurn{blockSpan: span}})
	}
	entries = slices.DeleteFunc(entries, func(e entry) bool { return e.to-e.from < shortestMusic })
	for _, m := range c.members {
		for _, turn := range m.turns {
			entries = append(entries, entry{turn, m})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.from, b.from) })
	var joined []entry
	for _, e := range entries {
		if len(joined) == 0 || joined[len(joined)-1].speaker != e.speaker || e.from-joined[len(joined)-1].to > longestPause {
			joined = append(joined, e)
			continue
		}
		last := &joined[len(joined)-1]
		if e.to-e.from > last.to-last.from {
			last.conditions = e.conditions
		}
		last.to = e.to
	}

	analysis := &Analysis{Model: c.model.ID(), Duration: duration}
	voices := map[*member]int{}
	for _, e := range joined {
		span := Span{float64(e.from) / blocksPerSecond, min(duration, float64(e.to)/blocksPerSecond)}
		if e.speaker == nil {
			analysis.Music = append(analysis.Music, span)
			continue
		}
		if _, seen := voices[e.speaker]; !seen {
			voices[e.speaker] = len(analysis.Voices)
			analysis.Voices = append(analysis.Voices, Voice{Print: e.speaker.print, Female: e.speaker.female > 0})
		}
		voice := &analysis.Voices[voices[e.speaker]]
		voice.Turns = append(voice.Turns, Turn{span, e.narrow, e.musicBed})
	}
	return analysis
}

const (
	// longestPause is the number of blocks without speech that a turn runs across.
	longestPause = 8
	// shortestMusic is in blocks too. Anything shorter is a bed that shows through a pause.
	shortestMusic = 10
)
