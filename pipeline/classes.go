package pipeline

import (
	"math"
	"slices"

	"indexd/internal/gmm"
	"indexd/internal/mfcc"
	"indexd/internal/vec"
	"indexd/pipeline/segment"
	"indexd/speakers"
)

// detect marks the blocks that belong to a class, by Viterbi decoding of each block's log odds. changeCost is the
// cost of entering or leaving the class.
func (f *features) detect(changeCost float32, odds func(block int, classes []float32) float32) []bool {
	// Neighbouring blocks are classified from mostly the same audio, so the odds of each are limited.
	const limit = 4
	scores := vec.NewMatrix(f.blocks(), 2)
	for block := range scores.Rows {
		scores.Row(block)[1] = min(max(odds(block, f.classes.Row(block)), -limit), limit)
	}
	detected := make([]bool, scores.Rows)
	for block, state := range gmm.Viterbi(scores, func(int) float32 { return changeCost }) {
		detected[block] = state == 1
	}
	return detected
}

// speech tells in which blocks someone speaks.
func (f *features) speech(activity *segment.Activity, quietPenalties []float32) []bool {
	speech := f.detect(7, func(block int, classes []float32) float32 {
		// With music, an uncertain block is more often speech over loud music than a song. Without, it is more often
		// noise. The segmentation network mostly decides where it has run, but it mistakes singing for speech.
		odds, weight := classes[speakers.Speech]-1-quietPenalties[block], float32(0.4)
		if classes[speakers.Music] > 0 {
			odds, weight = odds+1.5, 1.5
		}
		if probability, analysed := activity.Probability(block, 1); analysed {
			return weight*odds + 2*float32(math.Log(float64((probability+0.01)/(1.01-probability)))) - 1
		}
		return odds
	})
	blocks := 0
	for _, detected := range speech {
		if detected {
			blocks++
		}
	}
	// Less than a second in a whole window is more often noise than a word, and is too short for a voiceprint.
	if blocks < blocksPerSecond {
		clear(speech)
	}
	return speech
}

// quietPenalties returns, for each block, the log odds against speech for being much quieter than the other speech.
// The class network ignores level, so it can mistake a murmur or a chair for a word. Clear speech outweighs the
// penalty. In a recording so poor that no speech is clear, the penalty is zero.
func (f *features) quietPenalties() []float32 {
	const maxPenalty, clearOdds = 3, 6
	peaks, penalties := mfcc.Peaks(f.Energy), make([]float32, f.blocks())
	var levels, odds []float32
	for block := range penalties {
		if speech := f.classes.Row(block)[speakers.Speech]; speech > 0 {
			levels, odds = append(levels, peaks[block*segment.BlockFrames]), append(odds, speech)
		}
	}
	if len(levels) == 0 {
		return penalties
	}
	slices.Sort(levels)
	slices.Sort(odds)
	for block := range penalties {
		penalties[block] = max(0, min(maxPenalty, odds[len(odds)*9/10]-clearOdds, levels[len(levels)*3/4]-1-peaks[block*segment.BlockFrames]))
	}
	return penalties
}

// odds is the sum of a class's log odds over all blocks.
func (f *features) odds(class int) (sum float32) {
	for block := range f.blocks() {
		sum += f.classes.Row(block)[class]
	}
	return sum
}

// music tells in which blocks music plays, alone or under speech.
func (f *features) music() []bool {
	return f.detect(8, func(_ int, classes []float32) float32 { return classes[speakers.Music] })
}

// pauseDepth is how far a pause lies under the peak of its turn, as a natural log: 40 dB.
const pauseDepth = 9.2

// trimPauses sets the label to Nobody in the pauses at both ends of each turn.
func (f *features) trimPauses(labels []int) {
	for _, run := range segment.Runs(labels) {
		least := vec.Max(f.slice(run.From, run.To).Energy) - pauseDepth
		quiet := func(block int) bool { return vec.Max(f.slice(block, block+1).Energy) < least }
		for block := run.From; quiet(block); block++ {
			labels[block] = segment.Nobody
		}
		for block := run.To - 1; quiet(block); block-- {
			labels[block] = segment.Nobody
		}
	}
}

// maybeSpeech tells whether any block is likelier to be speech than not.
func (f *features) maybeSpeech() bool {
	for block := range f.blocks() {
		if f.classes.Row(block)[speakers.Speech] > 0 {
			return true
		}
	}
	return false
}
