package archive

import (
	"cmp"
	"context"
	"math"
	"slices"

	"indexd/index"
	"indexd/internal/catalog"
	"indexd/internal/span"
	"indexd/speakers"
)

const (
	clipsPerVoice = 4
	longestListen = 30_000
	taskComparing = "comparing voices"
)

// voiceClip is false for a voice whose recording is excluded.
func voiceClip(tx *catalog.Tx, voice catalog.Voice, refs map[int64]SpeakerRef) (VoiceClip, bool) {
	airing, listed := firstAiring(tx, voice.Recording)
	for _, row := range tx.Airings(voice.Recording) {
		if airing.AudioGone && !row.Gone {
			airing = showAiring(row, span.Millis(airing.Duration))
		}
	}
	for i := range voice.Turns {
		voice.Turns[i].Voice = voice.ID
	}
	if !listed || len(voice.Turns) == 0 {
		return VoiceClip{}, false
	}
	alone := voice.Turns.Within(voice.Turns.Spans().Subtract(overlappedTime(tx.Voices(voice.Recording))))
	if len(alone) == 0 {
		alone = voice.Turns
	}
	listen := slices.MaxFunc(alone, func(a, b catalog.Turn) int { return cmp.Compare(a.Length(), b.Length()) })
	listen.End = min(listen.End, listen.Start+longestListen)
	clip := VoiceClip{VoiceID: voice.ID, Airing: airing, Seconds: span.Seconds(voice.Talk), Listen: showTurn(listen), Turns: showTurns(voice.Turns)}
	if !voice.Unknown {
		for _, appearance := range tx.Appearances(voice.Recording) {
			if appearance.Speaker != index.Unnamed && mostly(voice.Turns.Spans(), appearance.Turns.Of(voice.ID).Spans()) {
				clip.Speaker = refTo(refs, appearance.Speaker)
			}
		}
	}
	return clip, true
}

// CloseCalls is the review queue.
func (a *Archive) CloseCalls(ctx context.Context, page Page) (*CloseCalls, error) {
	if err := page.check(); err != nil {
		return nil, err
	}
	return read(ctx, a, func(tx *catalog.Tx) (*CloseCalls, error) {
		voices, total := tx.CloseCalls(page.Offset, page.Limit)
		queue, refs := &CloseCalls{Total: total, Calls: []CloseCall{}}, a.namesAt(tx).refs
		for _, voice := range voices {
			clip, listed := voiceClip(tx, voice, refs)
			if speaker, known := refs[voice.Speaker]; listed && known {
				call := CloseCall{VoiceClip: clip, Suggested: speaker, Confidence: voice.Confidence}
				if samples := usableSamples(tx, speaker.ID); len(samples) > 0 {
					call.SampleID = samples[0].ID
				}
				queue.Calls = append(queue.Calls, call)
			}
		}
		return queue, nil
	})
}

// Recurring lists the unknown voices that recur, or else those of them that are ignored.
func (a *Archive) Recurring(ctx context.Context, ignored bool, page Page) (*RecurringVoices, error) {
	if err := page.check(); err != nil {
		return nil, err
	}
	// A daemon links in the background, and only the counts that a decision has just changed are awaited.
	catchUp := a.link
	if a.options.Daemon {
		catchUp = a.countChains
	}
	a.note(ctx, taskLinking, catchUp(ctx))
	return read(ctx, a, func(tx *catalog.Tx) (*RecurringVoices, error) {
		chains, total := tx.Recurring(ignored, page.Offset, page.Limit)
		return &RecurringVoices{total, mapped(chains, func(chain catalog.Recurring) RecurringVoice { return showRecurring(tx, chain) })}, nil
	})
}

func (a *Archive) countChains(ctx context.Context) error {
	var stale bool
	if err := a.look(ctx, func(tx *catalog.Tx) { stale = tx.HasStaleChains() }); err != nil || !stale {
		return err
	}
	return a.write(ctx, func(tx *catalog.Tx) { tx.CountChains(2 * voicesPerLink) })
}

