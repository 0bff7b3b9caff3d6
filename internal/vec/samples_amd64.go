package vec

//go:noescape
func filterVector(dst *float32, dstStep int, src *float32, srcStep int, taps *float32, n, fours int)

//go:noescape
func unpackVector(dst *float32, src *byte, shift, step, n int)
