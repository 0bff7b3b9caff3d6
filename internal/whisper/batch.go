package whisper

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"indexd/internal/onnx"
	"indexd/internal/vec"
)

// rows is the size of a batch. A step of the decoder reads all its weights, whether for one window or for
// several, so more rows are faster. A larger model gets fewer, to save memory.
func (m *Model) rows() int {
	const fewest, most, budget = 4, 12, 256 << 20
	rowBytes := m.decoderLayers * 2 * m.width * (frames + 4*maxTokens)
	return min(max(budget/rowBytes, fewest), most)
}

// Task is the work on one window.
type Task struct {
	// Samples are no longer than WindowMillis.
	Samples []float32
	// Listen is called once they are encoded.
	Listen func(*Window)
}

// batch is the windows that are being decoded together. A window that is finished gives its row to the next.
type batch struct {
	*Model
	windows []*Window
	padded  []float32
	memory  *memory
	// audio is written once for each window, and text grows with each token.
	audio, text                   []cache
	embedded, mask, scores, focus *cacheOf[float32]
	position                      *cacheOf[int32]
}

// Run does the tasks that next gives, several at a time, until it gives nil and all are finished. A task that ends
// may give next more to do.
func (m *Model) Run(ctx context.Context, next func() (*Task, error)) error {
	b, err := m.newBatch()
	if err != nil {
		return err
	}
	defer b.close()
	for ctx.Err() == nil {
		var task *Task
		var err error
		if len(b.windows) < m.rows() {
			task, err = next()
		}
		switch {
		case err != nil:
		case task != nil:
			err = b.start(task)
		case len(b.windows) > 0:
			err = b.step()
		default:
			return nil
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (m *Model) newBatch() (*batch, error) {
	b := &batch{Model: m, padded: make([]float32, paddedSamples), memory: &memory{rows: m.rows()}}
	b.embedded, b.position = newCache[float32](b.memory, "embedded", 1, m.width), newCache[int32](b.memory, "positions")
	b.mask = newCache[float32](b.memory, "mask", 1, 1, frames)
	b.scores, b.focus = newCache[float32](b.memory, "scores", 1, m.tokens), newCache[float32](b.memory, "focus", 1, frames)
	for layer := range m.decoderLayers {
		b.audio = append(b.audio, m.audioCaches(b.memory, layer)...)
		for _, name := range []string{"text keys", "text values"} {
			b.text = append(b.text, newCache[float32](b.memory, numbered(name, layer), m.heads(), maxTokens, headSize))
		}
	}
	if b.memory.err != nil {
		b.close()
		return nil, fmt.Errorf("getting memory for Whisper: %w", b.memory.err)
	}
	return b, nil
}

func (b *batch) close() {
	for _, w := range b.windows {
		w.stop()
	}
	b.memory.free()
}

// start encodes a window into the next row.
func (b *batch) start(task *Task) error {
	row := len(b.windows)
	clear(b.padded)
	copy(b.padded[fftSize/2:], task.Samples)
	if err := b.encoder.Run([]onnx.Tensor{onnx.NewTensor("samples", b.padded, 1, 1, paddedSamples)}, views(b.audio, row, row+1, false)); err != nil {
		return fmt.Errorf("running Whisper's encoder: %w", err)
	}
	w := &Window{vocabulary: b.vocabulary, mask: make([]float32, frames)}
	w.resume, w.stop = iter.Pull(func(yield func(struct{}) bool) {
		w.wait = yield
		task.Listen(w)
	})
	if _, waiting := w.resume(); waiting {
		b.windows = append(b.windows, w)
	}
	return nil
}

func views(caches []cache, from, to int, update bool) (tensors []onnx.Tensor) {
	for _, c := range caches {
		tensors = append(tensors, c.rows(from, to, update))
	}
	return tensors
}

// step gives the decoder the token that each window waits with, and lets each go on to its next.
func (b *batch) step() error {
	n := len(b.windows)
	for row, w := range b.windows {
		if err := b.weights.read(b.embedded.row(row), tokenEmbedding+".weight", w.token*b.width); err != nil {
			return err
		}
		vec.AddScaled(b.embedded.row(row), 1, b.positions[w.position*b.width:][:b.width])
		b.position.data[row] = int32(w.position)
		copy(b.mask.row(row), w.mask)
	}
	inputs := views(slices.Concat([]cache{b.embedded, b.position, b.mask}, b.audio, b.text), 0, n, false)
	outputs := append(views([]cache{b.scores, b.focus}, 0, n, false), views(b.text, 0, n, true)...)
	if err := b.decoder.Run(inputs, outputs); err != nil {
		return fmt.Errorf("running Whisper's decoder: %w", err)
	}
	for row, w := range slices.Backward(b.windows) {
		w.scores, w.focus = b.scores.row(row), b.focus.row(row)
		if _, waiting := w.resume(); !waiting {
			b.remove(row)
		}
	}
	return nil
}

// remove moves the last window into the row of one that is finished.
func (b *batch) remove(row int) {
	last := len(b.windows) - 1
	if row < last {
		for _, c := range b.audio {
			c.moveRow(row, last, frames)
		}
		for _, c := range b.text {
			c.moveRow(row, last, b.windows[last].position)
		}
	}
	b.windows[row] = b.windows[last]
	b.windows = b.windows[:last]
}
