package vec

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/dsp/fourier"
)

const guard = 12345

// guarded makes random values, with a check that nothing was written around them.
func guarded(t testing.TB, random *rand.Rand, n int) []float32 {
	all := slices.Repeat([]float32{guard}, n+2*width)
	values := all[width : width+n : width+n]
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	t.Cleanup(func() {
		if slices.ContainsFunc(slices.Concat(all[:width], all[width+n:]), func(v float32) bool { return v != guard }) {
			t.Errorf("wrote outside %d values", n)
		}
	})
	return values
}

func expectClose(t *testing.T, what string, got, want []float32) {
	t.Helper()
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= 1e-4*(1+math.Abs(float64(want[i])))) {
			t.Fatalf("%s: value %d of %d is %g, want %g", what, i, len(want), got[i], want[i])
		}
	}
}

func TestKernelsMatchTheirPlainTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for n := 1; n < 100; n++ {
		x := guarded(t, random, n)
		bytes := make([]byte, n)
		for i := range bytes {
			bytes[i] = byte(random.Uint32())
		}
		if got, want := Above(nil, x, x[0]), abovePlain(nil, x, x[0], 0); !slices.Equal(got, want) {
			t.Fatalf("Above gives %v, want %v", got, want)
		}
		for name, pair := range map[string][2]func([]float32){
			"Dot":           {func(v []float32) { v[0] = Dot(v, x) }, func(v []float32) { v[0] = dotPlain(v, x) }},
			"Max":           {func(v []float32) { v[0] = Max(v) }, func(v []float32) { v[0] = maxPlain(v) }},
			"AddScaled":     {func(v []float32) { AddScaled(v, 3, x) }, func(v []float32) { addScaledPlain(v, 3, x) }},
			"Scale":         {func(v []float32) { Scale(v, 3) }, func(v []float32) { scalePlain(v, 3) }},
			"Multiply":      {func(v []float32) { Multiply(v, x) }, func(v []float32) { multiplyPlain(v, x) }},
			"AddMultiplied": {func(v []float32) { AddMultiplied(v, v, x) }, func(v []float32) { addMultipliedPlain(v, v, x) }},
			"Rectify":       {Rectify, rectifyPlain},
			"AddWidened":    {func(v []float32) { AddWidened(v, 3, bytes) }, func(v []float32) { addWidenedPlain(v, 3, bytes) }},
			"DotWidened":    {func(v []float32) { v[0] = DotWidened(v, bytes) / 128 }, func(v []float32) { v[0] = dotWidenedPlain(v, bytes) / 128 }},
			"Log":           {func(v []float32) { Log(v, 1e-9) }, func(v []float32) { logPlain(v, 1e-9) }},
			"Exp": {
				func(v []float32) { Scale(v, 15); v[0] = Exp(v, 5) },
				func(v []float32) { Scale(v, 15); v[0] = expPlain(v, 5) },
			},
		} {
			got := guarded(t, random, n)
			want := slices.Clone(got)
			pair[0](got)
			pair[1](want)
			expectClose(t, name, got, want)
		}
	}
}

func TestProductsMatchTheDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	view := func(rows, cols int) Matrix {
		return Matrix{rows, cols + 3, cols + 3, guarded(t, random, rows*(cols+3))}.Columns(1, cols+1)
	}
	for range 60 {
		rows, depth, cols := 1+random.IntN(11), 1+random.IntN(300), 1+random.IntN(150)
		a, b, got := view(rows, depth), view(depth, cols), view(rows, cols)
		want, viaTranspose := got, got
		want.Data, viaTranspose.Data = slices.Clone(got.Data), slices.Clone(got.Data)
		for i := range rows {
			for k, v := range a.Row(i) {
				addScaledPlain(want.Row(i), v, b.Row(k))
			}
		}
		AddProduct(got, a, b)
		AddTransposedProduct(viaTranspose, a.Transposed(), b)
		expectClose(t, "AddProduct", got.Data, want.Data)
		expectClose(t, "AddTransposedProduct", viaTranspose.Data, want.Data)
	}
}

func TestPowerMatchesGonum(t *testing.T) {
	const size = 64
	random := rand.New(rand.NewPCG(3, 3))
	plan, signals, got := NewFFT(size), guarded(t, random, size*Lanes), guarded(t, random, size*Lanes)
	var shuffle Sparse
	for i := range size {
		shuffle.Add(plan.Offset(i), i*Lanes, 2)
	}
	clear(got)
	shuffle.Apply(got, signals)
	plain := slices.Clone(got)
	plan.Power(got)
	butterfliesPlain(plain, plan.butterflies)
	for k := range size/2 + 1 {
		separatePlain((*[Lanes]float32)(plain[k*Lanes:]), (*[Lanes]float32)(plain[(size-k)%size*Lanes:]))
	}

	want := make([]float32, (size/2+1)*Lanes)
	for lane := range Lanes {
		signal := make([]float64, size)
		for i := range signal {
			signal[i] = 2 * float64(signals[i*Lanes+lane])
		}
		for k, c := range fourier.NewFFT(size).Coefficients(nil, signal) {
			want[k*Lanes+lane] = float32(math.Pow(cmplx.Abs(c), 2))
		}
	}
	expectClose(t, "Power", got, want)
	expectClose(t, "plain Power", plain, want)
}

func BenchmarkAddProduct(b *testing.B) {
	dst, left, right := NewMatrix(64, 256), NewMatrix(64, 128), NewMatrix(128, 256)
	for b.Loop() {
		AddProduct(dst, left, right)
	}
	b.ReportMetric(2*64*128*256*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
}
