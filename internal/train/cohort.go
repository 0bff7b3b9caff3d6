package train

import (
	"cmp"
	"context"
	"slices"

	"indexd/internal/parallel"
	"indexd/internal/vec"
	"indexd/speakers"
)

const cohortSize = 512

// cohortSpeakers are those with the longest clips.
func (c *Corpus) cohortSpeakers() [][]Clip {
	people := c.bySpeaker()
	slices.SortStableFunc(people, func(a, b []Clip) int { return cmp.Compare(len(b[0].Samples), len(a[0].Samples)) })
	return people[:min(cohortSize, len(people))]
}

// cohortPrints makes the cohort's voiceprints. Every second speaker is put in simulated conditions.
func cohortPrints(c *Corpus, model *speakers.Model, seed uint64) []speakers.Voiceprint {
	people := c.cohortSpeakers()
	prints := make([]speakers.Voiceprint, len(people))
	parallel.For(len(people), func(i int) {
		prints[i] = printOf(model, newSimulator(c, seed, uint64(i)).take(people[i], i%2, false))
	})
	return prints
}

func printOf(model *speakers.Model, take speakers.Stretch) speakers.Voiceprint {
	_, take.Sketches = model.Describe(take.Bands, take.Energy, new(vec.Matrix))
	evidence := model.NewEvidence()
	model.AddSpeech(evidence, []speakers.Stretch{take}, false)
	return model.Print(evidence)
}

// cohortEmbeddings embeds each cohort speaker from a few probes, as the pipeline does. The neural view serves both
// bands, so some speakers are put through a simulated telephone.
func cohortEmbeddings(ctx context.Context, c *Corpus, network speakers.Embedder, seed uint64) ([][]float32, error) {
	const probes = 5
	people := c.cohortSpeakers()
	sums := make([][]float32, len(people))
	return sums, parallel.Each(ctx, len(people), 0, func(_ context.Context, i int) (err error) {
		x := newSimulator(c, seed, uint64(i)).takeSound(people[i], i%2, i%4 == 1)
		x = x[:max(min(len(x), probeSamples), min(probes, len(x)/probeSamples)*probeSamples)]
		sums[i], err = embedProbes(network, x)
		return err
	})
}
