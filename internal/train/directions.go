package train

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"indexd/internal/parallel"
	"indexd/internal/vec"
)

// principal finds the directions in which rows vary most, as unit rows, with the variance along
// each. It uses subspace iteration from a random start.
func principal(rows vec.Matrix, count int, random *rand.Rand) (vec.Matrix, []float32) {
	size := (count + count/8 + 63) / 64 * 64
	weights := vec.NewMatrix(rows.Rows, size)
	for i := range weights.Data {
		weights.Data[i] = float32(random.NormFloat64())
	}
	var directions vec.Matrix
	for range 3 {
		directions = vec.NewMatrix(rows.Cols, size)
		vec.AddTransposedProduct(directions, rows, weights)
		rotation, values := eigen(directions)
		directions = product(directions, rotation)
		for i := range directions.Rows {
			for j, value := range values {
				directions.Row(i)[j] /= float32(math.Sqrt(float64(max(value, values[0]*1e-6))))
			}
		}
		weights = product(rows, directions)
	}
	rotation, values := eigen(weights)
	vec.Scale(values, 1/float32(rows.Rows))
	return product(directions, rotation).Transposed().Slice(0, count), values[:count]
}

func product(a, b vec.Matrix) vec.Matrix {
	out := vec.NewMatrix(a.Rows, b.Cols)
	const strip = 64
	parallel.For((a.Rows+strip-1)/strip, func(i int) {
		from, to := i*strip, min(a.Rows, (i+1)*strip)
		vec.AddProduct(out.Slice(from, to), a.Slice(from, to), b)
	})
	return out
}

// eigen gives the eigenvectors of xᵀx as columns, and their values, largest first.
func eigen(x vec.Matrix) (vec.Matrix, []float32) {
	n := x.Cols
	gram, symmetric := vec.NewMatrix(n, n), mat.NewSymDense(n, nil)
	vec.AddTransposedProduct(gram, x, x)
	for i := range n {
		for j, v := range gram.Row(i) {
			symmetric.SetSym(i, j, float64(v))
		}
	}
	var solution mat.EigenSym
	var columns mat.Dense
	solution.Factorize(symmetric, true)
	solution.VectorsTo(&columns)
	vectors, values := vec.NewMatrix(n, n), make([]float32, n)
	for j, value := range solution.Values(nil) {
		values[n-1-j] = float32(value)
		for i := range n {
			vectors.Row(i)[n-1-j] = float32(columns.At(i, j))
		}
	}
	return vectors, values
}

// centre subtracts the mean row from each, and returns it.
func centre(rows vec.Matrix) []float32 {
	mean := make([]float32, rows.Cols)
	for i := range rows.Rows {
		vec.AddScaled(mean, 1/float32(rows.Rows), rows.Row(i))
	}
	for i := range rows.Rows {
		vec.AddScaled(rows.Row(i), -1, mean)
	}
	return mean
}