func showRecurring(tx *catalog.Tx, chain catalog.Recurring) RecurringVoice {
	shown := RecurringVoice{ID: chain.Chain, Days: chain.Days, Recordings: chain.Recordings, Seconds: span.Seconds(chain.Talk), Clips: []VoiceClip{}}
	var gone []VoiceClip
	heardIn := map[int64]bool{}
	for _, voice := range tx.UnnamedIn(chain.Chain, 4*clipsPerVoice) {
		if voice.Ignored {
			for _, d := range rulingsOf(tx, voice.Recording, tx.Voices(voice.Recording))[voice.ID].decisions {
				if d.Action == Ignore && !slices.Contains(shown.IgnoredBy, d.ID) {
					shown.IgnoredBy = append(shown.IgnoredBy, d.ID)
				}
			}
		}
		if heardIn[voice.Recording] || len(shown.Clips) == clipsPerVoice {
			continue
		}
		heardIn[voice.Recording] = true
		if clip, listed := voiceClip(tx, voice, nil); listed && clip.AudioGone {
			gone = append(gone, clip)
		} else if listed {
			shown.Clips = append(shown.Clips, clip)
		}
	}
	if len(shown.Clips) == 0 {
		shown.Clips = append(shown.Clips, gone[:min(len(gone), clipsPerVoice)]...)
	}
	return shown
}

// Similar ranks the archive's voices by their likeness to an example.
func (a *Archive) Similar(ctx context.Context, example Example) ([]Match, error) {
	page := Page{Limit: example.Limit}
	if err := page.check(); err != nil {
		return nil, err
	}
	example.Clip.VoiceID = cmp.Or(example.Clip.VoiceID, example.VoiceID)
	prints, err := a.examplePrints(ctx, example.Clip)
	if err != nil {
		return nil, err
	}
	// Some room is left for voices that turn out to be excluded.
	best := leaders[scoredVoice]{n: 2 * page.Limit, order: func(a, b scoredVoice) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.id, b.id))
	}}
	if err := a.compareAll(ctx, prints, func(voice scoredVoice) {
		if voice.id != example.Clip.VoiceID {
			best.offer(voice)
		}
	}); err != nil {
		return nil, err
	}
	return read(ctx, a, func(tx *catalog.Tx) ([]Match, error) {
		matches, refs := []Match{}, a.namesAt(tx).refs
		for _, scored := range best.sorted() {
			if len(matches) == page.Limit {
				break
			}
			voice, _ := tx.Voice(scored.id)
			if clip, listed := voiceClip(tx, voice, refs); listed {
				matches = append(matches, Match{clip, math.Round(scored.score*100) / 100, scored.score >= speakers.SamePersonScore})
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
func (a *Archive) examplePrints(ctx context.Context, clip Clip) (map[string]speakers.Voiceprint, error) {
	var stored speakers.Voiceprint
	var models int
	if err := a.look(ctx, func(tx *catalog.Tx) { stored, models = tx.Voiceprint(clip.VoiceID), len(tx.Tallies().Models) }); err != nil {
		return nil, err
	}
	prints := map[string]speakers.Voiceprint{}
	if stored == nil || models > 1 {
		p, err := a.prepareClip(ctx, clip, 0)
		if err == nil {
			prints = p.prints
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
func (a *Archive) compareAll(ctx context.Context, prints map[string]speakers.Voiceprint, visit func(scoredVoice)) error {
	defer a.board.finish(taskComparing)
	for after := int64(0); ; {
		var batch []catalog.Print
		if err := a.look(ctx, func(tx *catalog.Tx) {
			batch = tx.VoiceprintsAfter(after, voicesPerStep)
			a.board.show(taskComparing, int(after), int(tx.LastVoice()))
		}); err != nil || len(batch) == 0 {
			return err
		}
		for _, voice := range batch {
			after = voice.Owner
			id := voice.Print.Model()
			if prints[id] == nil {
				continue
			}
			model, err := a.models.get(id)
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
