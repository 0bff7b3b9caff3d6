package main

import (
	"errors"
	"math"

	"indexd/pipeline"
	"indexd/pipeline/tracking"
)

// methodFlags choose how audio is analysed. analyze and eval share them.
type methodFlags struct {
	Segmenter  string  `placeholder:"NAME" help:"How turns are found: auto (the default), bic, annealing, annealing-rfm, distbic, clustering or hmm."`
	Speakers   int     `placeholder:"N" help:"The number of people in each recording, if it is known."`
	Threshold  float64 `placeholder:"X" help:"For bic (default 600) and distbic (default 1.8). A higher value finds fewer changes of speaker."`
	Classifier string  `placeholder:"NAME" enum:"auto,ml,loop,hierarchy" default:"auto" help:"How names are given: auto (the default, by voiceprint), or the tracking paper's ml, loop or hierarchy, whose default segmenter is bic."`
	Gaussians  int     `placeholder:"N" help:"The size of the tracking paper's models: 16, 32 (the default), 64 or 128."`
}

func (f methodFlags) settings() pipeline.Settings {
	return pipeline.Settings{Segmenter: f.Segmenter, Speakers: f.Speakers, Threshold: f.Threshold}
}

// usesTracking reports whether the classifier is one of the tracking paper's.
func (f methodFlags) usesTracking() bool { return f.Classifier != "auto" }

func (f methodFlags) trackingSettings() tracking.Settings {
	return tracking.Settings{Settings: f.settings(), Classifier: f.Classifier, Gaussians: f.Gaussians}
}

func (f methodFlags) check() error {
	usesThreshold := f.Segmenter == "bic" || f.Segmenter == "distbic" || f.Segmenter == "" && f.usesTracking()
	switch {
	case math.IsNaN(f.Threshold):
		return errors.New("--threshold is not a number")
	case f.Threshold != 0 && !usesThreshold:
		return errors.New("--threshold is for --segmenter bic and distbic")
	case f.usesTracking():
		return f.trackingSettings().Check()
	case f.Gaussians != 0:
		return errors.New("--gaussians is for --classifier ml, loop and hierarchy")
	}
	return f.settings().Check()
}
