// Package vec holds the float32 kernels that analysis spends its time in. Each has a plain Go
// form, and an AVX2 and FMA form that is chosen at run time; GODEBUG=cpu.avx2=off turns that off.
package vec

import (
	"math"
	"math/bits"
)

// width is the number of values in a vector register. The vector forms take whole registers,
// and the plain forms take what is left.
const width = 8

// whole is how many of n values the vector forms take.
func whole(n int) int {
	if !accelerated {
		return 0
	}
	return n &^ (width - 1)
}

// Dot is the inner product of a and the first len(a) values of b.
func Dot(a, b []float32) float32 {
	b = b[:len(a)]
	n := whole(len(a))
	sum := dotPlain(a[n:], b[n:])
	if n > 0 {
		sum += dotVector(&a[0], &b[0], n)
	}
	return sum
}

func dotPlain(a, b []float32) (sum float32) {
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}

// AddScaled adds scale times x to the first len(x) values of dst.
func AddScaled(dst []float32, scale float32, x []float32) {
	dst = dst[:len(x)]
	n := whole(len(x))
	if n > 0 {
		addScaledVector(&dst[0], scale, &x[0], n)
	}
	addScaledPlain(dst[n:], scale, x[n:])
}

func addScaledPlain(dst []float32, scale float32, x []float32) {
	for i, v := range x {
		dst[i] += scale * v
	}
}

// Scale multiplies x by a factor.
func Scale(x []float32, factor float32) {
	n := whole(len(x))
	if n > 0 {
		scaleVector(&x[0], factor, n)
	}
	scalePlain(x[n:], factor)
}

func scalePlain(x []float32, factor float32) {
	for i := range x {
		x[i] *= factor
	}
}

// Multiply multiplies the first len(x) values of dst by those of x.
func Multiply(dst, x []float32) {
	dst = dst[:len(x)]
	n := whole(len(x))
	if n > 0 {
		multiplyVector(&dst[0], &x[0], n)
	}
	multiplyPlain(dst[n:], x[n:])
}

func multiplyPlain(dst, x []float32) {
	for i, v := range x {
		dst[i] *= v
	}
}

// AddMultiplied adds a[i]·b[i] to the first len(a) values of dst.
func AddMultiplied(dst, a, b []float32) {
	dst, b = dst[:len(a)], b[:len(a)]
	n := whole(len(a))
	if n > 0 {
		addMultipliedVector(&dst[0], &a[0], &b[0], n)
	}
	addMultipliedPlain(dst[n:], a[n:], b[n:])
}

func addMultipliedPlain(dst, a, b []float32) {
	for i, v := range a {
		dst[i] += v * b[i]
	}
}

// Normalize scales x to a length of one, unless it is zero, and returns the length that it had.
func Normalize(x []float32) float32 {
	length := float32(math.Sqrt(float64(Dot(x, x))))
	if length > 0 {
		Scale(x, 1/length)
	}
	return length
}

// Max is the largest value of x, or -Inf if there is none.
func Max(x []float32) float32 {
	n := whole(len(x))
	largest := maxPlain(x[n:])
	if n > 0 {
		largest = max(largest, maxVector(&x[0], n))
	}
	return largest
}

func maxPlain(x []float32) float32 {
	largest := float32(math.Inf(-1))
	for _, v := range x {
		if v > largest {
			largest = v
		}
	}
	return largest
}

// Above appends to dst the indices of the values of x that are at least limit, in order. It is quick when they are
// few.
func Above(dst []int, x []float32, limit float32) []int {
	n := whole(len(x))
	for first := 0; first < n; first += 64 {
		for mask := aboveVector(&x[first], limit, min(64, n-first)); mask != 0; mask &= mask - 1 {
			dst = append(dst, first+bits.TrailingZeros64(mask))
		}
	}
	return abovePlain(dst, x, limit, n)
}

func abovePlain(dst []int, x []float32, limit float32, from int) []int {
	for i := from; i < len(x); i++ {
		if x[i] >= limit {
			dst = append(dst, i)
		}
	}
	return dst
}

// Rectify replaces negative values by zero.
func Rectify(x []float32) {
	n := whole(len(x))
	if n > 0 {
		rectifyVector(&x[0], n)
	}
	rectifyPlain(x[n:])
}

func rectifyPlain(x []float32) {
	for i, v := range x {
		x[i] = max(v, 0)
	}
}

// leastExponent keeps results, and products of them, clear of the slow denormal numbers.
const leastExponent = -40

// Exp replaces each x by exp(x - shift), and returns the sum. Exponents count as at least -40,
// and must be below 88.
func Exp(x []float32, shift float32) float32 {
	n := whole(len(x))
	sum := expPlain(x[n:], shift)
	if n > 0 {
		sum += expVector(&x[0], shift, n)
	}
	return sum
}

func expPlain(x []float32, shift float32) (sum float32) {
	least := float32(math.Exp(leastExponent))
	for i, v := range x {
		x[i] = least
		if v-shift > leastExponent {
			x[i] = float32(math.Exp(float64(v - shift)))
		}
		sum += x[i]
	}
	return sum
}

// Log replaces each x by its natural logarithm, or by that of a positive floor if that is larger
// or x is not a number.
func Log(x []float32, floor float32) {
	n := whole(len(x))
	if n > 0 {
		logVector(&x[0], floor, n)
	}
	logPlain(x[n:], floor)
}

func logPlain(x []float32, floor float32) {
	for i, v := range x {
		if !(v > floor) {
			v = floor
		}
		x[i] = float32(math.Log(float64(min(v, math.MaxFloat32))))
	}
}

// Widen converts bytes, read as signed numbers, into the first len(x) values of dst.
func Widen(dst []float32, x []byte) {
	clear(dst[:len(x)])
	AddWidened(dst, 1, x)
}

// AddWidened is AddScaled for signed bytes.
func AddWidened(dst []float32, scale float32, x []byte) {
	dst = dst[:len(x)]
	n := whole(len(x))
	if n > 0 {
		addWidenedVector(&dst[0], scale, &x[0], n)
	}
	addWidenedPlain(dst[n:], scale, x[n:])
}

func addWidenedPlain(dst []float32, scale float32, x []byte) {
	for i, v := range x {
		dst[i] += scale * float32(int8(v))
	}
}

// DotWidened is the inner product of a and the first len(a) signed bytes of b.
func DotWidened(a []float32, b []byte) float32 {
	b = b[:len(a)]
	n := whole(len(a)) &^ (4*width - 1)
	sum := dotWidenedPlain(a[n:], b[n:])
	if n > 0 {
		sum += dotWidenedVector(&a[0], &b[0], n)
	}
	return sum
}

func dotWidenedPlain(a []float32, b []byte) (sum float32) {
	for i, x := range a {
		sum += x * float32(int8(b[i]))
	}
	return sum
}
