package vec

// Filter sets every dstStep-th value of dst to the inner product of taps and a stretch of src,
// which moves on by srcStep each time. The number of taps is a positive multiple of 8.
func Filter(dst []float32, dstStep int, src []float32, srcStep int, taps []float32) {
	if !accelerated || len(dst) == 0 {
		filterPlain(dst, dstStep, src, srcStep, taps)
		return
	}
	count := (len(dst) + dstStep - 1) / dstStep
	_ = src[(count-1)*srcStep+len(taps)-1]
	if count >= 4 {
		filterVector(&dst[0], dstStep, &src[0], srcStep, &taps[0], whole(len(taps)), count/4)
	}
	// With steps of 0 the kernel makes one value, rounded as all the others are.
	for i := count &^ 3; i < count; i++ {
		filterVector(&dst[i*dstStep], 0, &src[i*srcStep], 0, &taps[0], whole(len(taps)), 1)
	}
}

func filterPlain(dst []float32, dstStep int, src []float32, srcStep int, taps []float32) {
	for i := 0; i*dstStep < len(dst); i++ {
		var a, b, c, d float32
		for t, x := taps, src[i*srcStep:][:len(taps)]; len(t) >= 4 && len(x) >= 4; t, x = t[4:], x[4:] {
			a, b, c, d = a+t[0]*x[0], b+t[1]*x[1], c+t[2]*x[2], d+t[3]*x[3]
		}
		dst[i*dstStep] = a + b + c + d
	}
}

// Unpack fills dst from the signed little-endian integers of 2 to 4 bytes that lie every step
// bytes in src, scaled to between -1 and 1.
func Unpack(dst []float32, src []byte, size, step int) {
	// The vector form loads four bytes for each, so the last is left to the plain form.
	n := whole(max(0, len(dst)-1))
	if n > 0 {
		_ = src[(n-1)*step+3]
		unpackVector(&dst[0], &src[0], 32-8*size, step, n)
	}
	unpackPlain(dst[n:], src[n*step:], size, step)
}

func unpackPlain(dst []float32, src []byte, size, step int) {
	for i := range dst {
		b := src[i*step:][:size]
		value := int32(b[size-1])<<24 | int32(b[size-2])<<16
		if size > 2 {
			value |= int32(b[size-3]) << 8
		}
		if size > 3 {
			value |= int32(b[0])
		}
		dst[i] = float32(value) / (1 << 31)
	}
}

// Noise is the state of a fast generator of white noise. The same state always gives the same noise.
type Noise uint32

// Next returns a value that is evenly distributed between -1 and 1.
func (n *Noise) Next() float32 {
	*n = *n*1664525 + 1013904223
	return float32(int32(*n)) / (1 << 31)
}
