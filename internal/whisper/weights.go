package whisper

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"unsafe"

	"github.com/x448/float16"
)

// maxHeaderBytes is the limit that the safetensors format sets.
const maxHeaderBytes = 100 << 20

// weights is a safetensors file: the size of a header, the header in JSON, and the tensors' bytes. It is safe for
// concurrent use.
type weights struct {
	file    *os.File
	tensors map[string]storedTensor
}

type storedTensor struct {
	Type  string `json:"dtype"`
	Shape []int  `json:"shape"`
	// Offsets count from the start of the file, once it is open.
	Offsets [2]int64 `json:"data_offsets"`
}

var bytesPerValue = map[string]int{"F32": 4, "F16": 2, "BF16": 2}

func openWeights(path string) (*weights, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	size, err := file.Seek(0, io.SeekEnd)
	w := &weights{file: file}
	if err == nil {
		w.tensors, err = readHeader(io.NewSectionReader(file, 0, size))
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
	}
	return w, nil
}

// readHeader keeps only the tensors of floating-point numbers, and checks that each lies whole in the file.
func readHeader(file *io.SectionReader) (tensors map[string]storedTensor, err error) {
	var size int64
	if err := binary.Read(file, binary.LittleEndian, &size); err != nil || size < 0 || size > maxHeaderBytes ||
		json.NewDecoder(io.LimitReader(file, size)).Decode(&tensors) != nil {
		return nil, errors.New("it is not a safetensors file")
	}
	for name, t := range tensors {
		needed := float64(bytesPerValue[t.Type])
		if needed == 0 {
			delete(tensors, name)
			continue
		}
		for _, length := range t.Shape {
			needed *= float64(max(0, length))
		}
		if t.Offsets[0] < 0 || t.Offsets[1] < t.Offsets[0] || t.Offsets[1] > file.Size()-8-size || needed != float64(t.Offsets[1]-t.Offsets[0]) {
			return nil, fmt.Errorf("it is cut short or damaged at the tensor %s", name)
		}
		t.Offsets[0] += 8 + size
		tensors[name] = t
	}
	return tensors, nil
}

// length is the size of one dimension of a tensor, or 0 if it has no such dimension.
func (w *weights) length(name string, dimension int) int {
	if shape := w.tensors[name].Shape; dimension < len(shape) {
		return shape[dimension]
	}
	return 0
}

// check fails unless a tensor has this shape.
func (w *weights) check(name string, shape ...int) error {
	if got := w.tensors[name].Shape; !slices.Equal(got, shape) {
		return fmt.Errorf("%s is not a Whisper model: its tensor %s has the shape %v, not %v", w.file.Name(), name, got, shape)
	}
	return nil
}

// read fills values from a tensor, starting at its value number first.
func (w *weights) read(values []float32, name string, first int) error {
	t := w.tensors[name]
	size := bytesPerValue[t.Type]
	// The bytes are read into the end of values, and each is taken before its place is written.
	data := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values))[(4-size)*len(values):]
	if _, err := w.file.ReadAt(data, t.Offsets[0]+int64(first)*int64(size)); err != nil {
		return fmt.Errorf("reading %s: %w", w.file.Name(), err)
	}
	switch t.Type {
	case "F32":
		for i := range values {
			values[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
		}
	case "F16":
		for i := range values {
			values[i] = float16.Frombits(binary.LittleEndian.Uint16(data[2*i:])).Float32()
		}
	case "BF16":
		for i := range values {
			values[i] = math.Float32frombits(uint32(binary.LittleEndian.Uint16(data[2*i:])) << 16)
		}
	}
	return nil
}
