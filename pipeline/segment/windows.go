package segment

import (
	"context"
	"errors"
	"io"
)

// plainWindowBlocks is five minutes.
const plainWindowBlocks = 3000

// EachWindow cuts audio into windows of whole blocks, for the methods that run outside the
// pipeline. A visit must not keep the samples.
func EachWindow(ctx context.Context, source interface{ Read([]float32) (int, error) }, visit func(firstBlock int, samples []float32) error) error {
	samples := make([]float32, plainWindowBlocks*BlockSamples)
	for firstBlock, ended := 0, false; !ended; firstBlock += plainWindowBlocks {
		filled := 0
		for filled < len(samples) && !ended {
			n, err := source.Read(samples[filled:])
			if ended = errors.Is(err, io.EOF); err != nil && !ended {
				return err
			}
			filled += n
		}
		if err := ctx.Err(); err != nil || filled < BlockSamples {
			return err
		}
		if err := visit(firstBlock, samples[:filled-filled%BlockSamples]); err != nil {
			return err
		}
	}
	return nil
}
