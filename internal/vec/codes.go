package vec

import (
	"encoding/binary"
	"math/bits"
)

// DotTwoBits is the inner product of two vectors of -3, -1, 1 and 3. Each value is 2·high + low
// with both ±1, stored as a word of 64 high signs, then a word of their low signs.
func DotTwoBits(a, b []byte) int {
	b = b[:len(a)]
	done, differing := 0, 0
	if accelerated && len(a) >= 64 {
		done = len(a) &^ 63
		differing = differingVector(&a[0], &b[0], done)
	}
	return 9*4*len(a) - 2*(differing+differingPlain(a[done:], b[done:]))
}

// differingPlain counts the pairs of signs that differ, each by its weight in the product.
func differingPlain(a, b []byte) (differing int) {
	for ; len(a) >= 16 && len(b) >= 16; a, b = a[16:], b[16:] {
		highA, lowA := binary.LittleEndian.Uint64(a), binary.LittleEndian.Uint64(a[8:])
		highB, lowB := binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint64(b[8:])
		differing += 4*bits.OnesCount64(highA^highB) + 2*(bits.OnesCount64(highA^lowB)+bits.OnesCount64(lowA^highB)) + bits.OnesCount64(lowA^lowB)
	}
	return differing
}

// DotBytes is the inner product of two vectors of at most 65,536 signed bytes.
func DotBytes(a, b []byte) int {
	b = b[:len(a)]
	done, sum := 0, 0
	if accelerated && len(a) >= 16 {
		done = len(a) &^ 15
		sum = int(dotBytesVector(&a[0], &b[0], done))
	}
	return sum + dotBytesPlain(a[done:], b[done:])
}

func dotBytesPlain(a, b []byte) (sum int) {
	for i, v := range b[:len(a)] {
		sum += int(int8(a[i])) * int(int8(v))
	}
	return sum
}
