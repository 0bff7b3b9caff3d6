package segment

import (
	"context"
	"errors"
	"io"
)

// plainWindowBlocks is five minutes.
const plainWindowBlocks = 3000

// EachWindow cuts audio into windows of whole blocks, for the methods that run outside the
// pipeline. A visit must not keep the samples. It gives the number of blocks in all.
func EachWindow(ctx context.Context, source interface{ Read([]float32) (int, error) }, visit func(firstBlock int, samples []float32) error) (blocks int, err error) {
	samples := make([]float32, plainWindowBlocks*BlockSamples)
	for ended := false; !ended; {
		filled := 0
		for filled < len(samples) && !ended {
			n, err := source.Read(samples[filled:])
			if ended = errors.Is(err, io.EOF); err != nil && !ended {
				return blocks, err
			}
			filled += n
		}
		if err := ctx.Err(); err != nil || filled < BlockSamples {
			return blocks, err
		}
		if err := visit(blocks, samples[:filled-filled%BlockSamples]); err != nil {
			return blocks, err
		}
		blocks += filled / BlockSamples
	}
	return blocks, nil
}
