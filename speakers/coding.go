package speakers

import (
	"encoding/binary"
	"math"

	"indexd/internal/vec"
)

// coding stores the direction of a vector in few bytes. Its length is not kept.
type coding interface {
	size(dims int) int
	encode(dst []byte, vector []float32)
	decode(data []byte) []float32
	// dot is the inner product of what two would decode to.
	dot(a, b []byte) float32
}

// twoBits rounds each value to -3, -1, 1 or 3, and stores it as vec.DotTwoBits reads it.
type twoBits struct{}

func (twoBits) size(dims int) int { return dims / 4 }

func (twoBits) encode(dst []byte, vector []float32) {
	// For normal values, the best place for the step is about one deviation from zero.
	step := float32(math.Sqrt(float64(vec.Dot(vector, vector)) / float64(len(vector))))
	for ; len(vector) > 0; dst, vector = dst[16:], vector[64:] {
		var negative, small uint64
		for i, v := range vector[:64] {
			negative |= uint64(math.Float32bits(v)>>31) << i
			small |= uint64(math.Float32bits(v*v-step*step)>>31) << i
		}
		binary.LittleEndian.PutUint64(dst, negative)
		binary.LittleEndian.PutUint64(dst[8:], negative^small)
	}
}

func (twoBits) decode(data []byte) []float32 {
	vector := make([]float32, 0, 4*len(data))
	for ; len(data) > 0; data = data[16:] {
		high, low := binary.LittleEndian.Uint64(data), binary.LittleEndian.Uint64(data[8:])
		for i := range 64 {
			vector = append(vector, float32(3-4*int(high>>i&1)-2*int(low>>i&1)))
		}
	}
	return vector
}

func (twoBits) dot(a, b []byte) float32 { return float32(vec.DotTwoBits(a, b)) }

// signedBytes rounds each value to one of 255 steps.
type signedBytes struct{}

func (signedBytes) size(dims int) int { return dims }

func (signedBytes) encode(dst []byte, vector []float32) { copy(dst, ToBytes(vector)) }

// ToBytes scales a vector so that its values just fit signed bytes, and rounds them.
func ToBytes(vector []float32) []byte {
	var largest float32 = 1e-20
	for _, v := range vector {
		largest = max(largest, v, -v)
	}
	data := make([]byte, len(vector))
	for i, v := range vector {
		data[i] = byte(int8(math.Round(float64(127 * v / largest))))
	}
	return data
}

func (signedBytes) decode(data []byte) []float32 {
	vector := make([]float32, len(data))
	vec.Widen(vector, data)
	return vector
}

func (signedBytes) dot(a, b []byte) float32 { return float32(vec.DotBytes(a, b)) }
