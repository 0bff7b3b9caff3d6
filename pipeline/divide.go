package pipeline

import (
	"context"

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
	labelling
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
		select {
		case d.window = <-d.spare:
			d.continued = true
		case <-ctx.Done():
			return ctx.Err()
		}
		d.window.keep(0, result.window.slice(len(result.first), result.window.blocks()))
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
	whole := last && !d.continued
	l, err := d.label(ctx, whole)
	if err != nil {
		return division{}, err
	}
	kept := len(l.first)
	if !last {
		kept -= leastLeftOver
		if runs := segment.Runs(l.first[:kept]); runs[len(runs)-1].From >= len(l.first)-mostLeftOver {
			kept = runs[len(runs)-1].From
		}
	}
	music := d.window.music()[:kept]
	for block := range music {
		music[block] = music[block] && l.first[block] == segment.Nobody
	}
	l = labelling{l.first[:kept], l.second[:kept], l.clean[:kept]}
	d.window.trim(l.first)
	return division{d.window, l, music, whole}, nil
}
