package audio

import (
	"encoding/binary"
	"io"
	"math"
	"os"
	"slices"
	"sync"

	goaudio "github.com/go-audio/audio"
	"github.com/go-audio/wav"
)

// Every WAV file that indexd writes is 16-bit mono PCM at Rate. These are its sizes in bytes.
const (
	WAVHeaderSize = 44
	WAVSampleSize = 2
)

// EncodeWAV returns samples as a WAV file. Catalogs hold checksums of such files, so the bytes must not change.
func EncodeWAV(samples []float32) []byte {
	file := &memoryFile{data: make([]byte, 0, WAVHeaderSize+WAVSampleSize*len(samples))}
	encoder := wav.NewEncoder(file, Rate, 8*WAVSampleSize, 1, formatInteger)
	buffer := &goaudio.IntBuffer{Format: &goaudio.Format{NumChannels: 1, SampleRate: Rate}}
	// The encoder fails only if the file does. The empty first write makes the header complete even without samples.
	_ = encoder.Write(buffer)
	for second := range slices.Chunk(samples, Rate) {
		buffer.Data = buffer.Data[:0]
		for _, x := range second {
			buffer.Data = append(buffer.Data, int(quantise(x)))
		}
		_ = encoder.Write(buffer)
	}
	_ = encoder.Close()
	return file.data
}

// WriteFile saves samples as a WAV file that only its owner can read.
func WriteFile(path string, samples []float32) error {
	return os.WriteFile(path, EncodeWAV(samples), 0o600)
}

var emptyWAV = sync.OnceValue(func() []byte { return EncodeWAV(nil) })

// WAVHeader is the header of a file with the given number of samples. It is for a caller that must send the
// header first and the samples later, by AppendPCM. Past 37 hours the sizes overflow and are written as unknown.
func WAVHeader(samples int64) []byte {
	header, size := slices.Clone(emptyWAV()), samples*WAVSampleSize
	binary.LittleEndian.PutUint32(header[4:], uint32(min(WAVHeaderSize-8+size, math.MaxUint32)))
	binary.LittleEndian.PutUint32(header[WAVHeaderSize-4:], uint32(min(size, math.MaxUint32)))
	return header
}

// AppendPCM appends samples as the bytes that follow a WAVHeader.
func AppendPCM(dst []byte, samples []float32) []byte {
	for _, x := range samples {
		dst = binary.LittleEndian.AppendUint16(dst, uint16(quantise(x)))
	}
	return dst
}

func quantise(x float32) int16 {
	return int16(max(math.MinInt16, min(math.MaxInt16, math.RoundToEven(float64(x)*(1<<15)))))
}

// memoryFile is an io.WriteSeeker in memory. The encoder seeks back to fill in the header's sizes.
type memoryFile struct {
	data   []byte
	offset int64
}

func (f *memoryFile) Write(p []byte) (int, error) {
	overwritten := copy(f.data[f.offset:], p)
	f.data, f.offset = append(f.data, p[overwritten:]...), f.offset+int64(len(p))
	return len(p), nil
}

func (f *memoryFile) Seek(offset int64, whence int) (int64, error) {
	f.offset = offset + [...]int64{io.SeekCurrent: f.offset, io.SeekEnd: int64(len(f.data))}[whence]
	return f.offset, nil
}
