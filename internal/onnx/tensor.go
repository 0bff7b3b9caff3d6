package onnx

import (
	"unsafe"

	"indexd/internal/lists"
)

// Element is a type that tensors hold.
type Element interface {
	float32 | uint8 | int8 | int32 | int64
}

// TypeOf is an element's number in ONNX files and in the runtime's API.
func TypeOf[T Element]() int {
	switch any(*new(T)).(type) {
	case float32:
		return 1
	case uint8:
		return 2
	case int8:
		return 3
	case int32:
		return 6
	}
	return 7
}

// Tensor is a named input or output of a model.
type Tensor struct {
	name        string
	shape       []int64
	elementType int
	data        []byte
}

// NewTensor shares the memory of data.
func NewTensor[T Element](name string, data []T, shape ...int) Tensor {
	return Tensor{
		name: name, shape: lists.Map(shape, func(n int) int64 { return int64(n) }), elementType: TypeOf[T](),
		data: unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(data))), len(data)*int(unsafe.Sizeof(data[0]))),
	}
}
