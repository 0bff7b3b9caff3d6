package vec

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestFilterMatchesItsPlainTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 1))
	for n := 1; n < 60; n++ {
		dstStep, srcStep := 1+random.IntN(3), 1+random.IntN(5)
		taps := guarded(t, random, width*(1+n%5))
		src := guarded(t, random, (n-1)/dstStep*srcStep+len(taps))
		got := guarded(t, random, n)
		want := slices.Clone(got)
		Filter(got, dstStep, src, srcStep, taps)
		filterPlain(want, dstStep, src, srcStep, taps)
		expectClose(t, "Filter", got, want)
	}
}

func TestUnpackEqualsItsPlainTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for n := 1; n < 60; n++ {
		size := 2 + n%3
		step := size * (1 + random.IntN(3))
		src := make([]byte, (n-1)*step+size)
		for i := range src {
			src[i] = byte(random.Uint32())
		}
		got, want := guarded(t, random, n), make([]float32, n)
		Unpack(got, src, size, step)
		unpackPlain(want, src, size, step)
		if !slices.Equal(got, want) {
			t.Fatalf("%d values of %d bytes, %d apart: got %v, want %v", n, size, step, got, want)
		}
	}
}
