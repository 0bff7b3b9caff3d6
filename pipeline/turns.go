package pipeline

import (
	"cmp"
	"slices"

	"indexd/internal/timeline"
)

const (
	// longestPause is the number of blocks without speech that a turn runs across.
	longestPause = 8
	// shortestMusic is in blocks too. Anything shorter is a bed that shows through a pause.
	shortestMusic = 10
)

// analysis lays out the cast as turns, which run across their speakers' short pauses.
func (c *cast) analysis(duration float64) *Analysis {
	// Music is laid out as if it were one more member.
	music := &member{}
	for _, span := range c.music {
		if span.to-span.from >= shortestMusic {
			music.turns = append(music.turns, blockTurn{blockSpan: span})
		}
	}
	taken := make([]bool, c.blocks)
	for _, m := range append(c.members, music) {
		slices.SortFunc(m.turns, func(a, b blockTurn) int { return cmp.Compare(a.from, b.from) })
		for _, turn := range m.turns {
			copy(taken[turn.from:], slices.Repeat([]bool{true}, turn.to-turn.from))
		}
	}
	seconds := func(span blockSpan) timeline.Span {
		return timeline.Span{Start: float64(span.from) / blocksPerSecond, End: min(duration, float64(span.to)/blocksPerSecond)}
	}
	analysis := &Analysis{Model: c.model.ID(), Duration: duration}
	for _, turn := range joinTurns(music.turns, taken) {
		analysis.Music = append(analysis.Music, seconds(turn.blockSpan))
	}
	slices.SortStableFunc(c.members, func(a, b *member) int { return cmp.Compare(a.turns[0].from, b.turns[0].from) })
	for _, m := range c.members {
		voice := Voice{Print: c.finalPrint(m), Female: m.female > 0}
		for _, turn := range joinTurns(m.turns, taken) {
			voice.Turns = append(voice.Turns, timeline.Turn{Span: seconds(turn.blockSpan), Narrow: turn.narrow, MusicBed: turn.musicBed})
		}
		analysis.Voices = append(analysis.Voices, voice)
	}
	return analysis
}

// joinTurns joins one member's turns across the short pauses in which nobody else is heard.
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
