package vec

import "golang.org/x/sys/cpu"

var (
	accelerated = cpu.X86.HasAVX2 && cpu.X86.HasFMA
	// wide tiles use AVX-512. They round exactly as the others do.
	wide = accelerated && cpu.X86.HasAVX512F
)

//go:noescape
func dotVector(a, b *float32, n int) float32

//go:noescape
func addScaledVector(dst *float32, scale float32, x *float32, n int)

//go:noescape
func scaleVector(x *float32, factor float32, n int)

//go:noescape
func multiplyVector(dst, x *float32, n int)

//go:noescape
func addMultipliedVector(dst, a, b *float32, n int)

//go:noescape
func maxVector(x *float32, n int) float32

//go:noescape
func rectifyVector(x *float32, n int)

//go:noescape
func expVector(x *float32, shift float32, n int) float32

//go:noescape
func logVector(x *float32, floor float32, n int)

//go:noescape
func dotWidenedVector(a *float32, b *byte, n int) float32

//go:noescape
func addWidenedVector(dst *float32, scale float32, x *byte, n int)

//go:noescape
func tileVector(dst *float32, dstStep int, a *float32, rowStep, depthStep int, b *float32, bStep, depth int)

//go:noescape
func wideTileVector(dst *float32, dstStep int, a *float32, rowStep, depthStep int, b *float32, bStep, depth int)

//go:noescape
func sparseVector(dst, src *float32, terms *term, n int)

//go:noescape
func butterfliesVector(x *float32, butterflies *butterfly, n int)

//go:noescape
func separateVector(bin, mirror *float32, n int)

//go:noescape
func aboveVector(x *float32, limit float32, n int) uint64
