package archive

import (
	"context"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"indexd/internal/catalog"
	"indexd/speakers"
)

const (
	// One step scores at most so many voices against so many speakers, and labels so many recordings.
	voicesPerStep     = 2048
	speakersPerStep   = 512
	recordingsPerStep = 128

	taskScoring   = "scoring voices against the library"
	taskLabelling = "labelling recordings"
)

// Settle returns when labels and search reflect the library. A command calls it after changing the
// library; a daemon also does the work by itself. Under RelabelOnSchedule it scores nothing.
func (a *Archive) Settle(ctx context.Context) error {
	return a.settle(ctx, !a.options.RelabelOnSchedule)
}

func (a *Archive) settle(ctx context.Context, score bool) error {
	defer a.board.finish(taskScoring)
	defer a.board.finish(taskLabelling)
	for most, more := 0, true; more; {
		var err error
		if more, err = a.relabelStep(ctx, score, &most); err != nil {
			return err
		}
		if err := a.syncEntries(ctx); err != nil {
			return err
		}
	}
	a.linkDue.raise()
	return a.scrub(ctx)
}

// relabelStep does a little of the work that is owed, and reports whether there was any.
func (a *Archive) relabelStep(ctx context.Context, score bool, mostStale *int) (worked bool, err error) {
	a.relabelling.Lock()
	defer a.relabelling.Unlock()
	var step scoringStep
	var stale int
	if err := a.look(ctx, func(tx *catalog.Tx) {
		if stale = tx.StaleLabels(); score {
			step = a.nextScoringStep(tx)
		}
	}); err != nil {
		return false, err
	}
	switch {
	case len(step.speakers) > 0:
		return true, a.runScoringStep(ctx, step)
	case stale > 0:
		a.board.finish(taskScoring)
		*mostStale = max(*mostStale, stale)
		a.board.show(taskLabelling, *mostStale-stale, *mostStale)
		return true, a.write(ctx, func(tx *catalog.Tx) { a.relabelEach(tx, tx.TakeStaleLabels(recordingsPerStep)) })
	}
	return false, nil
}

func (a *Archive) relabelEach(tx *catalog.Tx, recordings []int64) {
	for _, id := range recordings {
		if relabel(tx, id) {
			a.relabelled.Add(1)
		}
	}
}

// scoringStep is some voices, and the changed speakers against whom they are yet to be scored.
type scoringStep struct {
	speakers []catalog.Scoring
	library  library
	prints   []catalog.Print
	// The step ends with the voice `to`. Voices that come after the last step are scored as they arrive.
	to   int64
	last bool
}

func (a *Archive) nextScoringStep(tx *catalog.Tx) (step scoringStep) {
	step.speakers = tx.Unscored(speakersPerStep)
	if len(step.speakers) == 0 {
		return step
	}
	step.to = step.speakers[0].To
	a.board.show(taskScoring, int(step.to), int(tx.LastVoice()))
	step.prints = tx.VoiceprintsAfter(step.to, voicesPerStep)
	if step.last = len(step.prints) < voicesPerStep; step.last {
		step.to = tx.LastVoice()
	} else {
		step.to = step.prints[voicesPerStep-1].Owner
		step.speakers = slices.DeleteFunc(step.speakers, func(s catalog.Scoring) bool { return s.To >= step.to })
	}
	step.library.speakers = map[int64]enrolledSpeaker{}
	for _, s := range step.speakers {
		step.library.speakers[s.Speaker] = enrolledSpeaker{prints: tx.SpeakerPrints(s.Speaker)}
	}
	return step
}

