// Package review finds the voices that are worth a person's attention: close calls, unknown voices
// that recur, and voices like an example. To find those that recur, it links voices into groups.
package review

import (
	"cmp"
	"context"
	"slices"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/input"
	"indexd/internal/label"
	"indexd/internal/lists"
	"indexd/internal/models"
	"indexd/internal/progress"
	"indexd/internal/roster"
	"indexd/internal/span"
	"indexd/speakers"
)

const (
	clipsPerVoice = 4
	longestListen = 30_000
)

// Review has no state of its own.
type Review struct {
	catalog  *catalog.Catalog
	models   *models.Store
	roster   *roster.Roster
	progress *progress.Tracker
	// printsOf returns a clip's voiceprint under each model in use.
	printsOf func(context.Context, contract.Clip) (map[string]speakers.Voiceprint, error)
	catchUp  func(context.Context) error
}

// New makes a Review. Recurring calls catchUp first: a Linker's Link, or its Count in a daemon.
func New(c *catalog.Catalog, store *models.Store, r *roster.Roster, p *progress.Tracker,
	printsOf func(context.Context, contract.Clip) (map[string]speakers.Voiceprint, error), catchUp func(context.Context) error,
) *Review {
	return &Review{catalog: c, models: store, roster: r, progress: p, printsOf: printsOf, catchUp: catchUp}
}

// voiceClip is false for a voice whose recording is excluded.
func voiceClip(tx *catalog.Tx, voice catalog.Voice, refs roster.Refs) (contract.VoiceClip, bool) {
	recording, airings, err := tx.ShownRecording(voice.Recording)
	if err != nil || len(voice.Turns) == 0 {
		return contract.VoiceClip{}, false
	}
	airing := airings[max(0, slices.IndexFunc(airings, func(a catalog.Airing) bool { return !a.Gone }))].Show(recording.Duration)
	for i := range voice.Turns {
		voice.Turns[i].Voice = voice.ID
	}
	alone := voice.Turns.Within(voice.Turns.Spans().Subtract(label.Overlapped(tx.Voices(voice.Recording))))
	if len(alone) == 0 {
		alone = voice.Turns
	}
	listen := slices.MaxFunc(alone, func(a, b catalog.Turn) int { return cmp.Compare(a.Length(), b.Length()) })
	listen.End = min(listen.End, listen.Start+longestListen)
	clip := contract.VoiceClip{VoiceID: voice.ID, Airing: airing, Seconds: span.Seconds(voice.Talk), Listen: listen.Show(), Turns: voice.Turns.Show()}
	if !voice.Unknown {
		for _, appearance := range tx.Appearances(voice.Recording) {
			if appearance.Speaker != catalog.Unnamed && voice.Turns.Spans().MostlyIn(appearance.Turns.Of(voice.ID).Spans()) {
				clip.Speaker = refs.Find(appearance.Speaker)
			}
		}
	}
	return clip, true
}

// CloseCalls is the review queue.
func (r *Review) CloseCalls(ctx context.Context, page contract.Page) (*contract.CloseCalls, error) {
	if err := input.CheckPage(&page); err != nil {
		return nil, err
	}
	return catalog.Query(ctx, r.catalog, func(tx *catalog.Tx) (*contract.CloseCalls, error) {
		voices, total := tx.CloseCalls(page.Offset, page.Limit)
		queue, refs := &contract.CloseCalls{Total: total, Calls: []contract.CloseCall{}}, r.roster.Names(tx).Refs
		for _, voice := range voices {
			clip, listed := voiceClip(tx, voice, refs)
			if speaker, known := refs[voice.Speaker]; listed && known {
				call := contract.CloseCall{VoiceClip: clip, Suggested: speaker, Confidence: voice.Confidence}
				if samples := tx.UsableSamples(speaker.ID); len(samples) > 0 {
					call.SampleID = samples[0].ID
				}
				queue.Calls = append(queue.Calls, call)
			}
		}
		return queue, nil
	})
}

// Recurring lists the unknown voices that recur, or else those of them that are ignored.
func (r *Review) Recurring(ctx context.Context, ignored bool, page contract.Page) (*contract.RecurringVoices, error) {
	if err := input.CheckPage(&page); err != nil {
		return nil, err
	}
	r.progress.Report(ctx, TaskLinking, r.catchUp(ctx))
	return catalog.Query(ctx, r.catalog, func(tx *catalog.Tx) (*contract.RecurringVoices, error) {
		groups, total := tx.Recurring(ignored, page.Offset, page.Limit)
		return &contract.RecurringVoices{Total: total, Voices: lists.Map(groups, func(group catalog.Recurring) contract.RecurringVoice { return showRecurring(tx, group) })}, nil
	})
}

func showRecurring(tx *catalog.Tx, group catalog.Recurring) contract.RecurringVoice {
	shown := contract.RecurringVoice{ID: group.Group, Days: group.Days, Recordings: group.Recordings, Seconds: span.Seconds(group.Talk), Clips: []contract.VoiceClip{}}
	var gone []contract.VoiceClip
	heardIn := map[int64]bool{}
	for _, voice := range tx.UnnamedIn(group.Group, 4*clipsPerVoice) {
		if voice.Ignored {
			for _, id := range label.IgnoredBy(tx, voice) {
				if !slices.Contains(shown.IgnoredBy, id) {
					shown.IgnoredBy = append(shown.IgnoredBy, id)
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
