package main

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"gonum.org/v1/gonum/floats"

	"indexd/internal/eval"
	"indexd/pipeline"
	"indexd/pipeline/audio"
	"indexd/speakers"
)

// set is recordings with their references, and samples of some of their people.
type set struct {
	eval.Set
	name, group string
	people      []eval.Person
}

func readSet(argument string) (s *set, err error) {
	group, folders, _ := strings.Cut(argument, "=")
	recordings, samples, found := strings.Cut(folders, ",")
	if !found {
		return nil, fmt.Errorf("%q is not GROUP=RECORDINGS,SAMPLES", argument)
	}
	s = &set{name: folders, group: group}
	if s.References, err = eval.ReadSet(recordings); err != nil {
		return nil, err
	}
	s.people, err = eval.ReadPeople(samples)
	s.Enrolled = eval.Names(s.people)
	return s, err
}

// pairs compares each voice with each person's first sample. It skips voices that mix several people.
func (s *set) pairs(ctx context.Context, model *speakers.Model) (pairs []pair, err error) {
	samples := make([]*pipeline.Sample, len(s.people))
	for i, person := range s.people {
		sound, err := audio.ReadAll(ctx, person.Files[0], audio.Options{})
		if err != nil {
			return nil, err
		}
		if samples[i], err = pipeline.MainVoice(ctx, model, new(audio.Samples(sound))); err != nil {
			return nil, err
		}
	}
	var mu sync.Mutex
	_, err = s.Measure(ctx, func(ctx context.Context, reference *eval.Reference, sound pipeline.Source) ([]eval.Voice, error) {
		analysis, err := pipeline.Analyze(ctx, model, sound, pipeline.Settings{})
		if err != nil {
			return nil, err
		}
		mu.Lock()
		defer mu.Unlock()
		for _, voice := range analysis.Voices {
			person, alone := mainPerson(reference, voice)
			for i, sample := range samples {
				// A voice that always overlaps another has no similarity score, so its terms are NaN.
				if kind, terms := model.Terms(voice.Print, sample.Print); alone && ofTier(model, kind) && !floats.HasNaN(terms[:]) {
					pairs = append(pairs, pair{s.group, person == s.people[i].Name, kind, terms})
				}
			}
		}
		return nil, nil
	})
	return pairs, err
}

// ofTier tells whether a kind of pair takes the weights of the model's tier.
func ofTier(model *speakers.Model, kind int) bool {
	return (kind >= speakers.NeuralWideKind) == model.Neural()
}

// mainPerson returns who speaks most in a voice, and whether they have at least three quarters of its time.
func mainPerson(reference *eval.Reference, voice pipeline.Voice) (person string, alone bool) {
	shared := map[string]float64{}
	for _, truth := range reference.Turns {
		for _, turn := range voice.Turns {
			shared[truth.Label] += max(0, min(turn.End, truth.End)-max(turn.Start, truth.Start))
		}
		if shared[truth.Label] > shared[person] {
			person = truth.Label
		}
	}
	return person, shared[person] >= 0.75*voice.Seconds()
}

func (s *set) measure(ctx context.Context, model *speakers.Model) (*eval.Report, error) {
	library := eval.NewLibrary(model)
	if _, err := eval.Enrol(ctx, library, s.people, nil); err != nil {
		return nil, err
	}
	return s.Measure(ctx, library.Method(pipeline.Settings{}))
}
