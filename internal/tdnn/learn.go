package tdnn

import (
	"math"
	"math/rand/v2"

	"indexd/internal/vec"
)

// Shape is a layer's width, step and number of outputs.
type Shape struct{ Width, Step, Outputs int }

// New makes a network with random weights that keep the signal's size from layer to layer.
func New(random *rand.Rand, inputs int, shapes ...Shape) Network {
	var n Network
	for _, shape := range shapes {
		weights := vec.NewMatrix(shape.Width*inputs, shape.Outputs)
		for i := range weights.Data {
			weights.Data[i] = float32(random.NormFloat64() * math.Sqrt(2/float64(weights.Rows)))
		}
		n = append(n, Layer{shape.Width, shape.Step, weights, make([]float32, shape.Outputs)})
		inputs = shape.Outputs
	}
	return n
}

// Zeros is a network of the same shape with every weight zero: a place to sum gradients.
func (n Network) Zeros() Network {
	zeros := make(Network, len(n))
	for i, l := range n {
		zeros[i] = Layer{l.Width, l.Step, vec.NewMatrix(l.Weights.Rows, l.Weights.Cols), make([]float32, len(l.Bias))}
	}
	return zeros
}

// parameters lists the weights and biases.
func (n Network) parameters() []vec.Matrix {
	var all []vec.Matrix
	for _, l := range n {
		all = append(all, l.Weights, vec.Matrix{Rows: 1, Cols: len(l.Bias), Stride: len(l.Bias), Data: l.Bias})
	}
	return all
}

// Gradient sums a loss's derivative with respect to each weight. Each goroutine needs its own.
type Gradient struct {
	network, sums Network
	transposed    []vec.Matrix
	slopes        []vec.Matrix
}

// Backward adds the gradient of a pass, given its input and the loss's derivative at its output.
func (g *Gradient) Backward(p *Pass, in, slope vec.Matrix) {
	for i := len(g.network) - 1; i >= 0; i-- {
		layer, below := g.network[i], in
		if i > 0 {
			below = p.outputs[i-1]
		}
		vec.AddTransposedProduct(g.sums[i].Weights, layer.windows(below), slope)
		for row := range slope.Rows {
			vec.AddScaled(g.sums[i].Bias, 1, slope.Row(row))
		}
		if i == 0 {
			return
		}
		next := &g.slopes[i]
		next.Resize(below.Rows, below.Cols)
		clear(next.Data)
		// One position of the window at a time, because the windows overlap.
		for at := 0; at < layer.Weights.Rows; at += below.Cols {
			vec.AddProduct(layer.windows(*next).Columns(at, at+below.Cols), slope, g.transposed[i].Columns(at, at+below.Cols))
		}
		for j, active := range below.Data {
			// The mask is all ones unless the output was rectified. A branch here would often be mispredicted.
			mask := uint32(-int32(math.Float32bits(active)) >> 31)
			next.Data[j] = math.Float32frombits(math.Float32bits(next.Data[j]) & mask)
		}
		slope = *next
	}
}

// Learner improves a network in place by Muon (Jordan et al., 2024): gradient descent with
// momentum, in which each matrix's step is made orthogonal.
type Learner struct {
	Network   Network
	Gradients []*Gradient
	momentum  Network
}

// NewLearner prepares for training, with so many gradients to sum in parallel.
func NewLearner(n Network, gradients int) *Learner {
	l := &Learner{Network: n, momentum: n.Zeros()}
	transposed := make([]vec.Matrix, len(n))
	for range gradients {
		l.Gradients = append(l.Gradients, &Gradient{n, n.Zeros(), transposed, make([]vec.Matrix, len(n))})
	}
	l.transpose()
	return l
}

func (l *Learner) transpose() {
	for i, layer := range l.Network {
		l.Gradients[0].transposed[i] = layer.Weights.Transposed()
	}
}

// Step moves each weight by about the rate, shrinks it by the rate times the decay, and clears
// the gradients.
func (l *Learner) Step(rate, decay float32) {
	const keep = 0.9
	momenta := l.momentum.parameters()
	for i, weights := range l.Network.parameters() {
		step := vec.NewMatrix(weights.Rows, weights.Cols)
		for _, g := range l.Gradients {
			sum := g.sums.parameters()[i].Data
			vec.AddScaled(step.Data, 1, sum)
			clear(sum)
		}
		vec.Scale(momenta[i].Data, keep)
		vec.AddScaled(momenta[i].Data, 1, step.Data)
		vec.AddScaled(step.Data, keep, momenta[i].Data)
		vec.Scale(weights.Data, 1-rate*decay)
		vec.AddScaled(weights.Data, -rate*float32(math.Sqrt(float64(max(step.Rows, step.Cols)))), orthogonal(step).Data)
	}
	l.transpose()
}

// orthogonal brings a matrix's singular values near one by Newton-Schulz iteration.
func orthogonal(x vec.Matrix) vec.Matrix {
	if x.Rows < x.Cols {
		return orthogonal(x.Transposed()).Transposed()
	}
	vec.Scale(x.Data, float32(1/math.Sqrt(float64(vec.Dot(x.Data, x.Data))+1e-20)))
	const a, b, c = 3.4445, -4.7750, 2.0315
	for range 5 {
		gram, factor, next := vec.NewMatrix(x.Cols, x.Cols), vec.NewMatrix(x.Cols, x.Cols), vec.NewMatrix(x.Rows, x.Cols)
		vec.AddTransposedProduct(gram, x, x)
		vec.AddProduct(factor, gram, gram)
		vec.Scale(factor.Data, c)
		vec.AddScaled(factor.Data, b, gram.Data)
		vec.AddScaled(next.Data, a, x.Data)
		vec.AddProduct(next, x, factor)
		x = next
	}
	return x
}
