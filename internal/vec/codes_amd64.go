package vec

import "golang.org/x/sys/cpu"

var countsBits = wide && cpu.X86.HasAVX512VPOPCNTDQ

// differingVector takes a multiple of 64 bytes.
func differingVector(a, b *byte, n int) int {
	if countsBits {
		return differingByCount(a, b, n)
	}
	return differingByTable(a, b, n)
}

//go:noescape
func differingByCount(a, b *byte, n int) int

//go:noescape
func differingByTable(a, b *byte, n int) int

//go:noescape
func dotBytesVector(a, b *byte, n int) int32
