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

// present tells in which blocks something is heard, given its log odds from a block's classes and
// the cost of starting or stopping.
func (p *passage) present(changeCost float32, odds func(block int, classes []float32) float32) []bool {
	// Neighbouring blocks are judged on much the same audio, so no one of them is sure.
	const surest = 4
	scores := vec.NewMatrix(p.blocks(), 2)
	for block := range scores.Rows {
		scores.Row(block)[1] = min(max(odds(block, p.classes.Row(block)), -surest), surest)
	}
	heard := make([]bool, scores.Rows)
	for block, state := range gmm.Viterbi(scores, func(int) float32 { return changeCost }) {
		heard[block] = state == 1
	}
	return heard
}

// speech tells in which blocks someone speaks.
func (p *passage) speech(activity *segment.Activity, quietPenalties []float32) []bool {
	speech := p.present(7, func(block int, classes []float32) float32 {
		// Under music, doubt is more often a loud bed than a song. Without, it is more often a noise.
		// Where the segmentation network has been, it mostly decides, but it takes singing for speech.
		odds, weight := classes[speakers.Speech]-1-quietPenalties[block], float32(0.4)
		if classes[speakers.Music] > 0 {
			odds, weight = odds+1.5, 1.5
		}
		if chance, heard := activity.Chance(block, 1); heard {
			return weight*odds + 2*float32(math.Log(float64((chance+0.01)/(1.01-chance)))) - 1
		}
		return odds
	})
	blocks := 0
	for _, heard := range speech {
		if heard {
			blocks++
		}
	}
	// A lone scrap is more often a noise than a word, and makes no voiceprint either way.
	if blocks < blocksPerSecond {
		clear(speech)
	}
	return speech
}

// faintness is, for each block, the log odds against speech that come of lying far under the rest of
// it. The class network hears every sound at one level, so it takes a murmur or a chair for a word.
// Plain speech outweighs this however faint it is, and on a carrier that leaves none plain, it is zero.
func (p *passage) quietPenalties() []float32 {
	const most, plain = 3, 6
	peaks, penalties := mfcc.Peaks(p.Energy), make([]float32, p.blocks())
	var levels, odds []float32
	for block := range penalties {
		if speech := p.classes.Row(block)[speakers.Speech]; speech > 0 {
			levels, odds = append(levels, peaks[block*segment.BlockFrames]), append(odds, speech)
		}
	}
	if len(levels) == 0 {
		return penalties
	}
	slices.Sort(levels)
	slices.Sort(odds)
	for block := range penalties {
		penalties[block] = max(0, min(most, odds[len(odds)*9/10]-plain, levels[len(levels)*3/4]-1-peaks[block*segment.BlockFrames]))
	}
	return penalties
}

// odds is the sum of a class's log odds over all blocks.
func (p *passage) odds(class int) (sum float32) {
	for block := range p.blocks() {
		sum += p.classes.Row(block)[class]
	}
	return sum
}

// music tells in which blocks music is heard, alone or under speech.
func (p *passage) music() []bool {
	return p.present(8, func(_ int, classes []float32) float32 { return classes[speakers.Music] })
}

// pauseDepth is how far under its peak a turn has ended, as a natural log: 40 dB.
const pauseDepth = 9.2

// trim takes the pauses at the ends of turns away from their speakers.
func (p *passage) trim(labels []int) {
	for _, run := range segment.Runs(labels) {
		least := vec.Max(p.slice(run.From, run.To).Energy) - pauseDepth
		quiet := func(block int) bool { return vec.Max(p.slice(block, block+1).Energy) < least }
		for block := run.From; quiet(block); block++ {
			labels[block] = segment.Nobody
		}
		for block := run.To - 1; quiet(block); block-- {
			labels[block] = segment.Nobody
		}
	}
}

// maybeSpeech tells whether any block is likelier to be speech than not.
func (p *passage) maybeSpeech() bool {
	for block := range p.blocks() {
		if p.classes.Row(block)[speakers.Speech] > 0 {
			return true
		}
	}
	return false
}
