package audio

import (
	"math"
	"slices"

	"indexd/internal/vec"
)

const (
	// kaiserBeta puts the stop band about 80 dB down.
	kaiserBeta = 8
	// maxPhases bounds the filter bank at rates that share few factors with Rate.
	maxPhases = 1024
)

// resampler converts to Rate by a polyphase windowed-sinc filter, with no delay: output n lies at
// input n·down/up.
type resampler struct {
	up, down int64
	// bank has a row of taps for each fraction of an input sample.
	bank         []float32
	taps, phases int64
	// window holds the input from index base on, after a lead-in of taps/2-1 zeros.
	window         []float32
	base           int64
	taken, emitted int64
}

func newResampler(rate int) *resampler {
	common := int64(rate)
	for rest := int64(Rate); rest != 0; {
		common, rest = rest, common%rest
	}
	r := &resampler{up: Rate / common, down: int64(rate) / common}
	if rate == Rate {
		return r
	}
	// Upsampling gets the sharper filter, or spectral images would make a telephone line look wide-band.
	cutoff, length := 0.95, 96.0
	if rate > Rate {
		cutoff, length = 0.97*Rate/float64(rate), 32*float64(rate)/Rate
	}
	r.taps, r.phases = 8*int64(math.Ceil(length/8)), min(r.up, maxPhases*Rate/int64(max(rate, Rate)))
	for phase := range r.phases {
		r.bank = appendLowPass(r.bank, int(r.taps), cutoff, float64(phase)/float64(r.phases))
	}
	r.window = make([]float32, r.taps/2-1)
	return r
}

// appendLowPass adds a Kaiser-windowed sinc, centred a fraction after tap taps/2-1.
// The cutoff is a share of the input's Nyquist frequency.
func appendLowPass(bank []float32, taps int, cutoff, fraction float64) []float32 {
	half, scale := float64(taps/2), cutoff/besselI0(kaiserBeta)
	for i := range taps {
		t := float64(i) - (half - 1) - fraction
		value := scale * besselI0(kaiserBeta*math.Sqrt(max(0, 1-t*t/(half*half))))
		if x := math.Pi * cutoff * t; x != 0 {
			value *= math.Sin(x) / x
		}
		bank = append(bank, float32(value))
	}
	return bank
}

func besselI0(x float64) float64 {
	sum, term := 1.0, 1.0
	for k := 1.0; term > 1e-9*sum; k++ {
		term *= x * x / (4 * k * k)
		sum += term
	}
	return sum
}

// append adds to dst all the output that can be computed so far. If last is set, it adds the rest too.
func (r *resampler) append(dst, input []float32, last bool) []float32 {
	if r.bank == nil {
		return append(dst, input...)
	}
	r.window = append(r.window, input...)
	r.taken += int64(len(input))
	total := max(0, (r.taken-r.taps/2)*r.up+r.down-1) / r.down
	if last {
		r.window = append(r.window, make([]float32, r.taps)...)
		total = (r.taken*r.up + r.down/2) / r.down
	}
	count := max(0, total-r.emitted)
	dst = slices.Grow(dst, int(count))
	out := dst[len(dst):][:count]
	// Outputs that lie up apart share their taps.
	for i := range min(count, r.up) {
		position := (r.emitted + i) * r.down
		taps := r.bank[position%r.up*r.phases/r.up*r.taps:][:r.taps]
		vec.Filter(out[i:], int(r.up), r.window[position/r.up-r.base:], int(r.down), taps)
	}
	r.emitted += count
	spent := min(r.emitted*r.down/r.up-r.base, int64(len(r.window)))
	r.window = r.window[:copy(r.window, r.window[spent:])]
	r.base += spent
	return dst[:len(dst)+int(count)]
}
