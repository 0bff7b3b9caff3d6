// Package tdnn runs and trains small time-delay networks: stacks of convolutions over time.
package tdnn

import (
	"sync"

	"indexd/internal/vec"
)

// Layer maps Width neighbouring rows to one, and moves on by Step rows.
type Layer struct {
	Width, Step int
	Weights     vec.Matrix
	Bias        []float32
}

// windows views the input with a row for each output row. They overlap, so nothing is copied.
func (l Layer) windows(in vec.Matrix) vec.Matrix {
	return vec.Matrix{Rows: (in.Rows-l.Width)/l.Step + 1, Cols: l.Width * in.Cols, Stride: l.Step * in.Cols, Data: in.Data}
}

// Network is a stack of layers, all but the last of them rectified.
type Network []Layer

// Reach gives the number of input rows for each output row, and how many more the network
// looks at on either side.
func (n Network) Reach() (step, margin int) {
	step, width := 1, 1
	for _, layer := range n {
		width += (layer.Width - 1) * step
		step *= layer.Step
	}
	return step, (width - step) / 2
}

// Outputs is the length of an output row.
func (n Network) Outputs() int { return len(n[len(n)-1].Bias) }

// Pass holds what each layer put out, to be used again. The zero value is ready.
type Pass struct {
	outputs []vec.Matrix
	padded  vec.Matrix
}

var passes = sync.Pool{New: func() any { return new(Pass) }}

// Forward runs the network over whole rows that include the margins. The result lasts until the
// next call.
func (p *Pass) Forward(n Network, in vec.Matrix) vec.Matrix {
	for len(p.outputs) < len(n) {
		p.outputs = append(p.outputs, vec.Matrix{})
	}
	for i, layer := range n {
		windows, out := layer.windows(in), &p.outputs[i]
		out.Resize(windows.Rows, len(layer.Bias))
		out.Fill(layer.Bias)
		vec.AddProduct(*out, windows, layer.Weights)
		if i < len(n)-1 {
			vec.Rectify(out.Data)
		}
		in = *out
	}
	return in
}

// Run gives an output row for each step of the input, which is mirrored at its ends to make
// the margins. It works in stretches that fit the processor's cache.
func (n Network) Run(in vec.Matrix) vec.Matrix {
	step, margin := n.Reach()
	stretch := max(128, 2*margin)
	out := vec.NewMatrix(in.Rows/step, n.Outputs())
	pass := passes.Get().(*Pass)
	defer passes.Put(pass)
	padded := &pass.padded
	for first := 0; first < out.Rows; first += stretch {
		last := min(first+stretch, out.Rows)
		from, to := first*step-margin, last*step+margin
		var part vec.Matrix
		if from >= 0 && to <= in.Rows {
			part = in.Slice(from, to)
		} else {
			padded.Resize(to-from, in.Cols)
			for i := range padded.Rows {
				row := max(from+i, -1-from-i) % (2 * in.Rows)
				copy(padded.Row(i), in.Row(min(row, 2*in.Rows-1-row)))
			}
			part = *padded
		}
		copy(out.Slice(first, last).Data, pass.Forward(n, part).Data)
	}
	return out
}
