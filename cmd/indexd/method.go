package main

import "indexd/pipeline"

// methodFlags choose how audio is analysed. analyze and eval share them.
type methodFlags struct {
	Segmenter string `placeholder:"NAME" help:"How turns are found: auto (the default), bic, annealing, annealing-rfm, distbic, clustering or hmm."`
	Speakers  int    `placeholder:"N" help:"The number of people in each recording, if it is known."`
}

func (f methodFlags) settings() pipeline.Settings {
	return pipeline.Settings{Segmenter: f.Segmenter, Speakers: f.Speakers}
}
