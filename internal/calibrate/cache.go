package main

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"indexd/internal/vec"
	"indexd/speakers"
)

// cachedNetworks caches the networks' results, because each recording is analysed twice.
type cachedNetworks struct {
	speakers.Networks
	results sync.Map
}

func (r *cachedNetworks) cached(samples []float32, compute func() ([]float32, error)) ([]float32, error) {
	key := xxhash.Sum64(unsafe.Slice((*byte)(unsafe.Pointer(&samples[0])), 4*len(samples)))
	if known, found := r.results.Load(key); found {
		values, _ := known.([]float32)
		return slices.Clone(values), nil
	}
	values, err := compute()
	r.results.Store(key, slices.Clone(values))
	return values, err
}

func (r *cachedNetworks) Embed(samples []float32) ([]float32, error) {
	return r.cached(samples, func() ([]float32, error) { return r.Embedder.Embed(samples) })
}

func (r *cachedNetworks) Segment(samples []float32) (vec.Matrix, error) {
	values, err := r.cached(samples, func() ([]float32, error) {
		frames, err := r.Segmenter.Segment(samples)
		return frames.Data, err
	})
	return vec.Matrix{Rows: speakers.SegmenterFrames, Cols: speakers.SegmenterClasses, Stride: speakers.SegmenterClasses, Data: values}, err
}
