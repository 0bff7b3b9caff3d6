package pipeline

import (
	"context"
	"slices"

	"indexd/pipeline/segment"
)

// labelling says who speaks in each block of a window.
type labelling struct {
	// first has the speaker of each block, and second the other one where two people talk at once.
	first, second []int
	// clean is set where a block can go into a voiceprint: one person speaks, and it is no repeat.
	clean []bool
}

// label divides a window among its speakers.
func (d *divider) label(ctx context.Context, whole bool) (labelling, error) {
	window, auto := d.window, d.settings.method() == segment.Auto
	activity, penalties := segment.NewActivity(window.blocks()), window.quietPenalties()
	speech := window.speech(activity, penalties)
	originals := segment.NobodyIn(len(speech))
	if auto {
		originals = segment.Repeats(window.Bands, speech)
	}
	w := segment.Window{
		Samples: window.Samples, Bands: window.Bands, Energy: window.Energy, Sketches: window.Sketches, World: d.model.TurnWorld,
		Speech: cleanBlocks(speech, originals, activity), Locals: activity.Locals(),
		Speakers: d.settings.Speakers, Threshold: d.settings.Threshold, Whole: whole,
	}
	labels := segment.NobodyIn(len(speech))
	if method, _ := segment.ByName(d.settings.method()); slices.Contains(w.Speech, true) {
		labels = method(w)
	}
	if d.model.Neural() {
		if auto {
			var err error
			if activity, err = window.activity(ctx, d.model.Networks().Segmenter, labels); err != nil {
				return labelling{}, err
			}
			speech = window.speech(activity, penalties)
			w.Speech, w.Locals = cleanBlocks(speech, originals, activity), activity.Locals()
			extend(labels, w.Speech)
		}
		probes := segment.Probes(w, labels)
		if err := window.embed(ctx, d.model, probes); err != nil {
			return labelling{}, err
		}
		if auto && len(probes) > 0 {
			labels = segment.Regroup(w, probes)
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
