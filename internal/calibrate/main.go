// Command calibrate fits the table in speakers/compare.go to a set of recordings, and says how
// well such a fit names speakers whom it has not seen.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"

	"indexd/internal/eval"
	"indexd/internal/network"
	"indexd/pipeline"
	"indexd/pipeline/audio"
	"indexd/speakers"
)

func main() {
	modelFile := flag.String("model", "", "a model `file`, instead of the built-in one")
	networkDir := flag.String("network", "", "the speaker network's `folder`, to fit the neural tier")
	flag.Parse()
	if flag.NArg() != 2 {
		log.Fatal("usage: calibrate [-model FILE] [-network DIR] REFERENCE_DIR ENROL_DIR")
	}
	model, err := loadModel(*modelFile, *networkDir)
	if err != nil {
		log.Fatal(err)
	}
	voices, err := gather(context.Background(), model, flag.Arg(0), flag.Arg(1))
	if err != nil {
		log.Fatal(err)
	}
	report(pairUp(model, voices), voices)
}

func loadModel(file, networkDir string) (*speakers.Model, error) {
	model := speakers.Default()
	if file != "" {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		if model, err = speakers.Load(data); err != nil {
			return nil, err
		}
	}
	if networkDir == "" {
		return model, nil
	}
	networks, err := network.Open(networkDir)
	if err != nil {
		return nil, err
	}
	return model.WithNetworks(networks.Networks)
}

// voice is a voice of a recording or, with no recording, an enrolled sample.
type voice struct {
	person, recording string
	print             speakers.Voiceprint
}

func gather(ctx context.Context, model *speakers.Model, referenceDir, enrolDir string) ([]voice, error) {
	references, err := eval.ReadSet(referenceDir)
	if err != nil {
		return nil, err
	}
	people, err := eval.ReadPeople(enrolDir)
	if err != nil {
		return nil, err
	}
	var voices []voice
	for _, person := range people {
		found, err := analyze(ctx, model, person.Files[0])
		if err != nil {
			return nil, err
		}
		if len(found) > 0 {
			longest := slices.MaxFunc(found, func(a, b pipeline.Voice) int { return cmp.Compare(a.Seconds(), b.Seconds()) })
			voices = append(voices, voice{person: person.Name, print: longest.Print})
		}
	}
	for _, reference := range references {
		found, err := analyze(ctx, model, reference.Audio)
		if err != nil {
			return nil, err
		}
		for _, v := range found {
			voices = append(voices, voice{mainSpeaker(reference, v), reference.Name, v.Print})
		}
	}
	return voices, nil
}

func analyze(ctx context.Context, model *speakers.Model, path string) ([]pipeline.Voice, error) {
	stream, err := audio.Open(ctx, path, audio.Options{})
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	analysis, err := pipeline.Analyze(ctx, model, stream, pipeline.Settings{})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return analysis.Voices, nil
}

func mainSpeaker(reference *eval.Reference, v pipeline.Voice) (main string) {
	shared := map[string]float64{}
	for _, truth := range reference.Turns {
		for _, turn := range v.Turns {
			shared[truth.Speaker] += max(0, min(turn.End, truth.End)-max(turn.Start, truth.Start))
		}
		if shared[truth.Speaker] > shared[main] {
			main = truth.Speaker
		}
	}
	return main
}
