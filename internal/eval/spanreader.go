package eval

import (
	"errors"
	"io"

	"indexd/internal/timeline"
	"indexd/pipeline"
	"indexd/pipeline/audio"
)

// spanReader reads spans of a source, one after another.
type spanReader struct {
	source        pipeline.Source
	position, end int
}

// moveTo skips to a later span, and makes Read stop at its end.
func (c *spanReader) moveTo(span timeline.Span) error {
	skipped := make([]float32, audio.Rate)
	c.end = int(span.Start * audio.Rate)
	var err error
	for err == nil {
		_, err = c.Read(skipped)
	}
	c.end = int(span.End * audio.Rate)
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (c *spanReader) Read(samples []float32) (int, error) {
	if c.position >= c.end {
		return 0, io.EOF
	}
	n, err := c.source.Read(samples[:min(len(samples), c.end-c.position)])
	c.position += n
	return n, err
}
