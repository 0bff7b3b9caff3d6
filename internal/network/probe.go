package network

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"indexd/internal/mfcc"
	"indexd/internal/onnx"
	"indexd/internal/vec"
	"indexd/speakers"
)

// probeAnswer is the probe's embedding by kaldi-native-fbank and the network in PyTorch.
//
//go:embed probe.json
var probeAnswer []byte

// minProbeCosine allows for rounding, which differs between processors, runtimes and exports.
const minProbeCosine = 0.9999

// probeEmbedder recognises the speaker network by its output for a test signal, since two exports of it differ in
// their bytes. The cohort and calibration are valid only for this network; another would give wrong names.
func probeEmbedder(session *onnx.Session) error {
	var want [Dim]float32
	if err := json.Unmarshal(probeAnswer, &want); err != nil {
		return err
	}
	got, err := (&Embedder{session}).Embed(probe())
	if err != nil {
		return err
	}
	cosine := vec.Dot(got, want[:])
	if cosine >= minProbeCosine {
		return nil
	}
	return fmt.Errorf("its answer to a test signal has a cosine of %.4f with the right one", cosine)
}

// segmenterAnswer is each class's mean log probability over the repeated probe, by the published file
// in Python's onnxruntime.
var segmenterAnswer = [speakers.SegmenterClasses]float32{-4.8662, -5.2994, -4.4251, -0.8319, -5.2447, -4.2964, -1.5104}

// segmenterTolerance allows for rounding, as minProbeCosine does.
const segmenterTolerance = 0.02

// probeSegmenter recognises the segmentation network by what it computes.
func probeSegmenter(session *onnx.Session) error {
	signal := probe()
	frames, err := (&Segmenter{session}).Segment(slices.Repeat(signal, speakers.SegmenterSamples/len(signal)))
	if err != nil {
		return err
	}
	difference := segmenterAnswer
	for i := range frames.Rows {
		vec.AddScaled(difference[:], -1/float32(frames.Rows), frames.Row(i))
	}
	distance := math.Sqrt(float64(vec.Dot(difference[:], difference[:])))
	if distance <= segmenterTolerance {
		return nil
	}
	return fmt.Errorf("its answer to a test signal is %.3f away from the right one", distance)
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
