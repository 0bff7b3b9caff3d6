//go:build !amd64

package vec

const accelerated, wide = false, false

// The vector forms are never reached on other processors.
const unreachable = "vec: no vector form"

func dotVector(a, b *float32, n int) float32 { panic(unreachable) }

func addScaledVector(dst *float32, scale float32, x *float32, n int) { panic(unreachable) }

func scaleVector(x *float32, factor float32, n int) { panic(unreachable) }

func multiplyVector(dst, x *float32, n int) { panic(unreachable) }

func addMultipliedVector(dst, a, b *float32, n int) { panic(unreachable) }

func maxVector(x *float32, n int) float32 { panic(unreachable) }

func rectifyVector(x *float32, n int) { panic(unreachable) }

func expVector(x *float32, shift float32, n int) float32 { panic(unreachable) }

func logVector(x *float32, floor float32, n int) { panic(unreachable) }

func dotWidenedVector(a *float32, b *byte, n int) float32 { panic(unreachable) }

func addWidenedVector(dst *float32, scale float32, x *byte, n int) { panic(unreachable) }

func tileVector(dst *float32, dstStep int, a *float32, rowStep, depthStep int, b *float32, bStep, depth int) {
	panic(unreachable)
}

func wideTileVector(dst *float32, dstStep int, a *float32, rowStep, depthStep int, b *float32, bStep, depth int) {
	panic(unreachable)
}

func sparseVector(dst, src *float32, terms *term, n int) { panic(unreachable) }

func butterfliesVector(x *float32, butterflies *butterfly, n int) { panic(unreachable) }

func separateVector(bin, mirror *float32, n int) { panic(unreachable) }

func aboveVector(x *float32, limit float32, n int) uint64 { panic(unreachable) }
