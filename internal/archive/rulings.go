package archive

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"indexd/index"
	"indexd/internal/catalog"
	"indexd/internal/span"
	"indexd/speakers"
)

// certain is a confidence of 1, in the unit that turns are stored in.
const certain = 10_000

// rulings are what the decisions about a recording add up to.
type rulings struct {
	decisions []catalog.Decision
	// earlier are those that were made on the voices of an earlier analysis.
	earlier []catalog.Decision
	// given is the time that a person gave to each speaker, and named is all of it.
	given          map[int64]span.Set
	named, ignored span.Set
}

func newRulings(recording catalog.Recording, decisions []catalog.Decision) rulings {
	r := rulings{decisions: decisions, given: map[int64]span.Set{}}
	for _, d := range decisions {
		if d.Analysis < recording.Analysis {
			r.earlier = append(r.earlier, d)
		}
		switch d.Action {
		case catalog.Ignore:
			r.ignored = r.ignored.Union(d.Spans)
		case catalog.Reject:
			r.given[d.Speaker] = r.given[d.Speaker].Subtract(d.Spans)
		default:
			for speaker, set := range r.given {
				r.given[speaker] = set.Subtract(d.Spans)
			}
			if givesName(d) {
				r.given[d.Speaker] = r.given[d.Speaker].Union(d.Spans)
			}
		}
	}
	r.named = span.NewSet(slices.Concat(slices.Collect(maps.Values(r.given))...)...)
	return r
}

// about keeps only what bears on one voice, so that a day's log with many decisions stays cheap.
func (r rulings) about(voice span.Set) rulings {
	cut := func(decisions []catalog.Decision) (kept []catalog.Decision) {
		for _, d := range decisions {
			if d.Spans = voice.Intersect(d.Spans); len(d.Spans) > 0 {
				kept = append(kept, d)
			}
		}
		return kept
	}
	r.decisions, r.earlier = cut(r.decisions), cut(r.earlier)
	return r
}

func rulingsOf(tx *catalog.Tx, id int64) rulings {
	recording, _ := tx.Recording(id)
	return newRulings(recording, tx.Decisions(id))
}

func givesName(d catalog.Decision) bool {
	return d.Action == catalog.Confirm || d.Action == catalog.Assign
}

// barred is the time that, by some decisions, is not a speaker's.
func barred(decisions []catalog.Decision, speaker int64) (set span.Set) {
	for _, d := range decisions {
		switch {
		case d.Action == catalog.Ignore, d.Action == catalog.Reject && d.Speaker != speaker:
		case givesName(d) && d.Speaker == speaker, d.Action == catalog.Forgotten && speaker > d.Speaker:
			set = set.Subtract(d.Spans)
		default:
			set = set.Union(d.Spans)
		}
	}
	return set
}

// mostly reports that more than half of a voice lies in a set.
func mostly(voice, set span.Set) bool { return 2*voice.Intersect(set).Length() > voice.Length() }

// rulesOut reports that a voice cannot be a speaker's. A decision covers its own spans only, until
// a new analysis draws other boundaries: then it covers a voice that lies mostly within them.
func (r rulings) rulesOut(voice span.Set, speaker int64) bool {
	set := barred(r.decisions, speaker)
	return len(set) > 0 && (len(voice.Subtract(set)) == 0 || mostly(voice, set.Intersect(barred(r.earlier, speaker))))
}

// judge works out a voice's standing from its candidates.
func (r rulings) judge(voice catalog.Voice, candidates []speakers.Candidate, enrolled int) catalog.Standing {
	spans := voice.Turns.Spans()
	r = r.about(spans)
	candidates = slices.DeleteFunc(candidates, func(c speakers.Candidate) bool { return r.rulesOut(spans, c.Speaker) })
	s := catalog.Standing{Verdict: speakers.Decide(candidates, enrolled), Ignored: mostly(spans, r.ignored)}
	named := spans.Intersect(r.named)
	open := spans.Subtract(named).Subtract(barred(r.decisions, s.Speaker))
	switch {
	case s.Outcome == speakers.Labelled:
		named = named.Union(open)
	case s.Outcome == speakers.Suggested && !s.Ignored && mostly(spans, open):
		// An answer is worth the talk time that it is expected to name.
		s.Review = s.Confidence * span.Seconds(open.Length())
	}
	s.Unknown = !mostly(spans, named)
	return s
}

// appearances shares a recording's speech out among speakers. What has no name goes to index.Unnamed.
func (r rulings) appearances(voices []catalog.Voice) map[int64]catalog.Turns {
	shares := map[int64]catalog.Turns{}
	var all catalog.Turns
	for _, voice := range voices {
		turns := slices.Clone(voice.Turns)
		for i := range turns {
			turns[i].Voice = voice.ID
		}
		all = append(all, turns...)
		rest := turns.Spans().Subtract(r.named)
		if voice.Outcome == speakers.Labelled {
			labelled := rest.Subtract(barred(r.about(rest).decisions, voice.Speaker))
			for _, turn := range turns.Within(labelled) {
				turn.Confidence = int64(math.Round(voice.Confidence * certain))
				shares[voice.Speaker] = append(shares[voice.Speaker], turn)
			}
			rest = rest.Subtract(labelled)
		}
		shares[index.Unnamed] = append(shares[index.Unnamed], turns.Within(rest)...)
	}
	sortTurns(all)
	for speaker, set := range r.given {
		for _, s := range set {
			shares[speaker] = append(shares[speaker], confirmedTurns(all, s)...)
		}
	}
	for speaker, turns := range shares {
		if sortTurns(turns); len(turns) == 0 {
			delete(shares, speaker)
		}
	}
	return shares
}

// confirmedTurns covers all of a span that a person gave to a speaker. Time in which analysis
// heard nobody goes with the turn beside it.
func confirmedTurns(all catalog.Turns, s span.Span) catalog.Turns {
	turns := all.Within(span.Set{s})
	if len(turns) == 0 {
		turns = catalog.Turns{{}}
	}
	turns[0].Start = s.Start
	for i := range turns {
		turns[i].End, turns[i].Confirmed, turns[i].Confidence = s.End, true, certain
		if i+1 < len(turns) {
			turns[i].End = turns[i+1].Start
		}
	}
	return turns
}

func sortTurns(turns catalog.Turns) {
	slices.SortFunc(turns, func(a, b catalog.Turn) int { return cmp.Compare(a.Start, b.Start) })
}

// relabel derives a recording's labels from its candidates and decisions, and reports a change.
func relabel(tx *catalog.Tx, id int64) (changed bool) {
	r, voices, enrolled := rulingsOf(tx, id), tx.Voices(id), int(catalog.Enrolled.Get(tx))
	// A recording whose files are all excluded keeps its decisions, and is shown nowhere.
	if len(tx.Airings(id)) == 0 {
		for _, voice := range voices {
			tx.SetStanding(voice.ID, catalog.Standing{})
		}
		r, voices = rulings{}, nil
	}
	for i, voice := range voices {
		if voices[i].Standing = r.judge(voice, tx.Candidates(voice.ID), enrolled); voices[i].Standing != voice.Standing {
			tx.SetStanding(voice.ID, voices[i].Standing)
		}
	}
	shares := r.appearances(voices)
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
