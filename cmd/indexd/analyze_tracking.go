package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"indexd/internal/contract"
	"indexd/internal/eval"
	"indexd/internal/library"
	"indexd/pipeline"
	"indexd/pipeline/tracking"
	"indexd/speakers"
)

// trackingLabeller labels with one of the tracking paper's classifiers, which give no confidence.
func trackingLabeller(ctx context.Context, dataDir string, model *speakers.Model, settings tracking.Settings) (labeller, error) {
	tracker, err := tracking.New(model, settings)
	if err != nil {
		return nil, err
	}
	if _, err := enrolSamples(ctx, tracker, dataDir); err != nil {
		return nil, err
	}
	return func(ctx context.Context, source pipeline.Source) (*pipeline.Analysis, []contract.Lane, error) {
		result, err := tracker.Track(ctx, source)
		if err != nil {
			return nil, nil, err
		}
		lanes, unknown := make([]contract.Lane, len(result.Voices)), 0
		for i, voice := range result.Voices {
			lane := contract.Lane{Label: result.Names[i], Speaker: &contract.SpeakerRef{Name: result.Names[i]}, Seconds: voice.Seconds(), Turns: voice.Turns}
			if lane.Label == "" {
				unknown++
				lane.Label, lane.Speaker = fmt.Sprintf("unknown-%d", unknown), nil
			}
			lanes[i] = lane
		}
		return &result.Analysis, lanes, nil
	}, nil
}

// enrolSamples enrols a data folder's speakers from the audio of their samples, and returns their names.
func enrolSamples(ctx context.Context, into eval.Enroller, dataDir string) ([]string, error) {
	scratch, err := os.MkdirTemp("", "indexd-samples-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	var people []eval.Person
	samples := 0
	err = library.EachSample(ctx, dataDir, func(speaker contract.SpeakerRef, wav []byte) error {
		i := slices.IndexFunc(people, func(p eval.Person) bool { return p.Name == speaker.Name })
		if i < 0 {
			i, people = len(people), append(people, eval.Person{Name: speaker.Name})
		}
		samples++
		path := filepath.Join(scratch, strconv.Itoa(samples)+".wav")
		people[i].Files = append(people[i].Files, path)
		return os.WriteFile(path, wav, 0o600)
	})
	if err != nil {
		return nil, err
	}
	return enrolPeople(ctx, into, people)
}

// enrolPeople prints a warning for each file or person that it skips, and returns all the names.
func enrolPeople(ctx context.Context, into eval.Enroller, people []eval.Person) ([]string, error) {
	progress := newProgress()
	skipped, err := eval.Enrol(ctx, into, people, progress.show)
	progress.clear()
	for _, reason := range skipped {
		fmt.Fprintln(os.Stderr, printable("warning: left out: "+reason.Error()))
	}
	return eval.Names(people), err
}
