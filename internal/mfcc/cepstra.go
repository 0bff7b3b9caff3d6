package mfcc

import (
	"math"

	"indexd/internal/vec"
)

// DCT is the orthonormal type II cosine transform, as a matrix. It maps a row of bands to count cepstra, starting
// with number first.
func DCT(bands, first, count int) vec.Matrix {
	dct := vec.NewMatrix(bands, count)
	for band := range bands {
		for i := range count {
			value := math.Sqrt(2/float64(bands)) * math.Cos(math.Pi*float64(first+i)*(float64(band)+0.5)/float64(bands))
			if first+i == 0 {
				value /= math.Sqrt2
			}
			dct.Row(band)[i] = float32(value)
		}
	}
	return dct
}

// Cepstra fills dst with the transform of each row of log energies.
func Cepstra(dst, bands, dct vec.Matrix) {
	for i := range dst.Rows {
		clear(dst.Row(i))
	}
	vec.AddProduct(dst, bands, dct)
}

// Deltas fills dst with the slope of each feature over two frames on either side. The first and
// last frames stand in for those beyond.
func Deltas(dst, features vec.Matrix) {
	last := features.Rows - 1
	for i := range features.Rows {
		row := dst.Row(i)
		clear(row)
		for _, step := range [...]int{-2, -1, 1, 2} {
			vec.AddScaled(row, float32(step)/10, features.Row(min(max(i+step, 0), last)))
		}
	}
}

// Normalize gives each column a mean of zero and a variance of one.
func Normalize(features vec.Matrix) {
	mean, scale := make([]float32, features.Cols), make([]float32, features.Cols)
	for i := range features.Rows {
		vec.AddScaled(mean, 1/float32(features.Rows), features.Row(i))
	}
	for i := range features.Rows {
		row := features.Row(i)
		vec.AddScaled(row, -1, mean)
		vec.AddMultiplied(scale, row, row)
	}
	for j, sum := range scale {
		scale[j] = float32(1 / math.Sqrt(float64(sum)/float64(features.Rows)+1e-6))
	}
	for i := range features.Rows {
		vec.Multiply(features.Row(i), scale)
	}
}
