//go:build !amd64

package vec

func filterVector(dst *float32, dstStep int, src *float32, srcStep int, taps *float32, n, fours int) {
	panic(unreachable)
}

func unpackVector(dst *float32, src *byte, shift, step, n int) { panic(unreachable) }
