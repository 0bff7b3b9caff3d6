package pipeline

import (
	"cmp"
	"slices"

	"indexd/internal/timeline"
)

const (
	// longestPause is the number of blocks without speech that a turn runs across.
	longestPause = 8
	// shortestMusic is in blocks too. Shorter music is only the background of speech, noticed in a pause.
	shortestMusic = 10
)

// analysis converts the clusters to voices, whose turns run across short pauses.
func (l *linker) analysis(duration float64) *Analysis {
	// Music spans are joined by the same rule as turns, so they are put in a cluster.
	music := &cluster{}
	for _, span := range l.music {
		if span.to-span.from >= shortestMusic {
			music.turns = append(music.turns, blockTurn{blockSpan: span})
		}
	}
	taken := make([]bool, l.blocks)
	for _, c := range append(l.clusters, music) {
		slices.SortFunc(c.turns, func(a, b blockTurn) int { return cmp.Compare(a.from, b.from) })
		for _, turn := range c.turns {
			copy(taken[turn.from:], slices.Repeat([]bool{true}, turn.to-turn.from))
		}
	}
	seconds := func(span blockSpan) timeline.Span {
		return timeline.Span{Start: float64(span.from) / blocksPerSecond, End: min(duration, float64(span.to)/blocksPerSecond)}
	}
	analysis := &Analysis{Model: l.model.ID(), Duration: duration}
	for _, turn := range joinTurns(music.turns, taken) {
		analysis.Music = append(analysis.Music, seconds(turn.blockSpan))
	}
	slices.SortStableFunc(l.clusters, func(a, b *cluster) int { return cmp.Compare(a.turns[0].from, b.turns[0].from) })
	for _, c := range l.clusters {
		voice := Voice{Print: l.finalPrint(c), Female: c.female > 0}
		for _, turn := range joinTurns(c.turns, taken) {
			voice.Turns = append(voice.Turns, timeline.Turn{Span: seconds(turn.blockSpan), Narrow: turn.narrow, MusicBed: turn.musicBed})
		}
		analysis.Voices = append(analysis.Voices, voice)
	}
	return analysis
}

// joinTurns joins one cluster's turns across short pauses in which there is no other voice and no music.
func joinTurns(turns []blockTurn, taken []bool) (joined []blockTurn) {
	for i, turn := range turns {
		if i > 0 {
			last := &joined[len(joined)-1]
			if pause := taken[min(last.to, turn.from):turn.from]; len(pause) <= longestPause && !slices.Contains(pause, true) {
				if turn.to-turn.from > last.to-last.from {
					last.conditions = turn.conditions
				}
				last.to = max(last.to, turn.to)
				continue
			}
		}
		joined = append(joined, turn)
	}
	return joined
}
