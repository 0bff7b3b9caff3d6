package segment

import (
	"slices"

	"indexd/internal/vec"
)

const (
	// Two speakers are merged if their distance is under leastAllowed, or under allowedSeconds·(1/a + 1/b), where a
	// and b are their seconds of speech. The unit is the mean square of one second's shifts.
	leastAllowed, allowedSeconds = 0.09, 0.9
	// A cosine of the sketches above neutralSimilarity lowers the distance, and one below raises it.
	neutralSimilarity, similarityWeight = 0.9, 0.25
)

// weightedMean estimates the mean of noisy vectors. Its squared length leaves out each vector's product with itself,
// because that product holds the vector's noise.
type weightedMean struct {
	sum                           []float32
	weight, squaredWeights, noise float32
}

func (p *weightedMean) add(vector []float32, weight float32) {
	if p.sum == nil {
		p.sum = make([]float32, len(vector))
	}
	p.join(weightedMean{weight: weight, squaredWeights: weight * weight, noise: weight * weight * vec.Dot(vector, vector)})
	vec.AddScaled(p.sum, weight, vector)
}

func (p *weightedMean) join(other weightedMean) {
	vec.AddScaled(p.sum, 1, other.sum)
	p.weight, p.squaredWeights, p.noise = p.weight+other.weight, p.squaredWeights+other.squaredWeights, p.noise+other.noise
}

// product is the inner product of two means.
func (p *weightedMean) product(other *weightedMean) float32 {
	return vec.Dot(p.sum, other.sum) / (p.weight * other.weight)
}

// square is the squared length of the mean without noise, or 0 for a single vector.
func (p *weightedMean) square() float32 {
	return max(0, vec.Dot(p.sum, p.sum)-p.noise) / (p.weight*p.weight - p.squaredWeights + 0.01*p.squaredWeights)
}

// merge joins speakers who differ no more than the turns of one person do, and reports whether it joined any. It
// allows a greater distance for speakers with little speech.
func (c *cells) merge(labels []int, fewest int) bool {
	type speaker struct {
		shifts, sketches weightedMean
		seconds          float32
	}
	speakers := make([]speaker, slices.Max(labels)+1)
	var power, weights float32
	row := make([]float32, c.stats.Cols)
	for _, piece := range c.pieces(labels, secondBlocks) {
		s, weight := &speakers[piece.Label], float32(0.01)
		for _, count := range c.counts(fillSum(row, c.stats, piece)) {
			weight += count
		}
		c.adapt(row, 2)
		s.shifts.add(c.shifts(row), weight)
		vec.Scale(c.sketch(row), 1/float32(c.blocks(piece)))
		s.sketches.add(c.sketch(row), weight)
		s.seconds += float32(c.blocks(piece)) / secondBlocks
		power, weights = power+weight*vec.Dot(c.shifts(row), c.shifts(row)), weights+weight
	}
	power = power/weights + 1e-9
	distance := func(i, j int) float32 {
		a, b := &speakers[i], &speakers[j]
		similarity := a.sketches.product(&b.sketches) / sqrt(a.sketches.square()*b.sketches.square()+1e-6)
		return (a.shifts.square()+b.shifts.square()-2*a.shifts.product(&b.shifts))/power + similarityWeight*(neutralSimilarity-min(1, similarity))
	}
	left := len(speakers)
	// At most a third are merged at once, so that decoding can improve the others first.
	fewest = max(fewest, left-max(1, left/3))
	owners := mergeNearest(len(speakers), fewest, 0, func(a, b int) float64 {
		allowed := max(leastAllowed, allowedSeconds*(1/speakers[a].seconds+1/speakers[b].seconds))
		return float64(distance(a, b)/allowed - 1)
	}, func(into, from int) {
		speakers[into].shifts.join(speakers[from].shifts)
		speakers[into].sketches.join(speakers[from].sketches)
		speakers[into].seconds += speakers[from].seconds
		left--
	})
	for cell, label := range labels {
		labels[cell] = owners[label]
	}
	renumbered(labels)
	return left < len(speakers)
}
