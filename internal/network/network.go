// Package network installs, loads and runs the two neural networks: the speaker network, which
// describes a voice, and the segmentation network, which says when each person speaks. It also installs Whisper.
package network

import (
	"errors"

	"indexd/speakers"
)

// Networks are the networks of one folder, loaded.
type Networks struct {
	speakers.Networks
	// Close frees them.
	Close func()
}

// Open loads the speaker network from dir, and the segmentation network if it is installed there.
func Open(dir string) (Networks, error) {
	embedder, err := OpenEmbedder(dir)
	if err != nil {
		return Networks{}, err
	}
	segmenter, err := OpenSegmenter(dir)
	if errors.Is(err, ErrNotInstalled) {
		return Networks{speakers.Networks{Embedder: embedder}, embedder.Close}, nil
	}
	if err != nil {
		embedder.Close()
		return Networks{}, err
	}
	closeBoth := func() {
		embedder.Close()
		segmenter.Close()
	}
	return Networks{speakers.Networks{Embedder: embedder, Segmenter: segmenter}, closeBoth}, nil
}
