package label

import (
	"context"
	"maps"
	"slices"

	"indexd/internal/catalog"
	"indexd/internal/lists"
	"indexd/internal/parallel"
	"indexd/internal/roster"
	"indexd/speakers"
)

const (
	// One step scores at most so many voices against so many speakers.
	voicesPerStep   = 2048
	speakersPerStep = 512

	taskScoring   = "scoring voices against the library"
	taskLabelling = "labelling recordings"
)

// Settle does the labelling that is marked in the catalog, in small steps, and publishes each. With
// rescore it first scores the voices against the speakers whose voiceprints have changed.
func (l *Labeller) Settle(ctx context.Context, rescore bool) error {
	defer l.progress.Finish(taskScoring)
	defer l.progress.Finish(taskLabelling)
	for most, more := 0, true; more; {
		var err error
		if more, err = l.relabelStep(ctx, rescore, &most); err != nil {
			return err
		}
		if err := l.catalog.Publish(ctx); err != nil {
			return err
		}
	}
	return nil
}

// RelabelAll labels every recording again, or finishes doing so if that was interrupted. If all the
// models can be loaded, it also scores the voices that were skipped while one was missing.
func (l *Labeller) RelabelAll(ctx context.Context, modelsLoad bool) error {
	if err := l.catalog.Write(ctx, func(tx *catalog.Tx) error {
		if tx.StaleLabels() == 0 {
			tx.MarkAllLabels()
		}
		if !modelsLoad || !catalog.ScoringSkipped.Get(tx) {
			return nil
		}
		catalog.ScoringSkipped.Set(tx, false)
		tx.MarkAllUnscored()
		_, err := l.roster.RebuildAll(tx)
		return err
	}); err != nil {
		return err
	}
	return l.Settle(ctx, true)
}

// relabelStep does a little of the marked work, and reports whether there was any.
func (l *Labeller) relabelStep(ctx context.Context, rescore bool, mostStale *int) (worked bool, err error) {
	l.stepping.Lock()
	defer l.stepping.Unlock()
	var step scoringStep
	var stale int
	if err := l.catalog.View(ctx, func(tx *catalog.Tx) {
		if stale = tx.StaleLabels(); rescore {
			step = l.nextScoringStep(tx)
		}
	}); err != nil {
		return false, err
	}
	switch {
	case len(step.speakers) > 0:
		return true, l.runScoringStep(ctx, step)
	case stale > 0:
		l.progress.Finish(taskScoring)
		*mostStale = max(*mostStale, stale)
		l.progress.Show(taskLabelling, *mostStale-stale, *mostStale)
		return true, l.catalog.Write(ctx, func(tx *catalog.Tx) error { return l.relabelEach(tx, tx.TakeStaleLabels(catalog.RecordingsPerStep)) })
	}
	return false, nil
}

func (l *Labeller) relabelEach(tx *catalog.Tx, recordings []int64) error {
	for _, id := range recordings {
		if Relabel(tx, id) {
			l.relabelled.Add(1)
		}
		if err := l.reviewSamples(tx, id); err != nil {
			return err
		}
	}
	return nil
}

// scoringStep is some voices, and the changed speakers against whom they are yet to be scored.
type scoringStep struct {
	speakers []catalog.Scoring
	library  roster.Voiceprints
	prints   []catalog.Print
	// The step ends with the voice `to`. Voices that come after the last step are scored as they arrive.
	to   int64
	last bool
}

func (l *Labeller) nextScoringStep(tx *catalog.Tx) (step scoringStep) {
	step.speakers = tx.Unscored(speakersPerStep)
	if len(step.speakers) == 0 {
		return step
	}
	step.to = step.speakers[0].To
	l.progress.Show(taskScoring, int(step.to), int(tx.LastVoice()))
	step.prints = tx.VoiceprintsAfter(step.to, voicesPerStep)
	if step.last = len(step.prints) < voicesPerStep; step.last {
		step.to = tx.LastVoice()
	} else {
		step.to = step.prints[voicesPerStep-1].Owner
		step.speakers = slices.DeleteFunc(step.speakers, func(s catalog.Scoring) bool { return s.To >= step.to })
	}
	step.library.Speakers = map[int64]roster.Enrolled{}
	for _, s := range step.speakers {
		step.library.Speakers[s.Speaker] = roster.Enrolled{Prints: tx.SpeakerPrints(s.Speaker)}
	}
	return step
}

func (l *Labeller) runScoringStep(ctx context.Context, step scoringStep) error {
	scores, skipped, err := l.scoreStep(ctx, step)
	if err != nil {
		return err
	}
	return l.catalog.Write(ctx, func(tx *catalog.Tx) error {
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
		return l.relabelEach(tx, needRelabelling(tx, touched))
	})
}

// scoreStep gives the candidates' scores by speaker and voice, and the voices whose model is missing.
func (l *Labeller) scoreStep(ctx context.Context, step scoringStep) (scores map[int64]map[int64]float64, skipped map[int64]bool, err error) {
	byModel := map[string][]catalog.Print{}
	for _, print := range step.prints {
		id := print.Print.Model()
		byModel[id] = append(byModel[id], print)
	}
	scores, skipped = map[int64]map[int64]float64{}, map[int64]bool{}
	for id, prints := range byModel {
		model, err := l.models.Get(id)
		if l.progress.Report(ctx, "scoring under "+id, err); err != nil {
			for _, print := range prints {
				skipped[print.Owner] = true
			}
			continue
		}
		// A chunk of voiceprints stays in the processor's cache while the speakers pass.
		const chunk = 32
		candidates := make([][]speakers.Candidate, len(prints))
		if err := parallel.Each(ctx, (len(prints)+chunk-1)/chunk, 0, func(_ context.Context, i int) error {
			found, err := step.library.Score(model, lists.Map(prints[i*chunk:min((i+1)*chunk, len(prints))], printOnly))
			copy(candidates[i*chunk:], found)
			return err
		}); err != nil {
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

// needRelabelling lists the recordings whose labels may change, now that some voices have other candidates.
func needRelabelling(tx *catalog.Tx, voices map[int64]bool) []int64 {
	recordings, enrolled := map[int64]bool{}, int(catalog.Enrolled.Get(tx))
	for id := range voices {
		voice, found := tx.Voice(id)
		if !found || recordings[voice.Recording] {
			continue
		}
		// Another score may also change which of two voices that talk at once keeps a name.
		if speakers.Decide(tx.Candidates(id), enrolled) != voice.Verdict || len(tx.Corrections(voice.Recording)) > 0 ||
			voice.Outcome == speakers.Labelled && tx.HasSuggestion(voice.Recording, voice.Speaker) {
			recordings[voice.Recording] = true
		}
	}
	return slices.Sorted(maps.Keys(recordings))
}
