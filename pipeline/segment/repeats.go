package segment

import (
	"slices"

	"indexd/internal/mfcc"
	"indexd/internal/vec"
)

const (
	// excerptBlocks is the length of the excerpts that are looked for earlier in the window.
	excerptBlocks = 12
	contourSize   = 8
	// An excerpt is a repeat if its mean cosine with earlier audio is at least roughMatch by blocks, which need not
	// line up, and exactMatch by frames. The repeat extends as far as runs of three blocks have edgeMatch.
	roughMatch, exactMatch, edgeMatch = 0.45, 0.75, 0.5
)

// Repeats finds speech that is played again, such as a quote after the headlines. For each block it returns the
// earlier block that it repeats, or Nobody. A repeat must not be clustered: it matches its original so well that the
// two would form a speaker of their own.
func Repeats(bands vec.Matrix, speech []bool) []int {
	originals := NobodyIn(len(speech))
	frames, blocks := contours(bands)
	starts := len(speech) - excerptBlocks - 1
	var excerpts []int
	for _, run := range Runs(speech) {
		for block := max(run.From, excerptBlocks+2); run.Label && block+excerptBlocks <= min(run.To, starts); block += excerptBlocks {
			excerpts = append(excerpts, block)
		}
	}
	var matches vec.Matrix
	for batch := range slices.Chunk(excerpts, 64) {
		wanted := vec.NewMatrix(64, excerptBlocks*contourSize)
		for i, block := range batch {
			copy(wanted.Row(i), blocks.Slice(block, block+excerptBlocks).Data)
		}
		// The rows of this matrix overlap: each is the excerpt that starts at one block.
		earlier := vec.Matrix{Rows: batch[len(batch)-1], Cols: wanted.Cols, Stride: contourSize, Data: blocks.Data}
		matches.Resize(earlier.Rows, wanted.Rows)
		clear(matches.Data)
		vec.AddProduct(matches, earlier, wanted.Transposed())
		for i, block := range batch {
			best, most := 0, float32(0)
			for start := 1; start < block-excerptBlocks; start++ {
				if match := matches.Data[start*matches.Stride+i]; match > most {
					best, most = start, match
				}
			}
			if most > roughMatch*excerptBlocks && originals[block+excerptBlocks/2] == Nobody {
				markRepeat(originals, frames, speech, block, block-best)
			}
		}
	}
	// A repeat of a repeat leads to the first airing.
	for block, original := range originals {
		if original != Nobody && originals[original] != Nobody {
			originals[block] = originals[original]
		}
	}
	return originals
}

// contours are how the first cepstra move: in each frame, and as a unit vector in each block.
func contours(bands vec.Matrix) (frames, blocks vec.Matrix) {
	cepstra := vec.NewMatrix(bands.Rows, vec.TileCols)
	mfcc.Cepstra(cepstra, bands, mfcc.DCT(mfcc.Bands, 1, cepstra.Cols))
	mfcc.Centre(cepstra, 2)
	blocks = vec.NewMatrix(bands.Rows/BlockFrames, contourSize)
	for block := range blocks.Rows {
		vec.Normalize(fillSum(blocks.Row(block), cepstra.Columns(0, contourSize), Run[int]{From: block * BlockFrames, To: (block + 1) * BlockFrames}))
	}
	return cepstra, blocks
}

// markRepeat checks frame by frame that an excerpt repeats the audio about lag blocks earlier. If so, it marks the
// whole repeat around the excerpt.
func markRepeat(originals []int, frames vec.Matrix, speech []bool, excerpt, lag int) {
	cosine := func(from, to, lagFrames int) float32 {
		a := frames.Slice(from*BlockFrames, to*BlockFrames).Data
		b := frames.Slice(from*BlockFrames-lagFrames, to*BlockFrames-lagFrames).Data
		return vec.Dot(a, b) / sqrt(vec.Dot(a, a)*vec.Dot(b, b)+1e-9)
	}
	var exact int
	least := float32(exactMatch)
	for frame := (lag - 1) * BlockFrames; frame <= (lag+1)*BlockFrames; frame++ {
		if c := cosine(excerpt, excerpt+excerptBlocks, frame); c > least {
			exact, least = frame, c
		}
	}
	if exact == 0 {
		return
	}
	lag = (exact + BlockFrames/2) / BlockFrames
	for _, step := range []int{-1, 1} {
		for block := excerpt + excerptBlocks/2; block > lag+2 && block+2 <= len(speech) && cosine(block-1, block+2, exact) > edgeMatch; block += step {
			if speech[block] && speech[block-lag] {
				originals[block] = block - lag
			}
		}
	}
}
