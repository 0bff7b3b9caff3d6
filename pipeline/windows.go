package pipeline

import (
	"context"

	"indexd/pipeline/segment"
	"indexd/speakers"
)

const (
	// windowBlocks is how much audio is segmented at once.
	windowBlocks = 5 * pieceBlocks
	// Each window but the last is cut at the start of a turn, within this range of blocks from its end. The rest is
	// carried over to the next window, so that neither has only a fragment of a turn.
	minCarryOver, maxCarryOver = 10 * blocksPerSecond, 50 * blocksPerSecond
	// windowBuffers counts the windows in memory: one being filled, one being linked, and one waiting between them.
	windowBuffers = 3
)

// segmentedWindow is a window with labels for the blocks that are not carried over.
type segmentedWindow struct {
	window *features
	labelling
	// music is set where music plays and nobody speaks.
	music []bool
	// whole is set if the window is all of the recording.
	whole bool
}

// windowSegmenter collects features into windows, and finds the speakers of each window.
type windowSegmenter struct {
	model    *speakers.Model
	settings Settings
	window   *features
	// continued is set once a window has been sent.
	continued bool
	// Windows go to the linker through segmented, and come back through spare to be filled again.
	segmented chan<- segmentedWindow
	spare     <-chan *features
}

func (s *windowSegmenter) add(ctx context.Context, piece features) error {
	if s.window.blocks() >= windowBlocks {
		result, err := s.segmentWindow(ctx, false)
		if err != nil {
			return err
		}
		select {
		case s.window = <-s.spare:
			s.continued = true
		case <-ctx.Done():
			return ctx.Err()
		}
		s.window.appendAt(0, result.window.slice(len(result.first), result.window.blocks()))
		s.segmented <- result
	}
	s.window.appendAt(s.window.blocks(), piece)
	return nil
}

func (s *windowSegmenter) finish(ctx context.Context) error {
	if s.window.blocks() == 0 {
		return nil
	}
	result, err := s.segmentWindow(ctx, true)
	if err == nil {
		s.segmented <- result
	}
	return err
}

func (s *windowSegmenter) segmentWindow(ctx context.Context, last bool) (segmentedWindow, error) {
	whole := last && !s.continued
	labels, err := s.label(ctx, whole)
	if err != nil {
		return segmentedWindow{}, err
	}
	kept := len(labels.first)
	if !last {
		kept -= minCarryOver
		if runs := segment.Runs(labels.first[:kept]); runs[len(runs)-1].From >= len(labels.first)-maxCarryOver {
			kept = runs[len(runs)-1].From
		}
	}
	music := s.window.music()[:kept]
	for block := range music {
		music[block] = music[block] && labels.first[block] == segment.Nobody
	}
	labels = labelling{labels.first[:kept], labels.second[:kept], labels.clean[:kept]}
	s.window.trimPauses(labels.first)
	return segmentedWindow{s.window, labels, music, whole}, nil
}
