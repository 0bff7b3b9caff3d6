// Package annealing labels frames by speaker so that the labels have the greatest mutual
// information with the features, after Leiva-Murillo, Salcedo-Sanz, Gallardo-Antolín and
// Artés-Rodríguez (2008). docs/methods.md explains each departure from the paper.
package annealing

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"

	"indexd/internal/vec"
)

// Options are the settings of the objective and of the search. Names in brackets are the paper's.
type Options struct {
	// ChangeWeight and BalanceWeight scale two terms that the paper's objective lacks: see cost.
	ChangeWeight, BalanceWeight float64

	// A mutation relabels Runs (Sf, or Nf) runs of Shortest to Longest (Kf) blocks.
	Runs, Shortest, Longest int
	// Flip makes the new label differ from that of the run's first block. Otherwise it is any label.
	Flip bool
	// At each temperature, Trials (ξ) mutations are tried, and TrialsPerBlock more for each block.
	Trials         int
	TrialsPerBlock float64
	// Metropolis accepts larger losses less often. The paper ignores the size of a loss.
	Metropolis bool
	// Starts is the number of independent searches, of which the best is kept.
	Starts int
}

// ConsecutiveBits is the corrected algorithm with Consecutive Bits Mutation.
func ConsecutiveBits() Options {
	return Options{
		ChangeWeight: 14, BalanceWeight: 0.15,
		Runs: 1, Shortest: 1, Longest: 15, Flip: true,
		TrialsPerBlock: 0.25, Metropolis: true, Starts: 6,
	}
}

// RandomFlip is the corrected algorithm with Random Flip Mutation.
func RandomFlip() Options {
	options := ConsecutiveBits()
	options.Longest = 1
	return options
}

const (
	// compaction (CF) is the number of frames that share one label: a block.
	compaction = 30
	stages     = 300 // numIt
	// firstTemperature (T0), in nats, is where Metropolis accepts nearly every mutation.
	firstTemperature = 1500

	// Without Metropolis, these give the chance of accepting a loss.
	firstAcceptance = 0.8
	leastAcceptance = 0.005
	finalStages     = 50
)

// Label gives each frame one of the labels 0 to speakers-1. The same input gives the same labels.
func Label(frames vec.Matrix, speakers int, options Options) []int {
	labels := make([]int, frames.Rows)
	if frames.Rows == 0 || speakers < 2 {
		return labels
	}
	before := runningStatistics(frames)
	random := rand.New(rand.NewPCG(1, 1))
	var best *configuration
	for range options.Starts {
		found := randomConfiguration(before, speakers, options, random)
		anneal(found, options, random)
		if best == nil || found.cost() < best.cost() {
			best = found
		}
	}
	for t := range labels {
		labels[t] = best.labels[t/compaction]
	}
	return labels
}

// runningStatistics are, for each block and for the end, the statistics of all blocks before it.
func runningStatistics(frames vec.Matrix) []statistics {
	dimensions := frames.Cols
	means, deviations := make([]float64, dimensions), make([]float64, dimensions)
	column := make([]float64, frames.Rows)
	for i := range dimensions {
		for t := range column {
			column[t] = float64(frames.Row(t)[i])
		}
		means[i], deviations[i] = stat.PopMeanStdDev(column, nil)
	}
	before := []statistics{newStatistics(dimensions)}
	standardised := make([]float64, dimensions)
	for first := 0; first < frames.Rows; first += compaction {
		total := newStatistics(dimensions)
		total.set(before[len(before)-1])
		for t := first; t < min(first+compaction, frames.Rows); t++ {
			for i, x := range frames.Row(t) {
				standardised[i] = (float64(x) - means[i]) / max(deviations[i], 1e-6)
			}
			total.observe(standardised)
		}
		before = append(before, total)
	}
	return before
}

// anneal is the loop of the paper's section 3.4.
func anneal(c *configuration, options Options, random *rand.Rand) {
	trials := options.Trials + int(math.Ceil(options.TrialsPerBlock*float64(len(c.labels))))
	cost := c.cost()
	for stage := range stages {
		temperature := firstTemperature / float64(1+stage) // equation 10
		for range trials {
			mutate(c, options, random)
			loss := c.cost() - cost
			acceptance := math.Exp(-loss / temperature)
			if !options.Metropolis {
				acceptance = math.Pow(firstAcceptance, float64(1+stage))
				if stage < stages-finalStages {
					acceptance = max(acceptance, leastAcceptance)
				}
			}
			if loss <= 0 || random.Float64() < acceptance {
				cost += loss
				c.keep()
			} else {
				c.undo()
			}
		}
	}
}

func mutate(c *configuration, options Options, random *rand.Rand) {
	speakers := len(c.classes)
	for range options.Runs {
		length := options.Shortest + random.IntN(options.Longest-options.Shortest+1)
		// A run may hang over either end, or the blocks there would seldom be reached.
		start := random.IntN(len(c.labels)+length-1) - (length - 1)
		start, end := max(start, 0), min(start+length, len(c.labels))
		label := random.IntN(speakers)
		if options.Flip {
			label = (c.labels[start] + 1 + random.IntN(speakers-1)) % speakers
		}
		c.relabel(start, end, label)
	}
}
