package mfcc

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/dsp/window"
	"gonum.org/v1/gonum/floats"

	"indexd/internal/vec"
)

// textbook computes one frame's log energies and cepstra the slow way, with gonum's window and
// transforms and HTK's mel scale.
func textbook(samples []float32, frame int) (logs, cepstra []float64, total float64) {
	x := make([]float64, 512)
	for i := range 480 {
		if x[i] = float64(samples[frame*160+i]); frame+i > 0 {
			x[i] -= float64(samples[frame*160+i-1])
		}
	}
	window.Hann(x[:480])
	toMel := func(hertz float64) float64 { return 2595 * math.Log10(1+hertz/700) }
	edges, logs := floats.Span(make([]float64, 66), toMel(70), toMel(7600)), make([]float64, 64)
	for bin, c := range fourier.NewFFT(512).Coefficients(nil, x) {
		for band := range logs {
			m, left, centre, right := toMel(float64(bin)*31.25), edges[band], edges[band+1], edges[band+2]
			logs[band] += math.Pow(cmplx.Abs(c), 2) * max(0, min((m-left)/(centre-left), (right-m)/(right-centre)))
		}
	}
	total = math.Log(floats.Sum(logs))
	for band, energy := range logs {
		logs[band] = math.Log(energy)
	}
	// FFTPACK's backward quarter-wave transform is four times the plain type II sum.
	cepstra = fourier.NewQuarterWaveFFT(64).CosSequence(nil, logs)
	floats.Scale(math.Sqrt(2.0/64)/4, cepstra)
	cepstra[0] /= math.Sqrt2
	return logs, cepstra, total
}

func TestFeaturesMatchAnIndependentImplementation(t *testing.T) {
	random, samples := rand.New(rand.NewPCG(1, 0)), make([]float32, 9000)
	for i := range samples {
		samples[i] = float32(0.3*math.Sin(float64(i*i)/9000) + 0.05*random.NormFloat64())
	}
	bands, energy := NewBank(Standard()).Compute(samples)
	if bands.Rows != 54 {
		t.Fatalf("%d frames, want 54", bands.Rows)
	}
	cepstra, deltas := vec.NewMatrix(bands.Rows, 20), vec.NewMatrix(bands.Rows, 20)
	Cepstra(cepstra, bands, DCT(Bands, 0, 20))
	Deltas(deltas, cepstra)
	want := func(frame int) []float64 {
		_, c, _ := textbook(samples, min(max(frame, 0), bands.Rows-1))
		return c
	}
	for frame := range bands.Rows {
		expect := func(what string, got []float32, want []float64) {
			for i, value := range got {
				if !(math.Abs(float64(value)-want[i]) < 2e-3) {
					t.Fatalf("frame %d: %s %d is %g, want %g", frame, what, i, value, want[i])
				}
			}
		}
		logs, _, total := textbook(samples, frame)
		slopes := make([]float64, Bands)
		for step := -2; step <= 2; step++ {
			floats.AddScaled(slopes, float64(step)/10, want(frame+step))
		}
		expect("band", bands.Row(frame), logs)
		expect("energy", energy[frame:frame+1], []float64{total})
		expect("cepstrum", cepstra.Row(frame), want(frame))
		expect("delta", deltas.Row(frame), slopes)
	}
}

func BenchmarkBank(b *testing.B) {
	bank, minute := NewBank(Standard()), make([]float32, 60*Rate)
	for b.Loop() {
		bank.Compute(minute)
	}
}
