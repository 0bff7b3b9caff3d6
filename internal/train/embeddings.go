package train

import (
	"context"
	"math"
	"slices"

	"indexd/internal/parallel"
	"indexd/internal/vec"
	"indexd/pipeline/segment"
	"indexd/speakers"
)

const probeSamples = segment.ProbeBlocks * segment.BlockSamples

// addNeuralTier gives a model the parts that it needs to work with the speaker network.
func addNeuralTier(ctx context.Context, parts *speakers.Parts, c *Corpus, network speakers.Embedder, seed uint64) error {
	takes, err := embedTakes(ctx, c, network, seed)
	if err != nil {
		return err
	}
	parts.WearDirections = wearDirections(takes)
	if parts.Embeddings, err = cohortEmbeddings(ctx, c, network, seed); err != nil {
		return err
	}
	for _, embedding := range parts.Embeddings {
		parts.RemoveWear(embedding)
	}
	return nil
}

// embedTakes embeds the same speech of each speaker three times: as it is, worn, and through a telephone. It gives a
// matrix for each speaker, with those three rows. Speakers with too little speech are left out.
func embedTakes(ctx context.Context, c *Corpus, network speakers.Embedder, seed uint64) ([]vec.Matrix, error) {
	const length = 2 * probeSamples
	people := slices.DeleteFunc(c.bySpeaker(), func(clips []Clip) bool { return len(clips[0].Samples) < length })
	takes := make([]vec.Matrix, len(people))
	return takes, parallel.Each(ctx, len(people), 0, func(_ context.Context, i int) error {
		s, clean := newSimulator(c, seed, uint64(i)), people[i][0].Samples[:length]
		worn := s.degrade(slices.Clone(clean), conditions{musicBed: s.chance(0.25)})
		for _, x := range [][]float32{clean, worn, s.degrade(slices.Clone(clean), conditions{narrow: true})} {
			embedding, err := embedProbes(network, x)
			if err != nil {
				return err
			}
			vec.Normalize(embedding)
			takes[i].Append(embedding)
		}
		return nil
	})
}

// embedProbes sums the embeddings of a sound's probes, as the pipeline does.
func embedProbes(network speakers.Embedder, x []float32) (sum []float32, err error) {
	for probe := range slices.Chunk(x, probeSamples) {
		embedding, err := network.Embed(probe)
		if err != nil {
			return nil, err
		}
		if sum != nil {
			vec.AddScaled(embedding, 1, sum)
		}
		sum = embedding
	}
	return sum, nil
}

// wearDirections finds where one speaker's takes differ most, compared with how much the clean takes of all speakers
// do. These are the generalised eigenvectors of the two covariances. The first row of each matrix is the clean take.
func wearDirections(takes []vec.Matrix) (directions []speakers.WearDirection) {
	// The network hardly uses some directions, so damping times the mean variance is added to each.
	const count, damping = 16, 0.3
	if len(takes) < LeastSpeakers {
		return nil
	}
	var clean, changes vec.Matrix
	for _, rows := range takes {
		clean.Append(rows.Row(0))
		centre(rows)
		for i := range rows.Rows {
			changes.Append(rows.Row(i))
		}
	}
	whitening, variances := eigen(clean)
	colouring := vec.NewMatrix(clean.Cols, clean.Cols)
	for j, variance := range variances {
		// The takes are unit vectors, so the mean variance is one over their size.
		deviation := float32(math.Sqrt(float64(variance)/float64(clean.Rows) + damping/float64(clean.Cols)))
		for i := range clean.Cols {
			colouring.Row(i)[j] = whitening.Row(i)[j] * deviation
			whitening.Row(i)[j] /= deviation
		}
	}
	rotation, _ := eigen(product(changes, whitening))
	measures, moves := product(whitening, rotation).Transposed(), product(colouring, rotation).Transposed()
	for i := range count {
		directions = append(directions, speakers.WearDirection{Measure: measures.Row(i), Change: moves.Row(i)})
	}
	return directions
}
