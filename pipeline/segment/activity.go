package segment

import (
	"cmp"
	"math"
	"slices"

	"indexd/internal/vec"
	"indexd/speakers"
)

// ChunkBlocks is the length that the segmentation network hears at once.
const ChunkBlocks = speakers.SegmenterSamples / BlockSamples

// chunkPeople is the most people that it finds in a chunk.
const chunkPeople = 3

// shortestInterjection is in blocks. Anything shorter is more often a breath or a laugh than a word.
const shortestInterjection = 3

// shortestStranger is the least talk of someone who is never heard alone.
const shortestStranger = 10

// Activity is what the segmentation network has found in a window.
type Activity struct {
	chunks []chunk
	// counts has, for each block, the weight of nobody, one person and two people speaking.
	counts [][3]float32
}

// chunk has the probability that each of its people speaks in each of its blocks.
type chunk struct {
	from   int
	people [][chunkPeople]float32
}

// weight is greatest in the middle of a chunk, where the network has heard most on either side.
func weight(block int) float32 { return float32(min(block+5, ChunkBlocks+4-block, 30)) }

// NewActivity is that of a window of so many blocks, of which the network has heard none.
func NewActivity(blocks int) *Activity { return &Activity{counts: make([][3]float32, blocks)} }

// Add takes the network's output for the chunk that starts at a block. It returns the number of
// people who speak there, and whether any two do at once.
func (a *Activity) Add(from int, frames vec.Matrix) (people int, overlap bool) {
	c := chunk{from, make([][chunkPeople]float32, min(ChunkBlocks, len(a.counts)-from))}
	frameAt := func(block int) int {
		return min(max((block*BlockSamples-speakers.SegmenterOffset+speakers.SegmenterStep-1)/speakers.SegmenterStep, 0), frames.Rows)
	}
	var talk [chunkPeople]int
	overlapped := 0
	for block := range c.people {
		var p [speakers.SegmenterClasses]float32
		first, last := frameAt(block), frameAt(block+1)
		for frame := first; frame < last; frame++ {
			for class, logarithm := range frames.Row(frame) {
				p[class] += float32(math.Exp(float64(logarithm))) / float32(last-first)
			}
		}
		c.people[block] = [chunkPeople]float32{p[1] + p[4] + p[5], p[2] + p[4] + p[6], p[3] + p[5] + p[6]}
		vec.AddScaled(a.counts[from+block][:], weight(block), []float32{p[0], p[1] + p[2] + p[3], p[4] + p[5] + p[6]})
		if a.Overlapped(from + block) {
			overlapped++
		}
		for person, chance := range c.people[block] {
			if chance > 0.5 {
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

// Chance gives the probability that at least so many people speak in a block, if the network heard it.
func (a *Activity) Chance(block, people int) (chance float32, heard bool) {
	var total float32
	for count, weight := range a.counts[block] {
		if total += weight; count >= people {
			chance += weight
		}
	}
	return chance / (total + 1e-9), total > 0
}

// Overlapped tells whether two people speak in a block.
func (a *Activity) Overlapped(block int) bool {
	// The network misses far more overlap than it makes up.
	const enough = 0.3
	chance, _ := a.Chance(block, 2)
	return chance > enough
}

// Locals gives each block the person whom the network hears most there, or Nobody if it did not
// hear the block. People are numbered apart in each chunk, since it cannot tell who returns.
func (a *Activity) Locals() []int {
	locals, weights := NobodyIn(len(a.counts)), make([]float32, len(a.counts))
	for i, c := range a.chunks {
		person := 0
		for block, chances := range c.people {
			// A pause goes with the person before it.
			if most := slices.Max(chances[:]); most > 0.3 || block == 0 {
				person = slices.Index(chances[:], most)
			}
			if weight(block) > weights[c.from+block] {
				locals[c.from+block], weights[c.from+block] = i*chunkPeople+person, weight(block)
			}
		}
	}
	return locals
}

// Pair gives two speakers to each block of speech in which two people talk. labels has the speakers
// of the other blocks and gets the first of the two, and the result has the second.
func (a *Activity) Pair(labels []int, speech []bool) (second []int) {
	if second = NobodyIn(len(labels)); len(a.chunks) == 0 {
		return second
	}
	// One more than the labels have is for someone who is never heard alone.
	stranger := slices.Max(labels) + 1
	votes := vec.NewMatrix(len(labels), stranger+1)
	for _, c := range a.chunks {
		for person, label := range c.identify(labels, stranger) {
			for block, chances := range c.people {
				votes.Row(c.from + block)[label] += weight(block) * chances[person]
			}
		}
	}
	talk := 0
	for block := range labels {
		if a.Overlapped(block) && votes.Row(block)[stranger] >= weight(ChunkBlocks/2)/3 {
			talk++
		}
	}
	if talk < shortestStranger {
		votes.Columns(stranger, stranger+1).Fill([]float32{0})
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

// identify gives each of a chunk's people another label: that of the blocks in which they speak
// alone or, with none, that of the speaker who is heard nearest in time.
func (c chunk) identify(labels []int, stranger int) (found [chunkPeople]int) {
	type match struct {
		person, label int
		score         float32
	}
	scores := vec.NewMatrix(chunkPeople, stranger+1)
	for person := range chunkPeople {
		var talk, middle float32 = 1e-3, 0
		for block, chances := range c.people {
			talk, middle = talk+chances[person], middle+chances[person]*float32(c.from+block)
			if label := labels[c.from+block]; label != Nobody {
				scores.Row(person)[label] += chances[person]
			}
		}
		for block, label := range labels {
			if distance := float32(block) - middle/talk; label != Nobody {
				scores.Row(person)[label] += min(talk, 10) / (1e4 + 4*distance*distance)
			}
		}
	}
	var matches []match
	for person := range chunkPeople {
		found[person] = stranger
		for label := range stranger {
			matches = append(matches, match{person, label, scores.Row(person)[label]})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	for _, m := range matches {
		if found[m.person] == stranger && !slices.Contains(found[:], m.label) {
			found[m.person] = m.label
		}
	}
	return found
}
