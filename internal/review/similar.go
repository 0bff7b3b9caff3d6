package review

import (
	"cmp"
	"context"
	"math"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/input"
	"indexd/internal/lists"
	"indexd/speakers"
)

const (
	voicesPerRead = 2048
	taskComparing = "comparing voices"
)

// Similar ranks the archive's voices by their likeness to an example.
func (r *Review) Similar(ctx context.Context, example contract.Example) ([]contract.Match, error) {
	example.Clip.VoiceID = cmp.Or(example.Clip.VoiceID, example.VoiceID)
	rank, err := r.Ranker(ctx, example.Clip)
	if err != nil {
		return nil, err
	}
	return rank(ctx, example.Limit)
}

// Ranker reads a clip once, for any number of searches.
func (r *Review) Ranker(ctx context.Context, clip contract.Clip) (contract.Ranker, error) {
	prints, err := r.examplePrints(ctx, clip)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, limit int) ([]contract.Match, error) {
		return r.nearest(ctx, prints, clip.VoiceID, limit)
	}, nil
}

func (r *Review) nearest(ctx context.Context, prints map[string]speakers.Voiceprint, except int64, limit int) ([]contract.Match, error) {
	page := contract.Page{Limit: limit}
	if err := input.CheckPage(&page); err != nil {
		return nil, err
	}
	// Some room is left for voices that turn out to be excluded.
	best := lists.Top[scoredVoice]{N: 2 * page.Limit, Order: func(a, b scoredVoice) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.id, b.id))
	}}
	if err := r.compareAll(ctx, prints, func(voice scoredVoice) {
		if voice.id != except {
			best.Add(voice)
		}
	}); err != nil {
		return nil, err
	}
	return catalog.Query(ctx, r.catalog, func(tx *catalog.Tx) ([]contract.Match, error) {
		matches, refs := []contract.Match{}, r.roster.Names(tx).Refs
		for _, scored := range best.Sorted() {
			if len(matches) == page.Limit {
				break
			}
			voice, _ := tx.Voice(scored.id)
			if clip, listed := voiceClip(tx, voice, refs); listed {
				matches = append(matches, contract.Match{VoiceClip: clip, Score: math.Round(scored.score*100) / 100, Likely: scored.score >= speakers.SamePersonScore})
			}
		}
		return matches, nil
	})
}

type scoredVoice struct {
	id    int64
	score float64
}

// examplePrints gives a clip's voiceprints by model. An indexed voice needs no audio unless other models are in use.
func (r *Review) examplePrints(ctx context.Context, clip contract.Clip) (map[string]speakers.Voiceprint, error) {
	var stored speakers.Voiceprint
	var inUse int
	if err := r.catalog.View(ctx, func(tx *catalog.Tx) { stored, inUse = tx.Voiceprint(clip.VoiceID), len(tx.Counts().Models) }); err != nil {
		return nil, err
	}
	prints := map[string]speakers.Voiceprint{}
	if stored == nil || inUse > 1 {
		fresh, err := r.printsOf(ctx, clip)
		if err == nil {
			prints = fresh
		} else if stored == nil {
			return nil, err
		}
	}
	if stored != nil {
		prints[stored.Model()] = stored
	}
	return prints, nil
}

// compareAll scores every voice against the voiceprint of its own model.
func (r *Review) compareAll(ctx context.Context, prints map[string]speakers.Voiceprint, visit func(scoredVoice)) error {
	defer r.progress.Finish(taskComparing)
	for after := int64(0); ; {
		var batch []catalog.Print
		if err := r.catalog.View(ctx, func(tx *catalog.Tx) {
			batch = tx.VoiceprintsAfter(after, voicesPerRead)
			r.progress.Show(taskComparing, int(after), int(tx.LastVoice()))
		}); err != nil || len(batch) == 0 {
			return err
		}
		for _, voice := range batch {
			after = voice.Owner
			id := voice.Print.Model()
			if prints[id] == nil {
				continue
			}
			model, err := r.models.Get(id)
			if err != nil {
				return err
			}
			score, err := model.Compare(prints[id], voice.Print)
			if err != nil {
				return err
			}
			visit(scoredVoice{voice.Owner, score})
		}
	}
}
