package vec

import (
	"math/rand/v2"
	"testing"
)

func TestCodeKernelsEqualTheirPlainTwins(t *testing.T) {
	if !accelerated {
		t.Skip("the processor has no AVX2")
	}
	// Random bytes follow each vector, so reading past its end would show.
	a, b, random := make([]byte, 5000), make([]byte, 5000), rand.NewChaCha8([32]byte{})
	for n := 0; n <= 4096; n += 16 {
		_, _ = random.Read(a)
		_, _ = random.Read(b)
		x, y := a[1:][:n], b[3:][:n]
		want := differingPlain(x, y)
		if got := DotTwoBits(x, y); got != 36*n-2*want {
			t.Fatalf("DotTwoBits of %d bytes is %d, not %d", n, got, 36*n-2*want)
		}
		if n > 0 && n%64 == 0 && differingByTable(&x[0], &y[0], n) != want {
			t.Fatalf("differingByTable of %d bytes is not %d", n, want)
		}
		x, y = a[:n+n/16%16], b[:n+n/16%16]
		if got, want := DotBytes(x, y), dotBytesPlain(x, y); got != want {
			t.Fatalf("DotBytes of %d bytes is %d, not %d", len(x), got, want)
		}
	}
}

func BenchmarkDotTwoBits(b *testing.B) {
	x := make([]byte, 3840)
	kernels := map[string]func(){"plain": func() { differingPlain(x, x) }, "chosen": func() { DotTwoBits(x, x) }}
	if accelerated {
		kernels["table"] = func() { differingByTable(&x[0], &x[0], len(x)) }
	}
	for name, kernel := range kernels {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				kernel()
			}
		})
	}
}
