package subtitles

import (
	"math"
	"slices"

	"indexd/internal/transcript"
)

// A turn often starts with a cue. So the delay of the subtitles is found by Viterbi decoding, with a step for each turn
// and a state for each delay. Scores are log likelihood ratios against cues that have nothing to do with the turns.
const (
	// The delays are tick milliseconds apart, and go to reach ticks each way.
	tick, reach = 100, 600
	delays      = 2*reach + 1
	// unrelated is one more state, for where the turns tell nothing.
	unrelated = delays

	// withCue is the share of turns that start with a cue, and jitter how far apart those starts are, in ticks.
	withCue, jitter = 0.5, 2.0
	// A match counts as if cues were at most this many ticks apart, so that a few cues prove nothing.
	sparsest = 100
	// The odds are 100 to 1 against any delay, and 1,000 to 1 against an edit at any one turn.
	startCost, editCost = 4.6, 6.9
	// From one turn to the next, the delay may drift by up to maxDrift ticks.
	maxDrift, driftCost, tickCost = 5, 3.0, 0.4
	// stayCost makes the chances of staying and of drifting add up to 1.
	stayCost = 0.16
	// A delay of up to onTime milliseconds is the usual difference between a person's timing and ours.
	onTime = 300
	// lookAhead is how many later turns are decoded before a turn's delay is fixed. It bounds the memory.
	lookAhead = 500
)

// speeds are for subtitles that were made for the same film at 25 frames a second instead of 23.976, or the reverse.
var speeds = []float64{25 / 23.976, 23.976 / 25}

// shifted returns the cues, in order of start, at the times that fit the turns. Without evidence, they keep their times.
func shifted(cues []Cue, turns []transcript.Turn) []Cue {
	cues = slices.Clone(cues)
	slices.SortStableFunc(cues, byStart)
	late, score := findDelays(cues, turns)
	best := cues
	for _, speed := range speeds {
		scaled := slices.Clone(cues)
		for i, cue := range cues {
			scaled[i].Start, scaled[i].End = int64(float64(cue.Start)*speed), int64(float64(cue.End)*speed)
		}
		if l, s := findDelays(scaled, turns); s-editCost > score {
			best, late, score = scaled, l, s-editCost
		}
	}
	// In a long recording, some short run of turns matches by chance.
	if score <= float64(len(turns))/50 {
		return cues
	}
	// Each cue has the delay of the nearest turn.
	at := 0
	for i, cue := range best {
		for at+1 < len(turns) && 2*cue.Start >= turns[at].Start+late[at]+turns[at+1].Start+late[at+1] {
			at++
		}
		if late[at] > onTime || late[at] < -onTime {
			best[i].Start, best[i].End = cue.Start-late[at], cue.End-late[at]
		}
	}
	slices.SortStableFunc(best, byStart)
	return best
}

// findDelays returns how many milliseconds late the cues are at each turn, and the score of that.
func findDelays(cues []Cue, turns []transcript.Turn) (late []int64, score float64) {
	var scores, entry [delays + 1]float64
	for state := range delays {
		// Short delays are the likelier ones. The chances add up to 1.
		entry[state] = math.Log(13 * (math.Abs(float64(state-reach)) + 1))
		scores[state] = -startCost - entry[state]
	}
	path := make([]int, len(turns))
	// from holds each state's best predecessor, for the latest turns.
	from := make([][delays + 1]int16, min(len(turns), 2*lookAhead))
	for i, turn := range turns {
		if i > 0 {
			scores = advance(&scores, &entry, &from[i%len(from)])
		}
		for len(cues) > 0 && cues[0].Start < turn.Start-reach*tick {
			cues = cues[1:]
		}
		addEvidence(&scores, cues, turn.Start)
		if (i+1)%lookAhead == 0 || i == len(turns)-1 {
			state := bestState(&scores)
			for j := i; j >= max(0, i+1-len(from)); j-- {
				path[j], state = state, int(from[j%len(from)][state])
			}
		}
	}
	// Where the turns tell nothing, the last known delay holds, or at the start the first.
	known := reach
	if first := slices.IndexFunc(path, func(state int) bool { return state != unrelated }); first >= 0 {
		known = path[first]
	}
	for _, state := range path {
		if state != unrelated {
			known = state
		}
		late = append(late, int64(known-reach)*tick)
	}
	return late, scores[bestState(&scores)]
}

func bestState(scores *[delays + 1]float64) int {
	best := unrelated
	for state, score := range scores {
		if score > scores[best] {
			best = state
		}
	}
	return best
}

// advance moves on to the next turn, and notes in from where each state is best reached from.
func advance(scores, entry *[delays + 1]float64, from *[delays + 1]int16) (next [delays + 1]float64) {
	best := bestState(scores)
	for state := range next {
		next[state], from[state] = scores[best]-editCost-entry[state], int16(best)
	}
	reachFrom := func(state, target int, cost float64) {
		if score := scores[state] - cost; score > next[target] {
			next[target], from[target] = score, int16(state)
		}
	}
	reachFrom(unrelated, unrelated, 0)
	for state := range delays {
		reachFrom(state, state, stayCost)
		// From a state that is far behind, an edit is better than any drift.
		if scores[state]-driftCost < scores[best]-editCost-entry[0] {
			continue
		}
		for target := max(0, state-maxDrift); target <= min(delays-1, state+maxDrift); target++ {
			reachFrom(state, target, stayCost+driftCost+tickCost*math.Abs(float64(target-state)))
		}
	}
	return next
}

// addEvidence scores each delay by how near it brings the start of a cue to that of a turn.
func addEvidence(scores *[delays + 1]float64, cues []Cue, turnStart int64) {
	var density [delays]float64
	total := 0.0
	for _, cue := range cues {
		centre := float64(cue.Start-turnStart)/tick + reach
		if centre >= delays {
			break
		}
		for state := max(0, int(centre-3*jitter)); state <= min(delays-1, int(centre+3*jitter)); state++ {
			off := (float64(state) - centre) / jitter
			d := math.Exp(-off*off/2) / (jitter * math.Sqrt(2*math.Pi))
			density[state] += d
			total += d
		}
	}
	if total == 0 {
		return
	}
	byChance, miss := max(total/delays, 1.0/sparsest), math.Log(1-withCue)
	for state, d := range density {
		if d == 0 {
			scores[state] += miss
		} else {
			scores[state] += math.Log(1 - withCue + withCue*d/byChance)
		}
	}
}
