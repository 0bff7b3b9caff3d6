package whisper

import (
	"math"

	"indexd/internal/onnx"
)

// For every token, the decoder reads the keys and values of all frames, which is more than fits a processor's
// cache. So they are kept as bytes. The runtime has a quick product of one unsigned vector and a signed matrix.
// Without VNNI that adds two products in 16 bits, so one of the two factors must stay within 7 bits.
const (
	largestKey, largestQuery       = 127, 63
	largestValue, largestAttention = 63, 255
)

// audioCaches are what keysAndValues writes, and crossAttention reads.
func (m *Model) audioCaches(in *memory, layer int) []cache {
	return []cache{
		newCache[int8](in, numbered("keys", layer), m.heads(), headSize, frames),
		newCache[int8](in, numbered("values", layer), m.heads(), frames, headSize),
		newCache[float32](in, numbered("key sums", layer), m.heads(), 1, frames),
		newCache[float32](in, numbered("key scales", layer), m.heads(), 1, headSize),
		newCache[float32](in, numbered("value scales", layer), m.heads(), 1, headSize),
		newCache[float32](in, numbered("value means", layer), m.heads(), 1, headSize),
	}
}

// keysAndValues ends the encoder with what one layer of the decoder attends to.
func (b *builder) keysAndValues(encoded string, layer int) {
	block := layerName("decoder", layer) + "encoder_attn."
	output := func(name, x string) { b.output(numbered(name, layer), x) }
	byHead := func(x string, order ...int) string {
		return b.transpose(b.reshape(x, 1, -1, b.heads(), headSize), order...)
	}
	// Attention is the same if all keys are shifted alike, so their mean is not needed.
	keys, scales, _ := b.roundChannels(b.project(encoded, block+"k"), largestKey)
	keys = byHead(keys, 0, 2, 3, 1)
	output("keys", keys)
	output("key scales", byHead(b.op("Mul", scales, b.number(1/math.Sqrt(headSize))), 0, 2, 1, 3))
	offset := make([]uint8, headSize)
	for i := range offset {
		offset[i] = largestQuery
	}
	output("key sums", b.product(onnx.Constant(&b.Graph, offset, 1, headSize), keys))

	values, scales, means := b.roundChannels(b.project(encoded, block+"v"), largestValue)
	output("values", byHead(values, 0, 2, 1, 3))
	output("value scales", byHead(scales, 0, 2, 1, 3))
	output("value means", byHead(means, 0, 2, 1, 3))
}

// roundChannels writes each channel of x, over all frames, as integers times a scale, plus a mean.
func (b *builder) roundChannels(x string, largest float64) (integers, scales, means string) {
	// The runtime reduces quickly only along the last axis.
	channels := b.transpose(x, 0, 2, 1)
	means = b.op("ReduceMean", channels, b.integers(-1))
	scales = b.reshape(b.scaleOf(b.op("Abs", b.op("Sub", channels, means)), largest), b.width)
	means = b.reshape(means, b.width)
	x = b.op("Sub", x, means)
	return b.op("QuantizeLinear", b.op("Div", x, scales), b.number(1), onnx.Constant(&b.Graph, []int8{0})), scales, means
}

// scaleOf is what x must be divided by, for the peak of each row to become largest.
func (b *builder) scaleOf(x string, largest float64) string {
	return b.op("Div", b.op("Max", b.op("ReduceMax", x, b.integers(-1)), b.number(1e-12)), b.number(largest))
}

// product multiplies unsigned by signed bytes.
func (b *builder) product(vector, matrix string) string {
	return b.Op("Cast", onnx.Attributes{"to": onnx.TypeOf[float32]()}, b.op("MatMulInteger", vector, matrix))
}

// crossAttention listens to the audio. It also returns each head's attention to each frame.
func (b *builder) crossAttention(x, mask string, layer int) (y, attention string) {
	block := layerName("decoder", layer) + "encoder_attn."
	bytes := func(name string) string { return onnx.Input[int8](&b.Graph, numbered(name, layer)) }
	floats := func(name string) string { return onnx.Input[float32](&b.Graph, numbered(name, layer)) }
	unsigned := func(x, scale string, offset uint8) string {
		return b.op("QuantizeLinear", b.op("Div", x, scale), b.number(1), onnx.Constant(&b.Graph, []uint8{offset}))
	}
	query := b.op("Mul", b.reshape(b.project(x, block+"q"), 0, b.heads(), 1, headSize), floats("key scales"))
	scale := b.scaleOf(b.op("Abs", query), largestQuery)
	// The query is made unsigned by an offset, whose product with the keys is taken off again.
	scores := b.op("Sub", b.product(unsigned(query, scale, largestQuery), bytes("keys")), floats("key sums"))
	attention = b.op("Softmax", b.op("Add", b.op("Mul", scores, scale), mask))

	// The frames whose attention is rounded to nothing count with the mean value.
	scale = b.scaleOf(attention, largestAttention)
	y = b.op("Mul", b.product(unsigned(attention, scale, 0), bytes("values")), scale)
	y = b.op("Add", b.op("Mul", y, floats("value scales")), floats("value means"))
	return b.project(b.reshape(y, 0, 1, b.width), block+"out"), attention
}
