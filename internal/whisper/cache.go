package whisper

import (
	"cmp"
	"unsafe"

	"github.com/blevesearch/mmap-go"

	"indexd/internal/onnx"
)

// memory holds the caches of a batch outside Go's heap. There the garbage collector would allow as much again, and
// would clear the room for tokens that most windows never reach.
type memory struct {
	rows    int
	regions []mmap.MMap
	err     error
}

func (m *memory) free() {
	for _, region := range m.regions {
		_ = region.Unmap() // It fails only for a region that is not mapped.
	}
}

// cache is a tensor that has a row for each window of a batch.
type cache interface {
	// rows is a view of some of them, under the cache's name or the updated one.
	rows(from, to int, update bool) onnx.Tensor
	// moveRow is for a row that has a matrix for each head. It moves no more than so many lines of each.
	moveRow(to, from, lines int)
}

type cacheOf[T onnx.Element] struct {
	name  string
	shape []int
	size  int
	data  []T
}

// newCache takes the shape of one row. It must not be used if memory has an error afterwards.
func newCache[T onnx.Element](in *memory, name string, shape ...int) *cacheOf[T] {
	c := &cacheOf[T]{name: name, shape: shape, size: 1}
	for _, length := range shape {
		c.size *= length
	}
	region, err := mmap.MapRegion(nil, in.rows*c.size*int(unsafe.Sizeof(c.data[0])), mmap.COPY, mmap.ANON, 0)
	if in.err = cmp.Or(in.err, err); err == nil {
		in.regions, c.data = append(in.regions, region), unsafe.Slice((*T)(unsafe.Pointer(&region[0])), in.rows*c.size)
	}
	return c
}

func (c *cacheOf[T]) row(i int) []T { return c.data[i*c.size:][:c.size] }

func (c *cacheOf[T]) moveRow(to, from, lines int) {
	for at, matrix := 0, c.shape[1]*c.shape[2]; at < c.size; at += matrix {
		copy(c.row(to)[at:], c.row(from)[at:][:min(lines, c.shape[1])*c.shape[2]])
	}
}

func (c *cacheOf[T]) rows(from, to int, update bool) onnx.Tensor {
	name := c.name
	if update {
		name = updated(name)
	}
	return onnx.NewTensor(name, c.data[from*c.size:to*c.size], append([]int{to - from}, c.shape...)...)
}