func (a *Archive) runScoringStep(ctx context.Context, step scoringStep) error {
	scores, skipped, err := a.scoreStep(ctx, step)
	if err != nil {
		return err
	}
	return a.write(ctx, func(tx *catalog.Tx) {
		touched := map[int64]bool{}
		for _, s := range step.speakers {
			if !tx.AdvanceScoring(s, step.to, step.last) {
				continue
			}
			for voice, score := range tx.DropCandidates(s.Speaker, s.To, step.to) {
				if touched[voice] = true; skipped[voice] {
					tx.AddCandidate(voice, speakers.Candidate{Speaker: s.Speaker, Score: score})
				}
			}
			for voice, score := range scores[s.Speaker] {
				if voice > s.To {
					touched[voice] = true
					tx.AddCandidate(voice, speakers.Candidate{Speaker: s.Speaker, Score: score})
				}
			}
		}
		if len(skipped) > 0 {
			catalog.ScoringSkipped.Set(tx, true)
		}
		a.relabelEach(tx, unsettled(tx, touched))
	})
}

// scoreStep gives the candidates' scores by speaker and voice, and the voices whose model is missing.
func (a *Archive) scoreStep(ctx context.Context, step scoringStep) (scores map[int64]map[int64]float64, skipped map[int64]bool, err error) {
	byModel := map[string][]catalog.Print{}
	for _, print := range step.prints {
		id := print.Print.Model()
		byModel[id] = append(byModel[id], print)
	}
	scores, skipped = map[int64]map[int64]float64{}, map[int64]bool{}
	for id, prints := range byModel {
		model, err := a.models.get(id)
		if a.note(ctx, "scoring under "+id, err); err != nil {
			for _, print := range prints {
				skipped[print.Owner] = true
			}
			continue
		}
		// A chunk of voiceprints stays in the processor's cache while the speakers pass.
		const chunk = 32
		candidates := make([][]speakers.Candidate, len(prints))
		var group errgroup.Group
		group.SetLimit(runtime.GOMAXPROCS(0))
		for start := 0; start < len(prints); start += chunk {
			group.Go(func() error {
				found, err := step.library.score(model, mapped(prints[start:min(start+chunk, len(prints))], printOnly))
				copy(candidates[start:], found)
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return nil, nil, err
		}
		for i, list := range candidates {
			for _, c := range list {
				if scores[c.Speaker] == nil {
					scores[c.Speaker] = map[int64]float64{}
				}
				scores[c.Speaker][prints[i].Owner] = c.Score
			}
		}
	}
	return scores, skipped, nil
}

func printOnly(p catalog.Print) speakers.Voiceprint { return p.Print }

// unsettled lists the recordings whose labels may change, now that some voices have other candidates.
func unsettled(tx *catalog.Tx, voices map[int64]bool) []int64 {
	recordings, enrolled := map[int64]bool{}, int(catalog.Enrolled.Get(tx))
	for id := range voices {
		voice, found := tx.Voice(id)
		if !found || recordings[voice.Recording] {
			continue
		}
		// Another score may also change which of two voices that talk at once keeps a name.
		if speakers.Decide(tx.Candidates(id), enrolled) != voice.Verdict || len(tx.Decisions(voice.Recording)) > 0 ||
			voice.Outcome == speakers.Labelled && tx.HasSuggestion(voice.Recording, voice.Speaker) {
			recordings[voice.Recording] = true
		}
	}
	return slices.Sorted(maps.Keys(recordings))
}

// scrub clears what was erased out of the catalog's log, if that is owed.
func (a *Archive) scrub(ctx context.Context) error {
	a.scrubbing.Lock()
	defer a.scrubbing.Unlock()
	var owed int64
	if err := a.look(ctx, func(tx *catalog.Tx) { owed = catalog.Erasures.Get(tx) }); err != nil || owed == 0 {
		return err
	}
	// Scrubbing would keep every writer waiting for a backup to end.
	if !a.backingUp.TryLock() {
		return nil
	}
	err := a.catalog.Scrub(ctx)
	a.backingUp.Unlock()
	if a.note(ctx, "erasing", err); err != nil {
		return ctx.Err()
	}
	return a.write(ctx, func(tx *catalog.Tx) { catalog.Erasures.Set(tx, max(0, catalog.Erasures.Get(tx)-owed)) })
}

// markErased has the next scrub wipe the older copies of what this transaction deletes.
func markErased(tx *catalog.Tx) { catalog.Erasures.Set(tx, catalog.Erasures.Get(tx)+1) }
