package segment

import (
	"context"
	"errors"
	"io"
)

// Source is 16 kHz mono audio between -1 and 1. Read follows io.Reader's rules.
type Source interface {
	Read(samples []float32) (int, error)
}

// EachPiece reads audio in pieces of size samples. It calls visit with the piece's length, which is less than size
// only at the end, and with a buffer that holds margin samples, the piece, and margin more. Outside the audio
// the buffer holds zeros. It is reused after the call.
func EachPiece(ctx context.Context, source Source, size, margin int, visit func(buffer []float32, length int) error) error {
	buffer, filled := make([]float32, size+2*margin), margin
	for ended := false; filled > margin || !ended; {
		for filled < len(buffer) && !ended {
			n, err := source.Read(buffer[filled:])
			if ended = errors.Is(err, io.EOF); err != nil && !ended {
				return err
			}
			filled += n
		}
		clear(buffer[filled:])
		if err := ctx.Err(); err != nil || filled == margin {
			return err
		}
		if err := visit(buffer, min(filled-margin, size)); err != nil {
			return err
		}
		filled = copy(buffer, buffer[size:max(filled, size)])
	}
	return nil
}

// EachWindow reads audio in five-minute windows of whole blocks, for the methods that run outside the pipeline.
// visit must not keep the samples. It returns the total number of blocks.
func EachWindow(ctx context.Context, source Source, visit func(firstBlock int, samples []float32) error) (blocks int, err error) {
	err = EachPiece(ctx, source, 5*60*secondBlocks*BlockSamples, 0, func(buffer []float32, length int) error {
		if length < BlockSamples {
			return nil
		}
		first := blocks
		blocks += length / BlockSamples
		return visit(first, buffer[:length-length%BlockSamples])
	})
	return blocks, err
}
