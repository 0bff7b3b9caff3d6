package segment

import (
	"cmp"
	"math"
	"slices"

	"indexd/internal/vec"
	"indexd/speakers"
)

// ChunkBlocks is the length of the segmentation network's input.
const ChunkBlocks = speakers.SegmenterSamples / BlockSamples

// chunkSpeakers is the greatest number of speakers that the network finds in one chunk.
const chunkSpeakers = 3

// shortestInterjection is in blocks. Anything shorter is more often a breath or a laugh than a word.
const shortestInterjection = 3

// shortestExtraSpeaker is the fewest blocks that make a new speaker of someone who never speaks alone.
const shortestExtraSpeaker = 10

// Activity is what the segmentation network has found in a window.
type Activity struct {
	chunks []chunk
	// counts has, for each block, the weight of nobody, one person and two people speaking.
	counts [][3]float32
}

// chunk has the probability that each of its local speakers speaks in each of its blocks.
type chunk struct {
	from   int
	people [][chunkSpeakers]float32
}

// weight is greatest in the middle of a chunk, where the network has the most context.
func weight(block int) float32 { return float32(min(block+5, ChunkBlocks+4-block, 30)) }

// NewActivity makes an empty Activity for a window.
func NewActivity(blocks int) *Activity { return &Activity{counts: make([][3]float32, blocks)} }

// Add takes the network's output for the chunk that starts at a block. It returns the number of
// people who speak there, and whether any two do at once.
func (a *Activity) Add(from int, frames vec.Matrix) (people int, overlap bool) {
	c := chunk{from, make([][chunkSpeakers]float32, min(ChunkBlocks, len(a.counts)-from))}
	frameAt := func(block int) int {
		return min(max((block*BlockSamples-speakers.SegmenterOffset+speakers.SegmenterStep-1)/speakers.SegmenterStep, 0), frames.Rows)
	}
	var talk [chunkSpeakers]int
	overlapped := 0
	for block := range c.people {
		var p [speakers.SegmenterClasses]float32
		first, last := frameAt(block), frameAt(block+1)
		for frame := first; frame < last; frame++ {
			for class, logarithm := range frames.Row(frame) {
				p[class] += float32(math.Exp(float64(logarithm))) / float32(last-first)
			}
		}
		c.people[block] = [chunkSpeakers]float32{p[1] + p[4] + p[5], p[2] + p[4] + p[6], p[3] + p[5] + p[6]}
		vec.AddScaled(a.counts[from+block][:], weight(block), []float32{p[0], p[1] + p[2] + p[3], p[4] + p[5] + p[6]})
		if a.Overlapped(from + block) {
			overlapped++
		}
		for person, probability := range c.people[block] {
			if probability > 0.5 {
				talk[person]++
			}
		}
	}
	a.chunks = append(a.chunks, c)
	for _, blocks := range talk {
		if blocks >= shortestInterjection {
			people++
		}
	}
	return people, overlapped >= shortestInterjection
}

// Probability is that of at least the given number of people speaking in a block. analysed is false if the network
// has not run there.
func (a *Activity) Probability(block, people int) (probability float32, analysed bool) {
	var total float32
	for count, weight := range a.counts[block] {
		if total += weight; count >= people {
			probability += weight
		}
	}
	return probability / (total + 1e-9), total > 0
}

// Overlapped tells whether two people speak in a block.
func (a *Activity) Overlapped(block int) bool {
	// The threshold is low because the network misses overlap far more often than it invents it.
	const enough = 0.3
	probability, _ := a.Probability(block, 2)
	return probability > enough
}

// Locals returns each block's local speaker: the one of its chunk who most probably speaks, or Nobody where the
// network has not run. Each chunk has its own numbers, since the network cannot match speakers between chunks.
func (a *Activity) Locals() []int {
	locals, weights := NobodyIn(len(a.counts)), make([]float32, len(a.counts))
	for i, c := range a.chunks {
		person := 0
		for block, probabilities := range c.people {
			// A pause goes with the person before it.
			if most := slices.Max(probabilities[:]); most > 0.3 || block == 0 {
				person = slices.Index(probabilities[:], most)
			}
			if weight(block) > weights[c.from+block] {
				locals[c.from+block], weights[c.from+block] = i*chunkSpeakers+person, weight(block)
			}
		}
	}
	return locals
}

// LabelOverlaps finds both speakers of each block in which two people talk. It writes the first into labels, which
// must already have the speakers of the other blocks, and returns the second.
func (a *Activity) LabelOverlaps(labels []int, speech []bool) (second []int) {
	if second = NobodyIn(len(labels)); len(a.chunks) == 0 {
		return second
	}
	// The extra label is for someone who never speaks alone.
	extraLabel := slices.Max(labels) + 1
	votes := vec.NewMatrix(len(labels), extraLabel+1)
	for _, c := range a.chunks {
		for person, label := range c.identify(labels, extraLabel) {
			for block, probabilities := range c.people {
				votes.Row(c.from + block)[label] += weight(block) * probabilities[person]
			}
		}
	}
	talk := 0
	for block := range labels {
		if a.Overlapped(block) && votes.Row(block)[extraLabel] >= weight(ChunkBlocks/2)/3 {
			talk++
		}
	}
	if talk < shortestExtraSpeaker {
		votes.Columns(extraLabel, extraLabel+1).Fill([]float32{0})
	}
	for block := range labels {
		if row := votes.Row(block); speech[block] && a.Overlapped(block) {
			labels[block] = slices.Index(row, slices.Max(row))
			if row[labels[block]] = 0; slices.Max(row) > 0 {
				second[block] = slices.Index(row, slices.Max(row))
			}
		}
	}
	for _, run := range Runs(second) {
		if run.To-run.From < shortestInterjection {
			copy(second[run.From:], NobodyIn(run.To-run.From))
		}
	}
	return second
}

// identify gives each local speaker of a chunk a different label. It prefers the label of the blocks in which they
// speak alone, and then the label that is nearest in time.
func (c chunk) identify(labels []int, extraLabel int) (found [chunkSpeakers]int) {
	type match struct {
		person, label int
		score         float32
	}
	scores := vec.NewMatrix(chunkSpeakers, extraLabel+1)
	for person := range chunkSpeakers {
		var talk, middle float32 = 1e-3, 0
		for block, probabilities := range c.people {
			talk, middle = talk+probabilities[person], middle+probabilities[person]*float32(c.from+block)
			if label := labels[c.from+block]; label != Nobody {
				scores.Row(person)[label] += probabilities[person]
			}
		}
		for block, label := range labels {
			if distance := float32(block) - middle/talk; label != Nobody {
				scores.Row(person)[label] += min(talk, 10) / (1e4 + 4*distance*distance)
			}
		}
	}
	var matches []match
	for person := range chunkSpeakers {
		found[person] = extraLabel
		for label := range extraLabel {
			matches = append(matches, match{person, label, scores.Row(person)[label]})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	for _, m := range matches {
		if found[m.person] == extraLabel && !slices.Contains(found[:], m.label) {
			found[m.person] = m.label
		}
	}
	return found
}
