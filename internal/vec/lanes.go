package vec

import (
	"math"
	"math/bits"
	"slices"
)

// Lanes is the number of signals that are transformed side by side: value i of signal s is at
// i*Lanes+s.
const Lanes = 16

// Sparse is a sparse linear map that is applied to all lanes.
type Sparse struct {
	terms          []term
	dstLen, srcLen int
}

type term struct {
	dst, src int32
	weight   float32
}

// Add appends a term: the lanes from offset src, times the weight, go to those from offset dst.
func (s *Sparse) Add(dst, src int, weight float32) {
	s.terms = append(s.terms, term{int32(dst), int32(src), weight})
	s.dstLen, s.srcLen = max(s.dstLen, dst+Lanes), max(s.srcLen, src+Lanes)
}

// Apply adds the terms to dst, in their order.
func (s *Sparse) Apply(dst, src []float32) {
	dst, src = dst[:s.dstLen], src[:s.srcLen]
	if accelerated && len(s.terms) > 0 {
		sparseVector(&dst[0], &src[0], &s.terms[0], len(s.terms))
		return
	}
	for _, t := range s.terms {
		addScaledPlain(dst[t.dst:t.dst+Lanes], t.weight, src[t.src:t.src+Lanes])
	}
}

// FFT is a plan for the power spectra of real signals. It is read-only.
//
// Half of the lanes are taken as the real parts and half as the imaginary parts of complex
// signals, and the spectra are separated afterwards by their symmetry.
type FFT struct {
	size        int
	butterflies []butterfly
}

type butterfly struct {
	a, b   int32
	re, im float32
}

// NewFFT plans for a size that is a power of two.
func NewFFT(size int) *FFT {
	f := &FFT{size: size}
	for half := 1; half < size; half *= 2 {
		for k := range half {
			im, re := math.Sincos(-math.Pi * float64(k) / float64(half))
			for i := k; i < size; i += 2 * half {
				f.butterflies = append(f.butterflies, butterfly{int32(i * Lanes), int32((i + half) * Lanes), float32(re), float32(im)})
			}
		}
	}
	// Neighbours in memory run together, which the cache and the store buffer prefer.
	for stage := f.butterflies; len(stage) > 0; stage = stage[size/2:] {
		slices.SortFunc(stage[:size/2], func(x, y butterfly) int { return int(x.a - y.a) })
	}
	return f
}

// Offset is where Power expects the lanes of sample i.
func (f *FFT) Offset(i int) int {
	return int(bits.Reverse(uint(i))>>(bits.UintSize-bits.TrailingZeros(uint(f.size)))) * Lanes
}

// Power replaces the samples by the squared magnitudes of bins 0 to size/2, in order.
func (f *FFT) Power(x []float32) {
	x = x[:f.size*Lanes]
	if accelerated {
		butterfliesVector(&x[0], &f.butterflies[0], len(f.butterflies))
		separateVector(&x[Lanes], &x[(f.size-1)*Lanes], f.size/2)
	} else {
		butterfliesPlain(x, f.butterflies)
		for k := 1; k <= f.size/2; k++ {
			separatePlain((*[Lanes]float32)(x[k*Lanes:]), (*[Lanes]float32)(x[(f.size-k)*Lanes:]))
		}
	}
	separatePlain((*[Lanes]float32)(x), (*[Lanes]float32)(x))
}

func butterfliesPlain(x []float32, butterflies []butterfly) {
	for _, t := range butterflies {
		a, b := (*[Lanes]float32)(x[t.a:]), (*[Lanes]float32)(x[t.b:])
		for i := range width {
			re, im := t.re*b[i]-t.im*b[i+width], t.re*b[i+width]+t.im*b[i]
			b[i], b[i+width] = a[i]-re, a[i+width]-im
			a[i], a[i+width] = a[i]+re, a[i+width]+im
		}
	}
}

func separatePlain(bin, mirror *[Lanes]float32) {
	for i := range width {
		sumRe, diffRe := bin[i]+mirror[i], bin[i]-mirror[i]
		sumIm, diffIm := bin[i+width]+mirror[i+width], bin[i+width]-mirror[i+width]
		bin[i], bin[i+width] = (sumRe*sumRe+diffIm*diffIm)/4, (sumIm*sumIm+diffRe*diffRe)/4
	}
}
