package pipeline

import (
	"indexd/internal/gmm"
	"indexd/internal/vec"
	"indexd/pipeline/segment"
	"indexd/speakers"
)

// present tells in which blocks something is heard, given its log odds from a block's classes and
// the cost of starting or stopping.
func (p *passage) present(changeCost float32, odds func(classes []float32) float32) []bool {
	// Neighbouring blocks are judged on much the same audio, so no one of them is sure.
	const surest = 4
	scores := vec.NewMatrix(p.blocks(), 2)
	for block := range scores.Rows {
		scores.Row(block)[1] = min(max(odds(p.classes.Row(block)), -surest), surest)
	}
	heard := make([]bool, scores.Rows)
	for block, state := range gmm.Viterbi(scores, func(int) float32 { return changeCost }) {
		heard[block] = state == 1
	}
	return heard
}

// speech tells in which blocks someone speaks.
func (p *passage) speech() []bool {
	speech := p.present(4, func(classes []float32) float32 {
		// Under music, doubt is more often a loud bed than a song. Without, it is more often a noise.
		if classes[speakers.Music] > 0 {
			return classes[speakers.Speech] + 1.5
		}
		return classes[speakers.Speech] - 1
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

// odds is the sum of a class's log odds over all blocks.
func (p *passage) odds(class int) (sum float32) {
	for block := range p.blocks() {
		sum += p.classes.Row(block)[class]
	}
	return sum
}

// music tells in which blocks music is heard, alone or under speech.
func (p *passage) music() []bool {
	return p.present(8, func(classes []float32) float32 { return classes[speakers.Music] })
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
