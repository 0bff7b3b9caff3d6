package segment

import (
	"indexd/internal/gmm"
	"indexd/internal/vec"
)

const (
	// pieceFrames is the first size of a cluster, and the shortest turn of the hidden Markov model.
	pieceFrames    = 30
	paperGaussians = 32
	paperRounds    = 4
	// neighbourBonus, in nats, lowers the distance of two clusters for each place where they touch. Without it,
	// clusters collect similar speech sounds from all speakers.
	neighbourBonus = 20
)

func pieceCount(frames vec.Matrix) int { return (frames.Rows + pieceFrames - 1) / pieceFrames }

func piece(frames vec.Matrix, i int) vec.Matrix {
	return frames.Slice(i*pieceFrames, min((i+1)*pieceFrames, frames.Rows))
}

// frameLabels gives each frame the label of its piece.
func frameLabels(frames vec.Matrix, pieceLabels []int) []int {
	labels := make([]int, frames.Rows)
	for i := range labels {
		labels[i] = pieceLabels[i/pieceFrames]
	}
	return labels
}

func clusterFrames(frames vec.Matrix, speakers int) []int {
	return frameLabels(frames, clusterPieces(frames, speakers))
}

// tiedCluster shares its Gaussians with all others, so its model is how often it uses each.
type tiedCluster struct {
	counts  []float32
	nats    float64
	touches []float32
}

// clusterPieces is the annealing paper's section 4.3.2.
func clusterPieces(frames vec.Matrix, speakers int) []int {
	shared := gmm.Train(frames, paperGaussians, paperRounds)
	pooled, logs := make([]float32, paperGaussians), make([]float32, paperGaussians+1)
	// nats is −Σ n·log(n/N): what it costs to name each frame's Gaussian at the best weights.
	nats := func(counts []float32) float64 {
		total := float32(0)
		for k, n := range counts {
			logs[k], total = n, total+n
		}
		logs[paperGaussians] = total
		vec.Log(logs, 1e-9)
		return float64(total*logs[paperGaussians] - vec.Dot(counts, logs))
	}
	clusters := make([]tiedCluster, pieceCount(frames))
	for i := range clusters {
		stats := shared.NewStats()
		shared.Accumulate(stats, piece(frames, i))
		clusters[i] = tiedCluster{stats.Counts, nats(stats.Counts), make([]float32, len(clusters))}
		if i > 0 {
			clusters[i].touches[i-1], clusters[i-1].touches[i] = 1, 1
		}
	}
	distance := func(i, j int) float64 {
		a, b := &clusters[i], &clusters[j]
		copy(pooled, a.counts)
		vec.AddScaled(pooled, 1, b.counts)
		return nats(pooled) - a.nats - b.nats - neighbourBonus*float64(a.touches[j])
	}
	return agglomerate(len(clusters), speakers, distance, func(into, from int) {
		a, b := &clusters[into], &clusters[from]
		vec.AddScaled(a.counts, 1, b.counts)
		vec.AddScaled(a.touches, 1, b.touches)
		a.nats = nats(a.counts)
		for other, touches := range a.touches {
			clusters[other].touches[into] = touches
		}
	})
}
