package audio

import (
	"encoding/binary"
	"fmt"
	"math"

	"indexd/internal/vec"
)

// layout describes interleaved samples.
type layout struct {
	rate, channels int
	// width is the number of bytes of one sample.
	width  int
	float  bool
	decode decodeFunc
}

// decodeFunc fills dst from the samples that lie every step bytes in src.
type decodeFunc func(dst []float32, src []byte, step int)

func (l layout) frameSize() int { return l.channels * l.width }

func (l layout) check() error {
	if l.rate < minRate || l.rate > maxRate {
		return fmt.Errorf("%w: its sample rate is %d Hz, and %d to %d Hz can be read", ErrNotAudio, l.rate, minRate, maxRate)
	}
	if l.channels < 1 || l.channels > maxChannels {
		return fmt.Errorf("%w: it has %d channels, and 1 to %d can be read", ErrNotAudio, l.channels, maxChannels)
	}
	return nil
}

// WAV's format tags.
const (
	formatInteger    = 1
	formatFloat      = 3
	formatALaw       = 6
	formatMuLaw      = 7
	formatExtensible = 0xFFFE
)

// decoderFor returns nil for an encoding that is left to ffmpeg.
func decoderFor(format uint16, width int, order binary.ByteOrder) decodeFunc {
	little := order == binary.LittleEndian
	switch {
	case format == formatInteger && width == 1:
		return byteDecoder(func(b byte) int { return (int(b) - 128) << 8 })
	case format == formatInteger && width <= 4 && little:
		return func(dst []float32, src []byte, step int) { vec.Unpack(dst, src, width, step) }
	case format == formatInteger && width <= 8:
		return integerDecoder(width, little)
	case format == formatFloat && width == 4 && little:
		return decodeFloat32
	case format == formatFloat && width == 4:
		return floatDecoder(func(b []byte) float32 { return math.Float32frombits(order.Uint32(b)) })
	case format == formatFloat && width == 8:
		return floatDecoder(func(b []byte) float32 { return float32(math.Float64frombits(order.Uint64(b))) })
	case format == formatALaw && width == 1:
		return byteDecoder(expandALaw)
	case format == formatMuLaw && width == 1:
		return byteDecoder(expandMuLaw)
	}
	return nil
}

func decodeFloat32(dst []float32, src []byte, step int) {
	for i := range dst {
		dst[i] = finite(math.Float32frombits(binary.LittleEndian.Uint32(src[i*step:])))
	}
}

// integerDecoder reads signed samples of any width. Fewer valid bits lie at the top.
func integerDecoder(width int, little bool) decodeFunc {
	return func(dst []float32, src []byte, step int) {
		for i := range dst {
			var value int64
			for k, b := range src[i*step:][:width] {
				if little {
					k = width - 1 - k
				}
				value |= int64(b) << (56 - 8*k)
			}
			dst[i] = float32(value) / (1 << 63)
		}
	}
}

func floatDecoder(read func([]byte) float32) decodeFunc {
	return func(dst []float32, src []byte, step int) {
		for i := range dst {
			dst[i] = finite(read(src[i*step:]))
		}
	}
}

// finite replaces NaN and absurdly large values by zero, since they would spoil every later sum. Some programs
// write floats at the scale of 32-bit integers.
func finite(x float32) float32 {
	if x*x < 1e19 {
		return x
	}
	return 0
}

// byteDecoder reads one-byte samples, which expand maps to 16 bits.
func byteDecoder(expand func(byte) int) decodeFunc {
	var table [256]float32
	for b := range table {
		table[b] = float32(expand(byte(b))) / (1 << 15)
	}
	return func(dst []float32, src []byte, step int) {
		for i := range dst {
			dst[i] = table[src[i*step]]
		}
	}
}

// expandALaw follows ITU-T G.711, as expandMuLaw does.
func expandALaw(b byte) int {
	b ^= 0x55
	value := int(b&0x0F)<<4 + 8
	if segment := b >> 4 & 7; segment > 0 {
		value = (value + 256) << (segment - 1)
	}
	if b&0x80 == 0 {
		return -value
	}
	return value
}

func expandMuLaw(b byte) int {
	const bias = 0x84
	b = ^b
	value := (int(b&0x0F)<<3+bias)<<(b>>4&7) - bias
	if b&0x80 != 0 {
		return -value
	}
	return value
}
