package pipeline

import (
	"context"
	"slices"

	"indexd/internal/vec"
	"indexd/pipeline/segment"
	"indexd/speakers"
)

// labelling says who speaks in each block of a window.
type labelling struct {
	// first has the speaker of each block, and second the other one where two people talk at once.
	first, second []int
	// clean is set where a block can go into a voiceprint: one person speaks, and it is no repeat.
	clean []bool
}

func nobodyIn(blocks int) []int { return slices.Repeat([]int{segment.Nobody}, blocks) }

// label divides a window among its speakers.
func (d *divider) label(ctx context.Context, whole bool) (labelling, error) {
	window, auto := d.window, d.settings.method() == segment.Auto
	activity := segment.NewActivity(window.blocks())
	speech := window.speech(activity)
	originals := nobodyIn(len(speech))
	if auto {
		originals = segment.Repeats(window.Bands, speech)
	}
	w := segment.Window{
		Samples: window.Samples, Bands: window.Bands, Energy: window.Energy, Sketches: window.Sketches,
		Speech: cleanBlocks(speech, originals, activity), Locals: activity.Locals(),
		Speakers: d.settings.Speakers, Threshold: d.settings.Threshold, Whole: whole,
	}
	method, _ := segment.ByName(d.settings.method())
	labels := d.apply(method, w)
	if d.model.Neural() {
		if auto {
			var err error
			if activity, err = window.activity(ctx, d.model.Networks().Segmenter, labels); err != nil {
				return labelling{}, err
			}
			speech = window.speech(activity)
			w.Speech, w.Locals = cleanBlocks(speech, originals, activity), activity.Locals()
			extend(labels, w.Speech)
		}
		probes := segment.Probes(w, labels)
		if err := window.embed(ctx, d.model, probes); err != nil {
			return labelling{}, err
		}
		if auto && len(probes) > 0 {
			labels = d.apply(func(w segment.Window) []int { return segment.Regroup(w, probes) }, w)
		}
	}
	for block, original := range originals {
		if original != segment.Nobody && speech[block] && labels[block] == segment.Nobody {
			labels[block] = labels[original]
		}
	}
	return labelling{labels, activity.Pair(labels, speech), w.Speech}, nil
}

// cleanBlocks tells where one person speaks, and not in a repeat.
func cleanBlocks(speech []bool, originals []int, activity *segment.Activity) []bool {
	clean := make([]bool, len(speech))
	for block, original := range originals {
		repeat := original != segment.Nobody && speech[original]
		clean[block] = speech[block] && !repeat && !activity.Overlapped(block)
	}
	return clean
}

// extend fits labels to another idea of where there is speech. New speech gets the label before it.
func extend(labels []int, speech []bool) {
	last := 0
	for block, label := range labels {
		if label != segment.Nobody {
			last = label
		}
		if labels[block] = last; !speech[block] {
			labels[block] = segment.Nobody
		}
	}
}

// apply runs a method on a window, to which it adds the cepstra of its speech.
func (d *divider) apply(method segment.Method, w segment.Window) (labels []int) {
	runs := slices.DeleteFunc(segment.Runs(w.Speech), func(run segment.Run[bool]) bool { return !run.Label })
	if len(runs) == 0 {
		return nobodyIn(len(w.Speech))
	}
	var stretches []speakers.Stretch
	for _, run := range runs {
		stretches = append(stretches, d.window.slice(run.From, run.To).Stretch)
	}
	d.model.TurnWorld.LoudFeatures(stretches, func(cepstra vec.Matrix, frames [][]int) {
		w.Cepstra, w.Mixture, w.Frames = cepstra, d.model.TurnWorld.Mixture, make([]int, 0, cepstra.Rows)
		for i, run := range runs {
			for _, frame := range frames[i] {
				w.Frames = append(w.Frames, run.From*segment.BlockFrames+frame)
			}
		}
		labels = method(w)
	})
	return labels
}
