package main

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"indexd/internal/vec"
	"indexd/speakers"
)

// remembering keeps the networks' answers, because each recording is analysed twice.
type remembering struct {
	speakers.Networks
	answers sync.Map
}

func (r *remembering) answer(samples []float32, compute func() ([]float32, error)) ([]float32, error) {
	key := xxhash.Sum64(unsafe.Slice((*byte)(unsafe.Pointer(&samples[0])), 4*len(samples)))
	if known, found := r.answers.Load(key); found {
		values, _ := known.([]float32)
		return slices.Clone(values), nil
	}
	values, err := compute()
	r.answers.Store(key, slices.Clone(values))
	return values, err
}

func (r *remembering) Embed(samples []float32) ([]float32, error) {
	return r.answer(samples, func() ([]float32, error) { return r.Embedder.Embed(samples) })
}

func (r *remembering) Segment(samples []float32) (vec.Matrix, error) {
	values, err := r.answer(samples, func() ([]float32, error) {
		frames, err := r.Segmenter.Segment(samples)
		return frames.Data, err
	})
	return vec.Matrix{Rows: speakers.SegmenterFrames, Cols: speakers.SegmenterClasses, Stride: speakers.SegmenterClasses, Data: values}, err
}
