package label

import (
	"cmp"
	"maps"
	"slices"

	"indexd/internal/catalog"
	"indexd/internal/lists"
	"indexd/internal/span"
)

// A correction is stored against spans of time. Where one voice speaks, it applies to that voice.
// Where two speak at once it applies to one of them, and this file works out which.

// noVoice stands for the speech that a person named where the analysis has no voice for it.
const noVoice = 0

// Overlapped is when two voices speak at once.
func Overlapped(voices []catalog.Voice) span.Set {
	var all []span.Span
	for _, voice := range voices {
		all = append(all, voice.Turns.Spans()...)
	}
	return span.Overlaps(all)
}

// similarity is the time that two sets share, as a part of the time that either covers.
func similarity(a, b span.Set) float64 {
	shared := a.Intersect(b).Length()
	return float64(shared) / float64(max(1, a.Length()+b.Length()-shared))
}

// fit is the similarity of some spans to the turns that they touch. It is 1 if they are those turns.
func fit(spans, turns span.Set) float64 { return similarity(spans, turns.Touching(spans)) }

// WhoseSpeech describes the person whom a new correction means, if someone else talks at the same
// time. That is the given voice. With none, it is the voice that has the speaker's name in the
// spans, or else the one whose turns fit them best.
func WhoseSpeech(tx *catalog.Tx, recording int64, spans span.Set, voice, speaker int64) catalog.Whose {
	voices, turnsOf := tx.Voices(recording), map[int64][]span.Span{}
	for _, v := range voices {
		turnsOf[v.ID] = v.Turns.Spans()
	}
	hasName := map[int64]bool{}
	for _, appearance := range tx.Appearances(recording) {
		// A confirmed turn may reach beyond its voice, or have none.
		for _, turn := range appearance.Turns {
			turnsOf[turn.Voice] = append(turnsOf[turn.Voice], turn.Span)
			if speaker != 0 && appearance.Speaker == speaker && len(spans.Within(turn.Span)) > 0 {
				hasName[turn.Voice] = true
			}
		}
	}
	if voice == noVoice && len(turnsOf) > 0 {
		fits := map[int64]float64{}
		for id, turns := range turnsOf {
			fits[id] = fit(spans, span.NewSet(turns...))
		}
		voice = slices.MinFunc(slices.Collect(maps.Keys(turnsOf)), func(a, b int64) int {
			return cmp.Or(lists.TrueFirst(hasName[a], hasName[b]), cmp.Compare(fits[b], fits[a]), cmp.Compare(a, b))
		})
	}
	whose := catalog.Whose{Voice: voice, Own: span.NewSet(turnsOf[voice]...)}
	for _, other := range voices {
		if other.ID != voice {
			whose.Others = whose.Others.Union(other.Turns.Spans().Touching(spans))
		}
	}
	if len(spans.Intersect(whose.Own).Intersect(whose.Others)) == 0 {
		return catalog.Whose{}
	}
	return whose
}

// speech is who speaks when in one analysis of a recording.
type speech struct {
	analysis int64
	turns    map[int64]span.Set
	// overlaps are the pairs of turns that share some time.
	overlaps [][2]catalog.Turn
}

func newSpeech(analysis int64, voices []catalog.Voice) speech {
	s := speech{analysis: analysis, turns: map[int64]span.Set{}}
	var all catalog.Turns
	for _, voice := range voices {
		s.turns[voice.ID] = voice.Turns.Spans()
		for _, turn := range s.turns[voice.ID] {
			all = append(all, catalog.Turn{Span: turn, Voice: voice.ID})
		}
	}
	sortTurns(all)
	for i, turn := range all {
		for next := i + 1; next < len(all) && all[next].Start < turn.End; next++ {
			s.overlaps = append(s.overlaps, [2]catalog.Turn{turn, all[next]})
		}
	}
	return s
}

// divide gives each moment of a correction's spans to the one voice that it means, or else to noVoice.
func (s speech) divide(c catalog.Correction) map[int64]span.Set {
	parts := map[int64]span.Set{}
	for voice, turns := range s.turns {
		if part := c.Spans.Intersect(turns); len(part) > 0 {
			parts[voice] = part.Subtract(s.othersSpeech(c, voice))
		}
	}
	for turn, lost := range s.lostOverlaps(parts, c.Own.Union(c.Spans)) {
		// If only a later analysis has found a second person here, the rest of their turn is theirs too.
		whole := parts[turn.Voice].Within(turn.Span)
		if c.Analysis != s.analysis && whole.MostlyIn(lost) && !whole.MostlyIn(c.Others) {
			lost = whole
		}
		parts[turn.Voice] = parts[turn.Voice].Subtract(lost)
	}
	parts[noVoice] = c.Spans.Subtract(span.NewSet(slices.Concat(slices.Collect(maps.Values(parts))...)...))
	return parts
}

// othersSpeech is the part of a voice that is someone else, who talked while the person whom a
// correction means did. A later analysis has other voices, so there each turn is judged by its times.
func (s speech) othersSpeech(c catalog.Correction, voice int64) span.Set {
	if c.Analysis == s.analysis {
		if voice == c.Voice {
			return nil
		}
		return c.Own
	}
	var theirs span.Set
	likeness := similarity(c.Own, s.turns[voice])
	for _, turn := range s.turns[voice].Touching(c.Others) {
		if one := (span.Set{turn}); fit(one, c.Others) > fit(one, c.Own)+likeness {
			theirs = append(theirs, turn)
		}
	}
	return theirs.Intersect(c.Own)
}

// lostOverlaps gives the time that two parts share to the voice that is more like the speech that is
// meant, and returns what each turn of the other loses. Both the turn and the whole voice count.
func (s speech) lostOverlaps(parts map[int64]span.Set, meant span.Set) map[catalog.Turn]span.Set {
	likeness, lost := map[int64]float64{}, map[catalog.Turn]span.Set{}
	score := func(turn catalog.Turn) float64 {
		if _, known := likeness[turn.Voice]; !known {
			likeness[turn.Voice] = similarity(meant, s.turns[turn.Voice])
		}
		return fit(span.Set{turn.Span}, meant) + likeness[turn.Voice]
	}
	for _, pair := range s.overlaps {
		a, b := pair[0], pair[1]
		if shared := parts[a.Voice].Within(a.Intersect(b.Span)).Intersect(parts[b.Voice]); len(shared) > 0 {
			loser := b
			if score(b) > score(a) {
				loser = a
			}
			lost[loser] = lost[loser].Union(shared)
		}
	}
	return lost
}
