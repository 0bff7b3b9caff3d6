//go:build !amd64

package vec

func differingVector(a, b *byte, n int) int { panic(unreachable) }

func dotBytesVector(a, b *byte, n int) int32 { panic(unreachable) }
