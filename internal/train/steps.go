package train

import (
	"math"
)

// shards is the number of parts in which a network's batch is made and summed. It is fixed, so
// that the result does not depend on the number of cores.
const shards = 4

// schedule is the share of the full learning rate at a step: it rises quickly, and falls to zero.
func schedule(step, steps int) float32 {
	done := float64(step+1) / float64(steps+1)
	return float32(math.Min(1, math.Min(done/0.03, (1-done)/0.7)))
}
