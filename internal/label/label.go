package label

import (
	"cmp"
	"math"
	"slices"

	"indexd/internal/catalog"
	"indexd/internal/lists"
	"indexd/internal/span"
	"indexd/speakers"
)

// Relabel derives a recording's labels from its candidates and corrections, and reports a change.
func Relabel(tx *catalog.Tx, id int64) (changed bool) {
	stored := tx.Voices(id)
	voices, shares := slices.Clone(stored), map[int64]catalog.Turns{}
	if len(tx.Airings(id)) > 0 {
		candidates := lists.Map(voices, func(voice catalog.Voice) []speakers.Candidate { return tx.Candidates(voice.ID) })
		effects := effectsOf(tx, id, voices)
		labelVoices(voices, candidates, effects, int(catalog.Enrolled.Get(tx)))
		shares = appearances(voices, effects)
	} else {
		// A recording whose files are all excluded keeps its corrections, and is shown nowhere.
		for i := range voices {
			voices[i].Label = catalog.Label{}
		}
	}
	for i, voice := range voices {
		if voice.Label != stored[i].Label {
			tx.SetLabel(voice.ID, voice.Label)
		}
	}
	for _, old := range tx.Appearances(id) {
		if turns := shares[old.Speaker]; slices.Equal(turns, old.Turns) {
			delete(shares, old.Speaker)
		} else {
			shares[old.Speaker] = turns
		}
	}
	for speaker, turns := range shares {
		tx.PutAppearance(id, speaker, turns)
	}
	if len(shares) > 0 {
		tx.MarkEntries(id)
	}
	return len(shares) > 0
}

// labelVoices sets each voice's label from its candidates. Two voices that talk at the same time are
// two people, so only the surer one gets a name that both sound like. The other goes up for review.
func labelVoices(voices []catalog.Voice, candidates [][]speakers.Candidate, effects map[int64]effect, enrolled int) {
	type claim struct {
		*catalog.Voice
		score float64
	}
	claims := make([]claim, len(voices))
	for i := range voices {
		voice, spans := &voices[i], voices[i].Turns.Spans()
		allowed := slices.DeleteFunc(candidates[i], func(c speakers.Candidate) bool { return effects[voice.ID].rulesOut(spans, c.Speaker) })
		voice.Verdict, claims[i].Voice = speakers.Decide(allowed, enrolled), voice
		if best := slices.IndexFunc(allowed, func(c speakers.Candidate) bool { return c.Speaker == voice.Speaker }); best >= 0 {
			claims[i].score = allowed[best].Score
		}
	}
	// A high confidence is rounded to 1, and then the score tells.
	slices.SortStableFunc(claims, func(a, b claim) int {
		return cmp.Or(cmp.Compare(b.Confidence, a.Confidence), cmp.Compare(b.score, a.score))
	})
	taken := assignedTime(effects)
	for _, voice := range claims {
		e, spans, verdict := effects[voice.ID], voice.Turns.Spans(), voice.Verdict
		open, named := e.open(spans, verdict.Speaker), e.named()
		if verdict.Outcome == speakers.Labelled && len(open.Intersect(taken[verdict.Speaker])) > 0 {
			verdict.Outcome = speakers.Suggested
		}
		voice.Label = catalog.Label{Verdict: verdict, Ignored: spans.MostlyIn(e.ignored)}
		switch {
		case verdict.Outcome == speakers.Labelled:
			named, taken[verdict.Speaker] = named.Union(open), taken[verdict.Speaker].Union(open)
		case verdict.Outcome == speakers.Suggested && !voice.Ignored && spans.MostlyIn(open):
			// An answer is worth the talk time that it is expected to name.
			voice.Review = verdict.Confidence * span.Seconds(open.Length())
		}
		voice.Unknown = !spans.MostlyIn(named)
	}
}

// assignedTime is the time that a person gave to each speaker, in whichever voice.
func assignedTime(effects map[int64]effect) map[int64]span.Set {
	assigned := map[int64]span.Set{}
	for _, e := range effects {
		for speaker, set := range e.assigned {
			assigned[speaker] = assigned[speaker].Union(set)
		}
	}
	return assigned
}

// appearances shares a recording's speech out among speakers. What has no name goes to catalog.Unnamed.
func appearances(voices []catalog.Voice, effects map[int64]effect) map[int64]catalog.Turns {
	shares, confirmed := map[int64]catalog.Turns{}, map[int64]catalog.Turns{}
	for _, voice := range voices {
		e, turns := effects[voice.ID], slices.Clone(voice.Turns)
		for i := range turns {
			turns[i].Voice = voice.ID
		}
		for speaker, set := range e.assigned {
			confirmed[speaker] = append(confirmed[speaker], turns.Within(set)...)
		}
		rest := turns.Spans().Subtract(e.named())
		if voice.Outcome == speakers.Labelled {
			labelled := e.open(rest, voice.Speaker)
			for _, turn := range turns.Within(labelled) {
				turn.Confidence = int64(math.Round(voice.Confidence * catalog.Certain))
				shares[voice.Speaker] = append(shares[voice.Speaker], turn)
			}
			rest = rest.Subtract(labelled)
		}
		shares[catalog.Unnamed] = append(shares[catalog.Unnamed], turns.Within(rest)...)
	}
	for speaker, set := range assignedTime(effects) {
		shares[speaker] = append(shares[speaker], confirmedTurns(confirmed[speaker], set)...)
	}
	for speaker, turns := range shares {
		if sortTurns(turns); len(turns) == 0 {
			delete(shares, speaker)
		}
	}
	return shares
}

// confirmedTurns covers all the time that a person gave to a speaker, and no moment twice. It starts
// from the turns that the analysis found in that time, and stretches them over the gaps between.
func confirmedTurns(found catalog.Turns, assigned span.Set) (confirmed catalog.Turns) {
	sortTurns(found)
	for _, s := range assigned {
		var turns catalog.Turns
		for reach := s.Start; len(found) > 0 && found[0].Start < s.End; found = found[1:] {
			if turn := found[0]; turn.End > reach {
				turn.Start, reach = max(turn.Start, reach), turn.End
				turns = append(turns, turn)
			}
		}
		if len(turns) == 0 {
			turns = catalog.Turns{{Voice: noVoice}}
		}
		turns[0].Start = s.Start
		for i, turn := range turns {
			turn.End, turn.Confirmed, turn.Confidence = s.End, true, catalog.Certain
			if i+1 < len(turns) {
				turn.End = turns[i+1].Start
			}
			confirmed = append(confirmed, turn)
		}
	}
	return confirmed
}

func sortTurns(turns catalog.Turns) {
	slices.SortFunc(turns, func(a, b catalog.Turn) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Voice, b.Voice))
	})
}
