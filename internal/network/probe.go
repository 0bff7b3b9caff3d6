package network

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"math"

	"indexd/internal/vec"
	"indexd/pipeline/mfcc"
)

// probeAnswer is the probe's embedding by kaldi-native-fbank and the network in PyTorch.
//
//go:embed probe.json
var probeAnswer []byte

// minProbeCosine allows for rounding, which differs between processors, runtimes and exports.
const minProbeCosine = 0.9999

// answerProbe recognises the network by what it computes, since two exports of it differ in their bytes.
// Cohort and calibration hold for this network only, and another one would give wrong names.
func (n *Network) answerProbe() error {
	var want [Dim]float32
	if err := json.Unmarshal(probeAnswer, &want); err != nil {
		return err
	}
	got, err := n.Embed(probe())
	if err != nil {
		return err
	}
	cosine := vec.Dot(got, want[:])
	if cosine >= minProbeCosine {
		return nil
	}
	return fmt.Errorf("its answer to a test signal has a cosine of %.4f with the right one", cosine)
}

// probe is two seconds of a vowel-like buzz, whose pitch, formant and loudness move, over a little noise.
func probe() []float32 {
	samples := make([]float32, 2*mfcc.Rate)
	noise := uint32(1)
	for i := range samples {
		t := float64(i) / mfcc.Rate
		phase := 2*math.Pi*140*t + 20*math.Sin(2*math.Pi*1.3*t)
		sawtooth := math.Mod(phase, 2*math.Pi)/math.Pi - 1
		formant := math.Sin((7 + 4*math.Sin(2*math.Pi*2.1*t)) * math.Pi * sawtooth)
		loudness := 0.6 + 0.4*math.Sin(2*math.Pi*3.7*t)
		noise = noise*1664525 + 1013904223
		samples[i] = float32(0.1*loudness*formant*(1-sawtooth*sawtooth)*(1-sawtooth) + 0.004*(float64(noise)/(1<<32)-0.5))
	}
	return samples
}
