package speakers

import (
	"math"
	"slices"
	"sync"

	"indexd/internal/mfcc"
	"indexd/internal/vec"
)

// Stretch is some consecutive speech.
type Stretch struct {
	// Bands and Energy are its standard features.
	Bands  vec.Matrix
	Energy []float32
	// Sketches are the voice network's output for each block.
	Sketches vec.Matrix
	// Embeddings, if there are any, are the speaker network's output for each block, or zeros where it has not run.
	Embeddings vec.Matrix
}

// FrontEnd makes a world model's features: cepstra of a range of bands, and their deltas.
type FrontEnd struct {
	From, To, Cepstra int
	// The frequency scale is linear under Knee and logarithmic over it. A higher knee than the mel scale's 700 Hz
	// blurs the harmonics of the pitch, which vary with mood, and resolves the high formants, which do not.
	Knee float64
	// Root is the power to which energies are raised. Unlike a logarithm, it gives little
	// weight to the valleys of a spectrum, which noise fills.
	Root float32
	// Floor, as a share of the voice's mean energy in a band, is added to every band. It covers what
	// differs between a clean copy and a worn one: faint hiss, and the holes that a codec leaves.
	Floor float32
	// Static is for the speech of several people. It leaves out the deltas. It also amplifies speech whose peaks are
	// well under the mean energy, or the floor would hide a quiet speaker.
	Static bool
}

// transform is the cosine transform on the front end's scale. Its columns are padded for speed.
func (f FrontEnd) transform(bank mfcc.Config) vec.Matrix {
	edge := func(band int) float64 { return math.Log(f.Knee + bank.Hertz(float64(band)-0.5)) }
	angle := func(band int) float64 { return math.Pi * (edge(band) - edge(f.From)) / (edge(f.To) - edge(f.From)) }
	t := vec.NewMatrix(f.To-f.From, (f.Cepstra+vec.TileCols-1)/vec.TileCols*vec.TileCols)
	for i := range t.Rows {
		low, high := angle(f.From+i), angle(f.From+i+1)
		t.Row(i)[0] = float32(high - low)
		for k := 1.0; int(k) < f.Cepstra; k++ {
			t.Row(i)[int(k)] = float32((math.Sin(k*high) - math.Sin(k*low)) / k)
		}
	}
	return t
}

const (
	// quietDepth is how far under the peak around it a frame may be, as a natural log: 33 dB.
	quietDepth = 7.5
	// faintDepth is how far under the mean energy the peaks of speech lie before it is turned up: 4 dB.
	faintDepth = 1
	// The quietest quietShare of the frames are always dropped, since noise may fill the pauses.
	quietShare = 0.2
	// That share is estimated from one frame in depthStep.
	depthStep = 17
	// Of more than thinnedFrames, a voiceprint uses only every second or third, since neighbouring frames are
	// similar.
	thinnedFrames = 9500
)

// loudFrames lists the frames of each stretch that are not pauses. If there are more than thinned frames, it takes
// every second or third.
func loudFrames(stretches []Stretch, thinned int) [][]int {
	depths := make([][]float32, len(stretches))
	var some []float32
	for i, s := range stretches {
		depths[i] = mfcc.Peaks(s.Energy)
		vec.AddScaled(depths[i], -1, s.Energy)
		for frame := 0; frame < len(s.Energy); frame += depthStep {
			some = append(some, depths[i][frame])
		}
	}
	slices.Sort(some)
	deepest := max(1, min(quietDepth, some[int(float64(len(some))*(1-quietShare))]))
	loud, step := make([][]int, len(stretches)), 1+len(some)*depthStep/thinned
	for i := range stretches {
		loud[i] = make([]int, 0, len(depths[i]))
		for frame, depth := range depths[i] {
			if depth <= deepest && frame%step == 0 {
				loud[i] = append(loud[i], frame)
			}
		}
	}
	return loud
}

// Features returns the features of the louder frames of the standard filter bank. They are normalised together, which
// removes the microphone's effect, so the stretches should share their conditions.
func (f FrontEnd) Features(stretches []Stretch) vec.Matrix {
	loud, buffers := loudFrames(stretches, thinnedFrames), new(scratch)
	return f.features(buffers, f.floored(&buffers.floored, stretches, loud), loud, f.transform(mfcc.Standard()))
}

// scratch is memory that features reuses, also for its result.
type scratch struct{ floored, roots, cepstra, deltas, features vec.Matrix }

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// floored returns the stretches with the floor added to their bands. The new bands use the memory of dst.
func (f FrontEnd) floored(dst *vec.Matrix, stretches []Stretch, loud [][]int) []Stretch {
	if f.Floor == 0 {
		return stretches
	}
	var energies []float32
	rows := 0
	for i, s := range stretches {
		for _, frame := range loud[i] {
			energies = append(energies, s.Energy[frame])
		}
		rows += s.Bands.Rows
	}
	mean := vec.Exp(energies, 0) / float32(len(energies))
	floor := slices.Repeat([]float32{f.Floor * mean / mfcc.Bands}, 10*mfcc.Bands)
	dst.Resize(rows, mfcc.Bands)
	floored, first := make([]Stretch, len(stretches)), 0
	for i, s := range stretches {
		floored[i].Bands, first = dst.Slice(first, first+s.Bands.Rows), first+s.Bands.Rows
		var peaks []float32
		if f.Static {
			peaks = mfcc.Peaks(s.Energy)
		}
		// A little at a time stays in the processor's cache.
		for at := 0; at < len(s.Bands.Data); at += len(floor) {
			part := floored[i].Bands.Data[at:min(at+len(floor), len(s.Bands.Data))]
			copy(part, s.Bands.Data[at:])
			var shift float32
			if f.Static {
				shift = min(0, peaks[at/mfcc.Bands]+faintDepth-float32(math.Log(float64(mean))))
			}
			vec.Exp(part, shift)
			vec.AddScaled(part, 1, floor[:len(part)])
			vec.Log(part, 1e-20)
		}
	}
	return floored
}

// features takes stretches that have the floor already.
func (f FrontEnd) features(buffers *scratch, stretches []Stretch, loud [][]int, transform vec.Matrix) vec.Matrix {
	offset, count := make([]float32, f.To-f.From), 0
	for i, s := range stretches {
		for _, frame := range loud[i] {
			vec.AddScaled(offset, 1, s.Bands.Row(frame)[f.From:f.To])
		}
		count += len(loud[i])
	}
	vec.Scale(offset, -f.Root/float32(count))

	if buffers.features.Resize(count, f.Cepstra); !f.Static {
		buffers.features.Resize(count, 2*f.Cepstra)
	}
	features, roots, cepstra, deltas := buffers.features, &buffers.roots, &buffers.cepstra, &buffers.deltas
	row := 0
	for i, s := range stretches {
		roots.Resize(s.Bands.Rows, len(offset))
		roots.Fill(offset)
		for frame := range roots.Rows {
			vec.AddScaled(roots.Row(frame), f.Root, s.Bands.Row(frame)[f.From:f.To])
		}
		vec.Exp(roots.Data, 0)
		cepstra.Resize(roots.Rows, transform.Cols)
		mfcc.Cepstra(*cepstra, *roots, transform)
		if deltas.Resize(roots.Rows, transform.Cols); !f.Static {
			mfcc.Deltas(*deltas, *cepstra)
		}
		for _, frame := range loud[i] {
			copy(features.Row(row)[:f.Cepstra], cepstra.Row(frame))
			copy(features.Row(row)[f.Cepstra:], deltas.Row(frame))
			row++
		}
	}
	mfcc.Normalize(features)
	return features
}
