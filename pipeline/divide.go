package pipeline

import (
	"context"
	"slices"

	"indexd/pipeline/segment"
	"indexd/speakers"
)

const (
	// windowBlocks is how much audio is divided among its speakers at once.
	windowBlocks = 5 * pieceBlocks
	// A window that is not the last ends at a turn's start, between so many blocks from its end.
	// The rest goes into the next one, so that neither has only a scrap of a turn.
	leastLeftOver, mostLeftOver = 10 * blocksPerSecond, 50 * blocksPerSecond
	// windows is the number in use: one being filled, one being cast, and one between them.
	windows = 3
)

// division is a window with a label for each block that it keeps.
type division struct {
	window *passage
	labels []int
	// music is set where it plays alone.
	music []bool
	// whole is set if the window is all of the recording.
	whole bool
}

// divider gathers passages into windows, and divides each among its speakers.
type divider struct {
	model    *speakers.Model
	settings Settings
	window   *passage
	// continued is set once a window has gone out.
	continued bool
	// Windows go out through divided, and come back through spare to be filled again.
	divided chan<- division
	spare   <-chan *passage
}

func (d *divider) add(ctx context.Context, p passage) error {
	if d.window.blocks() >= windowBlocks {
		result, err := d.divide(ctx, false)
		if err != nil {
			return err
		}
		d.window, d.continued = <-d.spare, true
		d.window.keep(0, result.window.slice(len(result.labels), result.window.blocks()))
		d.divided <- result
	}
	d.window.keep(d.window.blocks(), p)
	return nil
}

func (d *divider) finish(ctx context.Context) error {
	if d.window.blocks() == 0 {
		return nil
	}
	result, err := d.divide(ctx, true)
	if err == nil {
		d.divided <- result
	}
	return err
}

func (d *divider) divide(ctx context.Context, last bool) (division, error) {
	speech, whole := d.window.speech(), last && !d.continued
	labels, err := d.label(ctx, speech, whole)
	if err != nil {
		return division{}, err
	}
	if !last {
		labels = labels[:len(labels)-leastLeftOver]
		if runs := segment.Runs(labels); runs[len(runs)-1].From >= len(speech)-mostLeftOver {
			labels = labels[:runs[len(runs)-1].From]
		}
	}
	d.window.trim(labels)
	music := d.window.music()[:len(labels)]
	for block := range music {
		music[block] = music[block] && !speech[block]
	}
	return division{d.window, labels, music, whole}, nil
}

// label gives each block its speaker.
func (d *divider) label(ctx context.Context, speech []bool, whole bool) ([]int, error) {
	if !slices.Contains(speech, true) {
		return slices.Repeat([]int{segment.Nobody}, len(speech)), nil
	}
	window := d.window
	w := segment.Window{
		Samples: window.Samples, Bands: window.Bands, Energy: window.Energy, Sketches: window.Sketches,
		Speech: speech, Speakers: d.settings.Speakers, Threshold: d.settings.Threshold, Whole: whole,
	}
	method, _ := segment.ByName(d.settings.method())
	labels := method(w)
	if !d.model.Neural() {
		return labels, nil
	}
	probes := segment.Probes(w, labels)
	if err := window.embed(ctx, d.model.Networks().Embedder, probes); err != nil || len(probes) == 0 || d.settings.method() != segment.Auto {
		return labels, err
	}
	w.Embeddings = window.Embeddings
	return segment.Regroup(w, probes), nil
}
