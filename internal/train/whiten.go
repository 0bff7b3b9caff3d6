package train

import (
	"math"

	"indexd/internal/mfcc"
	"indexd/internal/parallel"
	"indexd/internal/tdnn"
	"indexd/internal/vec"
)

// whiten changes the voice network's last layer so that the sketches of the corpus's speakers have
// a mean of zero and vary about as much in every direction. Otherwise their cosine would mostly
// measure the few things, such as sex, in which voices differ most.
func whiten(network tdnn.Network, c *Corpus, seed uint64) {
	// The weakest directions are mostly noise, so this share of the mean variance is added to each.
	const damping = 0.3
	people := c.bySpeaker()
	sketches := vec.NewMatrix(len(people), network.Outputs())
	parallel.For(len(people), func(i int) {
		take := newSimulator(c, seed, uint64(i)).take(people[i], i%2, i%8 == 1)
		input := vec.NewMatrix(take.Bands.Rows, mfcc.Bands)
		mfcc.Level(input, take.Bands, take.Energy, depth)
		mfcc.Centre(input, centreBlocks)
		copy(sketches.Row(i), centre(network.Run(input)))
	})
	last := &network[len(network)-1]
	vec.AddScaled(last.Bias, -1, centre(sketches))
	rotation, variances := eigen(sketches)
	var mean float32
	for _, variance := range variances {
		mean += variance / float32(len(variances))
	}
	for i, variance := range variances {
		variances[i] = float32(math.Sqrt(float64(mean / (variance + damping*mean))))
	}
	for i := range rotation.Rows {
		vec.Multiply(rotation.Row(i), variances)
	}
	last.Weights = product(last.Weights, rotation)
	last.Bias = product(vec.Matrix{Rows: 1, Cols: len(last.Bias), Stride: len(last.Bias), Data: last.Bias}, rotation).Data
}
