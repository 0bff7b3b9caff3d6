package whisper

import (
	"fmt"
	"slices"

	"indexd/internal/onnx"
)

// decoderGraph takes one token in each row of a batch to the scores of the next. The rows may be at different
// positions in their texts.
func (b *builder) decoderGraph() {
	x := onnx.Input[float32](&b.Graph, "embedded")
	positions, mask := onnx.Input[int32](&b.Graph, "positions"), onnx.Input[float32](&b.Graph, "mask")
	var focus []string
	for i := range b.decoderLayers {
		layer := layerName("decoder", i)
		x = b.op("Add", x, b.selfAttention(b.normalize(x, layer+"self_attn_layer_norm"), positions, i))
		y, attention := b.crossAttention(b.normalize(x, layer+"encoder_attn_layer_norm"), mask, i)
		x = b.feedForward(b.op("Add", x, y), layer)
		if shares := b.alignmentShares(i); slices.Max(shares) > 0 {
			focus = append(focus, b.op("MatMul", onnx.Constant(&b.Graph, shares, 1, b.heads()), b.reshape(attention, 0, 0, frames)))
		}
	}
	b.output("focus", b.op("Sum", focus...))
	b.output("scores", b.linear(b.normalize(x, "model.decoder.layer_norm"), tokenEmbedding, b.width, b.tokens))
}

// selfAttention looks back at the text so far. The operator adds to the cache in place, if the cache is
// given as both its input and its output.
func (b *builder) selfAttention(x, positions string, layer int) string {
	block := layerName("decoder", layer) + "self_attn."
	keys, values, y := numbered("text keys", layer), numbered("text values", layer), numbered("text", layer)
	b.Node("com.microsoft.GroupQueryAttention", onnx.Attributes{"num_heads": b.heads(), "kv_num_heads": b.heads()}, []string{
		b.project(x, block+"q"), b.project(x, block+"k"), b.project(x, block+"v"),
		onnx.Input[float32](&b.Graph, keys), onnx.Input[float32](&b.Graph, values), positions, onnx.Constant(&b.Graph, []int32{maxTokens}),
	}, y, updated(keys), updated(values))
	b.Output(updated(keys))
	b.Output(updated(values))
	return b.project(y, block+"out")
}

// alignmentShares weighs the heads of a layer. Only a few heads follow the speech in time.
func (m *Model) alignmentShares(layer int) []float32 {
	shares := make([]float32, m.heads())
	for head := range shares {
		// A model that does not list them has them among its later layers.
		if slices.Contains(m.AlignmentHeads, [2]int{layer, head}) || len(m.AlignmentHeads) == 0 && layer >= m.decoderLayers/2 {
			shares[head] = 1
		}
	}
	return shares
}

func layerName(half string, i int) string { return fmt.Sprintf("model.%s.layers.%d.", half, i) }

func numbered(name string, layer int) string { return fmt.Sprint(name, " ", layer) }

func updated(name string) string { return "updated " + name }
