package whisper

import (
	"cmp"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sys/cpu"

	"indexd/internal/onnx"
	"indexd/internal/vec"
)

// builder writes a graph with a model's weights in it. After its first error it uses zeros for weights.
type builder struct {
	onnx.Graph
	*Model
	err error
	// matrix is used again for each layer, since garbage would take as much memory as the model.
	matrix []int8
}

func (b *builder) op(operator string, inputs ...string) string { return b.Op(operator, nil, inputs...) }

func (b *builder) output(name, x string) {
	b.Node("Identity", nil, []string{x}, name)
	b.Output(name)
}

func (b *builder) number(value float64) string {
	return onnx.Constant(&b.Graph, []float32{float32(value)})
}

func (b *builder) integers(values ...int) string {
	wide := make([]int64, len(values))
	for i, value := range values {
		wide[i] = int64(value)
	}
	return onnx.Constant(&b.Graph, wide, len(values))
}

// reshape keeps the size of a dimension that is given as 0, and works out the one that is given as -1.
func (b *builder) reshape(x string, shape ...int) string {
	return b.op("Reshape", x, b.integers(shape...))
}

func (b *builder) transpose(x string, order ...int) string {
	return b.Op("Transpose", onnx.Attributes{"perm": order}, x)
}

// stored puts a tensor of the model in the graph as it is.
func (b *builder) stored(name string, shape ...int) string {
	size := 1
	for _, length := range shape {
		size *= length
	}
	values := make([]float32, size)
	if b.err = cmp.Or(b.err, b.weights.check(name, shape...)); b.err == nil {
		b.err = b.weights.read(values, name, 0)
	}
	return onnx.Constant(&b.Graph, values, shape...)
}

func (b *builder) normalize(x, name string) string {
	return b.op("LayerNormalization", x, b.stored(name+".weight", b.width), b.stored(name+".bias", b.width))
}

func (b *builder) gelu(x string) string { return b.op("com.microsoft.FastGelu", x) }

// linear is a fully connected layer.
func (b *builder) linear(x, name string, inputs, outputs int) string {
	bias := ""
	if _, biased := b.weights.tensors[name+".bias"]; biased {
		bias = b.stored(name+".bias", outputs)
	}
	return b.multiply(x, name, inputs, outputs, bias)
}

// multiply works in integers. The runtime rounds x to 8 bits as it comes, with one scale for all its rows.
func (b *builder) multiply(x, name string, inputs, outputs int, bias string) string {
	matrix, scales := b.rounded(name+".weight", inputs, outputs)
	return b.op("com.microsoft.DynamicQuantizeMatMul", x, onnx.Constant(&b.Graph, matrix, inputs, outputs), onnx.Constant(&b.Graph, scales, outputs), "", bias)
}

// largestWeight is the range of the signed factor in a product of bytes. An x86 processor without VNNI adds two
// products in 16 bits, which overflows unless that factor stays within 7 bits.
func largestWeight() float32 {
	if runtime.GOARCH == "amd64" && !cpu.X86.HasAVX512VNNI && !cpu.X86.HasAVXVNNI {
		return 63
	}
	return 127
}

// rounded reads a matrix that has a row for each output, and returns it transposed and in integers, with the
// scale of each output. The matrix is valid until the next call.
func (b *builder) rounded(name string, inputs, outputs int) (matrix []int8, scales []float32) {
	// So many rows fill a cache line of the transposed matrix.
	const rowsPerRead = 64
	b.matrix = slices.Grow(b.matrix[:0], inputs*outputs)
	matrix, scales = b.matrix[:inputs*outputs], make([]float32, outputs)
	rows := make([]float32, rowsPerRead*inputs)
	b.err = cmp.Or(b.err, b.weights.check(name, outputs, inputs))
	for first := 0; first < outputs && b.err == nil; first += rowsPerRead {
		count := min(rowsPerRead, outputs-first)
		b.err = b.weights.read(rows[:count*inputs], name, first*inputs)
		for i := range count {
			row := rows[i*inputs:][:inputs]
			peak := vec.Max(row)
			vec.Scale(row, -1)
			scales[first+i] = max(peak, vec.Max(row), 1e-12) / largestWeight()
			vec.Scale(row, -1/scales[first+i])
		}
		for j := range inputs {
			for i := range count {
				matrix[j*outputs+first+i] = int8(math.RoundToEven(float64(rows[i*inputs+j])))
			}
		}
	}
	return matrix, scales
}

// project is one of the four square layers of an attention block.
func (b *builder) project(x, name string) string { return b.linear(x, name+"_proj", b.width, b.width) }

// feedForward is the last part of every layer.
func (b *builder) feedForward(x, layer string) string {
	hidden := b.gelu(b.linear(b.normalize(x, layer+"final_layer_norm"), layer+"fc1", b.width, 4*b.width))
	// A few rows have huge values here, and one scale would round all the others away. So each row gets its own.
	peaks := b.op("Max", b.op("ReduceMax", hidden, b.integers(-1)), b.number(1))
	y := b.op("Mul", b.multiply(b.op("Div", hidden, peaks), layer+"fc2", 4*b.width, b.width, ""), peaks)
	return b.op("Add", x, b.op("Add", y, b.stored(layer+"fc2.bias", b.width)))
}
