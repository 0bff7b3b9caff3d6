package annealing

import (
	"math"
	"math/rand/v2"
	"slices"
)

// configuration is a label for each block. It keeps statistics so that a mutation's cost depends only on the blocks
// that it changes, and so that the mutation can be undone.
type configuration struct {
	labels  []int
	classes []class
	changes int

	before  []statistics // of all blocks before each block
	options Options

	keptChanges int
	edits       []edit
}

// class is the frames of one label, now and as they were last kept.
type class struct {
	now, kept statistics
	keptNats  float64
	nats      float64
	edited    bool
}

// edit remembers the label that some blocks had.
type edit struct{ start, end, label int }

func randomConfiguration(before []statistics, speakers int, options Options, random *rand.Rand) *configuration {
	c := &configuration{labels: make([]int, len(before)-1), classes: make([]class, speakers), before: before, options: options}
	dimensions := len(before[0].features)
	for i := range c.classes {
		c.classes[i] = class{now: newStatistics(dimensions), kept: newStatistics(dimensions)}
	}
	c.classes[0].now.set(before[len(c.labels)])
	c.classes[0].edited = true
	for block := range c.labels {
		c.relabel(block, block+1, random.IntN(speakers))
	}
	c.cost()
	c.keep()
	return c
}

// cost is N·h(x|C), in nats. As h(x) is fixed, lowering it raises the mutual information of equation 7. Two terms are
// added. Without the cost of coding the changes, the labels follow speech sounds. Without a share of N·H(C),
// splitting a talkative speaker gains more than finding a quiet one. Call it before keep.
func (c *configuration) cost() float64 {
	total := 0.0
	if changes := float64(c.changes); changes > 0 {
		total = c.options.ChangeWeight * changes * (1 + math.Log(float64(len(c.labels))/changes))
	}
	for i := range c.classes {
		class := &c.classes[i]
		if class.edited {
			class.nats = 0
			if frames := class.now.frames; frames > 0 {
				share := frames / c.before[len(c.labels)].frames
				class.nats = frames * (class.now.entropy() - c.options.BalanceWeight*math.Log(share))
			}
		}
		total += class.nats
	}
	return total
}

// relabel gives one label to the blocks from start up to end.
func (c *configuration) relabel(start, end, label int) {
	c.changes -= c.changesAround(start, end)
	for from, to := start, start; from < end; from = to {
		old := c.labels[from]
		for ; to < end && c.labels[to] == old; to++ {
			c.labels[to] = label
		}
		if old != label {
			c.edits = append(c.edits, edit{from, to, old})
			c.classes[old].now.addDifference(c.before[from], c.before[to])
			c.classes[label].now.addDifference(c.before[to], c.before[from])
			c.classes[old].edited, c.classes[label].edited = true, true
		}
	}
	c.changes += c.changesAround(start, end)
}

func (c *configuration) changesAround(start, end int) int {
	changes := 0
	for block := max(start, 1); block <= min(end, len(c.labels)-1); block++ {
		if c.labels[block] != c.labels[block-1] {
			changes++
		}
	}
	return changes
}

func (c *configuration) keep() {
	for i := range c.classes {
		if class := &c.classes[i]; class.edited {
			class.kept.set(class.now)
			class.keptNats, class.edited = class.nats, false
		}
	}
	c.keptChanges, c.edits = c.changes, c.edits[:0]
}

// undo goes back to what was last kept.
func (c *configuration) undo() {
	for _, e := range slices.Backward(c.edits) {
		for block := e.start; block < e.end; block++ {
			c.labels[block] = e.label
		}
	}
	for i := range c.classes {
		if class := &c.classes[i]; class.edited {
			class.now.set(class.kept)
			class.nats, class.edited = class.keptNats, false
		}
	}
	c.changes, c.edits = c.keptChanges, c.edits[:0]
}
