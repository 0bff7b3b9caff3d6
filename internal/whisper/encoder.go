package whisper

import (
	"fmt"
	"math"

	"indexd/internal/onnx"
)

// The front end that Whisper was trained with.
const (
	fftSize = 400
	hop     = 160
	// paddedSamples hold a window, with half a frame of silence before it and what the last frame needs after it.
	paddedSamples = WindowMillis*Rate/1000 - hop + fftSize
)

// encoderGraph takes the samples of a window to what each layer of the decoder attends to.
func (b *builder) encoderGraph() {
	x := b.logMel(onnx.Input[float32](&b.Graph, "samples"))
	for i, inputs := range []int{b.bands, b.width} {
		name := fmt.Sprintf("model.encoder.conv%d.", i+1)
		x = b.gelu(b.Op("Conv", onnx.Attributes{"pads": []int{1, 1}, "strides": []int{i + 1}},
			x, b.stored(name+"weight", b.width, inputs, 3), b.stored(name+"bias", b.width)))
	}
	x = b.op("Add", b.transpose(x, 0, 2, 1), b.stored("model.encoder.embed_positions.weight", frames, b.width))
	for i := range b.encoderLayers {
		layer := layerName("encoder", i)
		y, block := b.normalize(x, layer+"self_attn_layer_norm"), layer+"self_attn."
		y = b.Op("com.microsoft.MultiHeadAttention", onnx.Attributes{"num_heads": b.heads()},
			b.project(y, block+"q"), b.project(y, block+"k"), b.project(y, block+"v"))
		x = b.feedForward(b.op("Add", x, b.project(y, block+"out")), layer)
	}
	x = b.normalize(x, "model.encoder.layer_norm")
	for i := range b.decoderLayers {
		b.keysAndValues(x, i)
	}
}

// logMel is Whisper's spectrogram. Its Fourier transform is a convolution, since 400 is no power of two.
func (b *builder) logMel(samples string) string {
	const bins = fftSize/2 + 1
	var waves, filters []float32
	for i := range 2 * bins {
		for n := range fftSize {
			hann, phase := 0.5-0.5*math.Cos(2*math.Pi*float64(n)/fftSize), float64(i/bins)*math.Pi/2
			waves = append(waves, float32(hann*math.Cos(2*math.Pi*float64(i%bins*n)/fftSize+phase)))
		}
	}
	for band := range b.bands {
		low, centre, high := bandEdge(band, b.bands), bandEdge(band+1, b.bands), bandEdge(band+2, b.bands)
		for i := range 2 * bins {
			hertz := float64(i%bins) * Rate / fftSize
			triangle := max(0, min((hertz-low)/(centre-low), (high-hertz)/(high-centre)))
			filters = append(filters, float32(triangle*2/(high-low)))
		}
	}
	x := b.Op("Conv", onnx.Attributes{"strides": []int{hop}}, samples, onnx.Constant(&b.Graph, waves, 2*bins, 1, fftSize))
	x = b.op("MatMul", onnx.Constant(&b.Graph, filters, b.bands, 2*bins), b.op("Mul", x, x))
	x = b.op("Mul", b.op("Log", b.op("Max", x, b.number(1e-10))), b.number(1/(4*math.Ln10)))
	// A unit is now 40 dB. Nothing lies more than 80 dB under the peak.
	return b.op("Add", b.op("Max", x, b.op("Sub", b.op("ReduceMax", x), b.number(2))), b.number(1))
}

// bandEdge is in hertz, on Slaney's mel scale: linear up to 1,000 Hz, which is 15, and logarithmic above.
func bandEdge(i, bands int) float64 {
	step := math.Log(6.4) / 27
	mel := (15 + math.Log(Rate/2/1000)/step) * float64(i) / float64(bands+1)
	if mel < 15 {
		return mel * 1000 / 15
	}
	return 1000 * math.Exp((mel-15)*step)
}
