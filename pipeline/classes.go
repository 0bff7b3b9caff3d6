package pipeline

import (
	"indexd/internal/gmm"
	"indexd/internal/vec"
	"indexd/pipeline/segment"
	"indexd/speakers"
)

// present tells in which blocks a generic class is heard, given a head start in log odds and the
// cost of starting or stopping.
func (p *passage) present(class int, bias, changeCost float32) []bool {
	// Neighbouring blocks are judged on much the same audio, so no one of them is sure.
	const surest = 4
	scores := vec.NewMatrix(p.blocks(), 2)
	for block := range scores.Rows {
		scores.Row(block)[1] = min(max(p.classes.Row(block)[class]+bias, -surest), surest)
	}
	heard := make([]bool, scores.Rows)
	for block, state := range gmm.Viterbi(scores, func(int) float32 { return changeCost }) {
		heard[block] = state == 1
	}
	return heard
}

// speech tells in which blocks someone speaks.
func (p *passage) speech() []bool {
	speech := p.present(speakers.Speech, segment.K("sbias", 0), segment.K("scost", 6))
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
