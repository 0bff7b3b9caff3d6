// Package segment finds who speaks in each block of a window of audio.
package segment

import (
	"maps"
	"slices"

	"indexd/internal/vec"
	"indexd/pipeline/segment/annealing"
	"indexd/speakers"
)

const (
	// BlockSamples is the length of a block, the unit of time here: a tenth of a second.
	BlockSamples = 1600
	// BlockFrames is the number of frames in a block.
	BlockFrames = 10
)

// Window is some minutes of a recording, as a whole number of blocks.
type Window struct {
	// Samples are 16 kHz audio. Auto does not need them.
	Samples []float32
	// Bands has the log mel energies of each frame, and Energy the log of their total.
	Bands  vec.Matrix
	Energy []float32
	// Sketches has the voice network's output for each block.
	Sketches vec.Matrix
	// World is the small world model that Auto and Regroup adapt to each speaker.
	World *speakers.World
	// Speech tells for each block whether someone speaks; short pauses count as speech.
	Speech []bool
	// Locals has each block's local speaker: see Activity.Locals.
	Locals []int
	// Speakers is the number of people in the recording, or 0 if that is not known.
	Speakers int
	// Whole is set if the window is all of the recording.
	Whole bool
	// Threshold, unless it is 0, replaces the default threshold of the bic and distbic methods.
	Threshold float64
}

// Nobody is the label of a block without speech.
const Nobody = -1

// NobodyIn returns n labels that are all Nobody.
func NobodyIn(n int) []int { return slices.Repeat([]int{Nobody}, n) }

// Method labels each block of speech with a number from 0 up, one for each speaker that it finds,
// and the other blocks with Nobody. A window holds at least one block of speech. The pipeline
// takes the labels as they are, and links speakers across windows by their voiceprints.
type Method func(Window) []int

// Auto is the name of the default method.
const Auto = "auto"

var methods = map[string]Method{
	Auto: auto,
	// The papers' methods are there to be compared with Auto. docs/methods.md describes them.
	"annealing":     annealed(annealing.ConsecutiveBits()),
	"annealing-rfm": annealed(annealing.RandomFlip()),
	"distbic":       distBIC,
	"clustering":    withSpeakerCount(clusterFrames),
	"hmm":           withSpeakerCount(decodeFrames),
	"bic":           growingBIC,
}

// Names lists the methods.
func Names() []string { return slices.Sorted(maps.Keys(methods)) }

// ByName finds a method.
func ByName(name string) (Method, bool) {
	method, ok := methods[name]
	return method, ok
}
