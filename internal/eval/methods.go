package eval

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"indexd/internal/contract"
	"indexd/internal/label"
	"indexd/internal/lists"
	"indexd/internal/roster"
	"indexd/pipeline"
	"indexd/pipeline/tracking"
	"indexd/speakers"
)

// Library holds speakers' voiceprints in memory. Calls to Enrol may run concurrently. After the last of them, so may
// labelling.
type Library struct {
	model *speakers.Model

	mu sync.Mutex
	// speakers are sorted by name, so that ties do not depend on the order of enrolment.
	speakers []enrolled
}

type enrolled struct {
	name  string
	print speakers.Voiceprint
}

// NewLibrary makes an empty library.
func NewLibrary(model *speakers.Model) *Library { return &Library{model: model} }

// Enrol combines the main voices of those samples that have enough speech.
func (l *Library) Enrol(ctx context.Context, name string, samples ...pipeline.Source) error {
	var prints []speakers.Voiceprint
	refusal := pipeline.ErrTooLittleSpeech
	for _, sound := range samples {
		switch sample, err := pipeline.MainVoice(ctx, l.model, sound); {
		case errors.Is(err, pipeline.ErrTooLittleSpeech):
			refusal = err
		case err != nil:
			return err
		default:
			prints = append(prints, sample.Print)
		}
	}
	if len(prints) == 0 {
		return refusal
	}
	combined, err := l.model.Combine(prints)
	if err != nil {
		return err
	}
	l.Add(name, combined)
	return nil
}

// Add adds a speaker whose voiceprint is already known.
func (l *Library) Add(name string, voiceprint speakers.Voiceprint) {
	l.mu.Lock()
	defer l.mu.Unlock()
	at, _ := slices.BinarySearchFunc(l.speakers, name, func(e enrolled, name string) int { return strings.Compare(e.name, name) })
	l.speakers = slices.Insert(l.speakers, at, enrolled{name, voiceprint})
}

// Method analyses a recording and labels its voices, as the daemon does.
func (l *Library) Method(settings pipeline.Settings) Method {
	return func(ctx context.Context, _ *Reference, sound pipeline.Source) ([]Voice, error) {
		analysis, err := pipeline.Analyze(ctx, l.model, sound, settings)
		if err != nil {
			return nil, err
		}
		return l.label(analysis)
	}
}

// OnReferenceTurns labels each of the reference's turns from its own audio alone.
func (l *Library) OnReferenceTurns(ctx context.Context, reference *Reference, sound pipeline.Source) ([]Voice, error) {
	var voices []Voice
	clip := &spanReader{source: sound}
	for _, span := range reference.Segments() {
		if err := clip.moveTo(span); err != nil {
			return nil, err
		}
		found, err := l.Method(pipeline.Settings{Speakers: 1})(ctx, reference, clip)
		if err != nil {
			return nil, err
		}
		if len(found) > 0 {
			found[0].Turns = found[0].Turns[:1]
			found[0].Turns[0].Span = span
			voices = append(voices, found[0])
		}
	}
	return voices, nil
}

func (l *Library) label(analysis *pipeline.Analysis) ([]Voice, error) {
	prints, refs := roster.Voiceprints{Speakers: map[int64]roster.Enrolled{}}, roster.Refs{}
	for i, speaker := range l.speakers {
		id := int64(i + 1)
		prints.Speakers[id] = roster.Enrolled{Prints: map[string]speakers.Voiceprint{l.model.ID(): speaker.print}}
		refs[id] = contract.SpeakerRef{ID: id, Name: speaker.name}
	}
	candidates, err := prints.ScoreVoices(l.model, analysis)
	if err != nil {
		return nil, err
	}
	return lists.Map(label.Preview(analysis, candidates, refs), func(lane contract.Lane) Voice {
		found := analysis.Voices[lane.VoiceID-1]
		voice := Voice{Confidence: lane.Confidence, Female: found.Female, Turns: found.Turns}
		if lane.Speaker != nil {
			voice.Name, voice.Likeliest = lane.Speaker.Name, lane.Speaker.Name
		} else if lane.Suggested != nil {
			voice.Likeliest = lane.Suggested.Name
		}
		return voice
	}), nil
}

// Tracked is the tracking paper's method, on its own segments or on the reference's turns.
func Tracked(tracker *tracking.Tracker, referenceTurns bool) Method {
	return func(ctx context.Context, reference *Reference, sound pipeline.Source) ([]Voice, error) {
		if referenceTurns {
			found, err := tracker.TrackTurns(ctx, sound, reference.Segments())
			return trackedVoices(found), err
		}
		found, err := tracker.Track(ctx, sound)
		return trackedVoices(found), err
	}
}

func trackedVoices(found tracking.Result) []Voice {
	voices := make([]Voice, len(found.Voices))
	for i, voice := range found.Voices {
		voices[i] = Voice{Name: found.Names[i], Female: voice.Female, Turns: voice.Turns}
	}
	return voices
}
