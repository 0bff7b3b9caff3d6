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
	// clean is set where a block may go into a voiceprint: exactly one person speaks, and it is not a repeat.
	clean []bool
}

// label finds who speaks in each block of the current window.
func (s *windowSegmenter) label(ctx context.Context, whole bool) (labelling, error) {
	window, auto := s.window, s.settings.method() == segment.Auto
	activity, penalties := segment.NewActivity(window.blocks()), window.quietPenalties()
	speech := window.speech(activity, penalties)
	originals := segment.NobodyIn(len(speech))
	if auto {
		originals = segment.Repeats(window.Bands, speech)
	}
	w := segment.Window{
		Samples: window.Samples, Bands: window.Bands, Energy: window.Energy, Sketches: window.Sketches, World: s.model.TurnWorld,
		Speech: cleanBlocks(speech, originals, activity), Locals: activity.Locals(),
		Speakers: s.settings.Speakers, Threshold: s.settings.Threshold, Whole: whole,
	}
	labels := segment.NobodyIn(len(speech))
	if method, _ := segment.ByName(s.settings.method()); slices.Contains(w.Speech, true) {
		labels = method(w)
	}
	if s.model.Neural() {
		if auto {
			var err error
			if activity, err = window.activity(ctx, s.model.Networks().Segmenter, labels); err != nil {
				return labelling{}, err
			}
			speech = window.speech(activity, penalties)
			w.Speech, w.Locals = cleanBlocks(speech, originals, activity), activity.Locals()
			fitToSpeech(labels, w.Speech)
		}
		probes := segment.Probes(w, labels)
		if err := window.embed(ctx, s.model, probes); err != nil {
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
	return labelling{labels, activity.LabelOverlaps(labels, speech), w.Speech}, nil
}

func cleanBlocks(speech []bool, originals []int, activity *segment.Activity) []bool {
	clean := make([]bool, len(speech))
	for block, original := range originals {
		repeat := original != segment.Nobody && speech[original]
		clean[block] = speech[block] && !repeat && !activity.Overlapped(block)
	}
	return clean
}

// fitToSpeech updates labels after speech was detected again. A new block of speech gets the label before it.
func fitToSpeech(labels []int, speech []bool) {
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
