package audio

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"

	goaudio "github.com/go-audio/audio"
	"github.com/go-audio/wav"
)

// All that is written is 16-bit mono PCM at Rate.
const (
	// WAVHeaderSize is the length of a WAVHeader.
	WAVHeaderSize = 44
	// WAVSampleSize is the number of bytes that AppendPCM adds for a sample.
	WAVSampleSize = 2
)

// WriteFile saves samples as a WAV file that only its owner can read, and flushes it to disk.
func WriteFile(path string, samples []float32) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	buffer := &goaudio.IntBuffer{Format: &goaudio.Format{NumChannels: 1, SampleRate: Rate}, Data: make([]int, len(samples))}
	for i, x := range samples {
		buffer.Data[i] = int(quantise(x))
	}
	encoder := wav.NewEncoder(file, Rate, 8*WAVSampleSize, 1, formatInteger)
	return errors.Join(encoder.Write(buffer), encoder.Close(), file.Close())
}

// WriteWAV sends samples as a WAV file to a writer that cannot seek.
func WriteWAV(w io.Writer, samples []float32) error {
	_, err := w.Write(AppendPCM(WAVHeader(int64(len(samples))), samples))
	return err
}

// WAVHeader opens a WAV file of so many samples, for a caller that streams them with AppendPCM.
// Past 37 hours the sizes overflow and are written as unknown.
func WAVHeader(samples int64) []byte {
	size := func(bytes int64) uint32 { return uint32(min(bytes, math.MaxUint32)) }
	le := binary.LittleEndian
	header := le.AppendUint32([]byte("RIFF"), size(WAVHeaderSize-8+samples*WAVSampleSize))
	header = le.AppendUint32(append(header, "WAVEfmt "...), 16)
	header = le.AppendUint16(le.AppendUint16(header, formatInteger), 1)
	header = le.AppendUint32(le.AppendUint32(header, Rate), Rate*WAVSampleSize)
	header = le.AppendUint16(le.AppendUint16(header, WAVSampleSize), 8*WAVSampleSize)
	return le.AppendUint32(append(header, "data"...), size(samples*WAVSampleSize))
}

// AppendPCM adds samples in the form that WAVHeader announces.
func AppendPCM(dst []byte, samples []float32) []byte {
	for _, x := range samples {
		dst = binary.LittleEndian.AppendUint16(dst, uint16(quantise(x)))
	}
	return dst
}

func quantise(x float32) int16 {
	return int16(max(math.MinInt16, min(math.MaxInt16, math.RoundToEven(float64(x)*(1<<15)))))
}
