package archive

import (
	"cmp"
	"math"
	"slices"

	"indexd/index"
	"indexd/internal/catalog"
	"indexd/internal/span"
	"indexd/speakers"
)

// certain is a confidence of 1, in the unit that turns are stored in.
const certain = 10_000

// relabel derives a recording's labels from its candidates and decisions, and reports a change.
func relabel(tx *catalog.Tx, id int64) (changed bool) {
	stored := tx.Voices(id)
	voices, shares := slices.Clone(stored), map[int64]catalog.Turns{}
	if len(tx.Airings(id)) > 0 {
		candidates := mapped(voices, func(voice catalog.Voice) []speakers.Candidate { return tx.Candidates(voice.ID) })
		byVoice := rulingsOf(tx, id, voices)
		judge(voices, candidates, byVoice, int(catalog.Enrolled.Get(tx)))
		shares = appearances(voices, byVoice)
	} else {
		// A recording whose files are all excluded keeps its decisions, and is shown nowhere.
		for i := range voices {
			voices[i].Standing = catalog.Standing{}
		}
	}
	for i, voice := range voices {
		if voice.Standing != stored[i].Standing {
			tx.SetStanding(voice.ID, voice.Standing)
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

// judge sets each voice's standing from its candidates. Two voices that talk at the same time are
// two people, so only the surer one gets a name that both sound like. The other goes up for review.
func judge(voices []catalog.Voice, candidates [][]speakers.Candidate, byVoice map[int64]rulings, enrolled int) {
	type claim struct {
		*catalog.Voice
		score float64
	}
	claims := make([]claim, len(voices))
	for i := range voices {
		voice, spans := &voices[i], voices[i].Turns.Spans()
		allowed := slices.DeleteFunc(candidates[i], func(c speakers.Candidate) bool { return byVoice[voice.ID].rulesOut(spans, c.Speaker) })
		voice.Verdict, claims[i].Voice = speakers.Decide(allowed, enrolled), voice
		if best := slices.IndexFunc(allowed, func(c speakers.Candidate) bool { return c.Speaker == voice.Speaker }); best >= 0 {
			claims[i].score = allowed[best].Score
		}
	}
	// A high confidence is rounded to 1, and then the score tells.
	slices.SortStableFunc(claims, func(a, b claim) int {
		return cmp.Or(cmp.Compare(b.Confidence, a.Confidence), cmp.Compare(b.score, a.score))
	})
	taken := givenTime(byVoice)
	for _, voice := range claims {
		r, spans, verdict := byVoice[voice.ID], voice.Turns.Spans(), voice.Verdict
		open, named := r.open(spans, verdict.Speaker), r.named()
		if verdict.Outcome == speakers.Labelled && len(open.Intersect(taken[verdict.Speaker])) > 0 {
			verdict.Outcome = speakers.Suggested
		}
		voice.Standing = catalog.Standing{Verdict: verdict, Ignored: mostly(spans, r.ignored)}
		switch {
		case verdict.Outcome == speakers.Labelled:
			named, taken[verdict.Speaker] = named.Union(open), taken[verdict.Speaker].Union(open)
		case verdict.Outcome == speakers.Suggested && !voice.Ignored && mostly(spans, open):
			// An answer is worth the talk time that it is expected to name.
			voice.Review = verdict.Confidence * span.Seconds(open.Length())
		}
		voice.Unknown = !mostly(spans, named)
	}
}

// givenTime is the time that a person gave to each speaker, in whichever voice.
func givenTime(byVoice map[int64]rulings) map[int64]span.Set {
	given := map[int64]span.Set{}
	for _, r := range byVoice {
		for speaker, set := range r.given {
			given[speaker] = given[speaker].Union(set)
		}
	}
	return given
}

// appearances shares a recording's speech out among speakers. What has no name goes to index.Unnamed.
func appearances(voices []catalog.Voice, byVoice map[int64]rulings) map[int64]catalog.Turns {
	shares, confirmed := map[int64]catalog.Turns{}, map[int64]catalog.Turns{}
	for _, voice := range voices {
		r, turns := byVoice[voice.ID], slices.Clone(voice.Turns)
		for i := range turns {
			turns[i].Voice = voice.ID
		}
		for speaker, set := range r.given {
			confirmed[speaker] = append(confirmed[speaker], turns.Within(set)...)
		}
		rest := turns.Spans().Subtract(r.named())
		if voice.Outcome == speakers.Labelled {
			labelled := r.open(rest, voice.Speaker)
			for _, turn := range turns.Within(labelled) {
				turn.Confidence = int64(math.Round(voice.Confidence * certain))
				shares[voice.Speaker] = append(shares[voice.Speaker], turn)
			}
			rest = rest.Subtract(labelled)
		}
		shares[index.Unnamed] = append(shares[index.Unnamed], turns.Within(rest)...)
	}
	for speaker, set := range givenTime(byVoice) {
		shares[speaker] = append(shares[speaker], confirmedTurns(confirmed[speaker], set)...)
	}
	for speaker, turns := range shares {
		if sortTurns(turns); len(turns) == 0 {
			delete(shares, speaker)
		}
	}
	return shares
}

// confirmedTurns covers all the time that a person gave to a speaker, and no moment twice. Heard
// are the voices' turns in that time. Time in which no voice is theirs goes with the turn beside it.
func confirmedTurns(heard catalog.Turns, given span.Set) (confirmed catalog.Turns) {
	sortTurns(heard)
	for _, s := range given {
		var turns catalog.Turns
		for reach := s.Start; len(heard) > 0 && heard[0].Start < s.End; heard = heard[1:] {
			if turn := heard[0]; turn.End > reach {
				turn.Start, reach = max(turn.Start, reach), turn.End
				turns = append(turns, turn)
			}
		}
		if len(turns) == 0 {
			turns = catalog.Turns{{Voice: noVoice}}
		}
		turns[0].Start = s.Start
		for i, turn := range turns {
			turn.End, turn.Confirmed, turn.Confidence = s.End, true, certain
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
