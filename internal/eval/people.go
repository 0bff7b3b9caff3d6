package eval

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"indexd/internal/lists"
	"indexd/internal/parallel"
	"indexd/internal/samplefiles"
	"indexd/pipeline"
	"indexd/pipeline/audio"
)

// Person is someone to enrol, with the files of their samples.
type Person struct {
	Name  string
	Files []string
}

// ReadPeople lists a folder that has one sub-folder per speaker, named after the speaker.
func ReadPeople(dir string) ([]Person, error) {
	clips, err := samplefiles.InTree(dir)
	var people []Person
	for _, name := range slices.Sorted(maps.Keys(clips)) {
		person := Person{Name: name}
		for _, clip := range clips[name] {
			person.Files = append(person.Files, clip.Path)
		}
		people = append(people, person)
	}
	return people, err
}

// Names lists the people's names.
func Names(people []Person) []string {
	return lists.Map(people, func(p Person) string { return p.Name })
}

// Enroller learns a speaker from their samples, in memory.
type Enroller interface {
	Enrol(ctx context.Context, name string, samples ...pipeline.Source) error
}

// Enrol enrols people on every core. As in a real library, those with too little speech are left
// out, and so are files that are not audio: skipped gives the reasons.
func Enrol(ctx context.Context, into Enroller, people []Person, progress Progress) (skipped []error, err error) {
	reasons := make([][]error, len(people))
	count := progress.counter("enrolled", len(people))
	err = parallel.Each(ctx, len(people), 0, func(ctx context.Context, i int) error {
		defer count()
		var samples []pipeline.Source
		for _, path := range people[i].Files {
			sound, err := audio.ReadAll(ctx, path, audio.Options{})
			switch {
			case errors.Is(err, audio.ErrNotAudio):
				reasons[i] = append(reasons[i], err)
			case err != nil:
				return err
			default:
				samples = append(samples, new(audio.Samples(sound)))
			}
		}
		err := into.Enrol(ctx, people[i].Name, samples...)
		if errors.Is(err, pipeline.ErrTooLittleSpeech) {
			reasons[i] = append(reasons[i], fmt.Errorf("%s: %w", people[i].Name, err))
			return nil
		}
		return err
	})
	return slices.Concat(reasons...), err
}
