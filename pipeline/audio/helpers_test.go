package audio

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"indexd/internal/testkit"
	"indexd/internal/vec"
)

var le = binary.LittleEndian

// babble is noise in the band of speech whose level moves as syllables do. No two stretches are
// alike, and lossy codecs keep its shape.
func babble(seed uint64, rate int, seconds float64) []float32 {
	random := rand.New(rand.NewPCG(seed, 1))
	samples := make([]float32, int(seconds*float64(rate)))
	var level, first, second float64
	smoothing := 5000 / float64(rate)
	for i := range samples {
		if i%(rate/7) == 0 {
			level = math.Pow(10, -random.Float64())
		}
		first += smoothing * (random.NormFloat64() - first)
		second += smoothing * (first - second)
		samples[i] = float32(quantise(float32(0.4*level*second))) / (1 << 15)
	}
	return samples
}

func tone(hertz float64, rate int, seconds float64) []float32 {
	samples := make([]float32, int(seconds*float64(rate)))
	for i := range samples {
		samples[i] = float32(0.5 * math.Sin(2*math.Pi*hertz*float64(i)/float64(rate)))
	}
	return samples
}

func scaled(samples []float32, factor float32) []float32 {
	samples = slices.Clone(samples)
	vec.Scale(samples, factor)
	return samples
}

func chunk(id string, body ...[]byte) []byte {
	content := slices.Concat(body...)
	return slices.Concat(le.AppendUint32([]byte(id), uint32(len(content))), content, make([]byte, len(content)%2))
}

func formatChunk(format, channels, rate, bits int) []byte {
	body := le.AppendUint16(le.AppendUint16(nil, uint16(format)), uint16(channels))
	body = le.AppendUint32(le.AppendUint32(body, uint32(rate)), uint32(rate*channels*bits/8))
	return chunk("fmt ", le.AppendUint16(le.AppendUint16(body, uint16(channels*bits/8)), uint16(bits)))
}

func riff(chunks ...[]byte) []byte { return chunk("RIFF", []byte("WAVE"), slices.Concat(chunks...)) }

func interleave(channels ...[]float32) []byte {
	var data []byte
	for i := range channels[0] {
		for _, channel := range channels {
			data = AppendPCM(data, channel[i:i+1])
		}
	}
	return data
}

func save(t testing.TB, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	testkit.Write(t, path, data)
	return path
}

func load(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func saveWAV(t testing.TB, rate int, channels ...[]float32) string {
	t.Helper()
	return save(t, "sound.wav", riff(formatChunk(formatInteger, len(channels), rate, 16), chunk("data", interleave(channels...))))
}

// convert runs ffmpeg on a file and returns the result's path.
func convert(t testing.TB, source, name string, args ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	testkit.FFmpeg(t, slices.Concat([]string{"-i", source}, args, []string{path})...)
	return path
}

// reading is all that a Stream tells.
type reading struct {
	samples     []float32
	expected    float64
	tags        Tags
	damage      string
	fingerprint Fingerprint
}

func (r reading) seconds() float64 { return float64(len(r.samples)) / Rate }

func read(t testing.TB, path string, options Options) reading {
	t.Helper()
	stream, err := Open(t.Context(), path, options)
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Close()
	r := reading{expected: stream.Duration(), tags: stream.Tags()}
	for buffer := make([]float32, 1237); err == nil; {
		var n int
		n, err = stream.Read(buffer)
		r.samples = append(r.samples, buffer[:n]...)
	}
	if !errors.Is(err, io.EOF) {
		t.Fatal(err)
	}
	r.damage = stream.Damage()
	if r.fingerprint, err = stream.Fingerprint(); err != nil {
		t.Fatal(err)
	}
	return r
}

func floats(data []byte) []float32 {
	samples := make([]float32, len(data)/4)
	decodeFloat32(samples, data, 4)
	return samples
}

// likeness is the correlation of two signals over the shorter's length, from -1 to 1.
func likeness(a, b []float32) float64 {
	n := min(len(a), len(b))
	return float64(vec.Dot(a[:n], b)) / math.Sqrt(float64(vec.Dot(a[:n], a))*float64(vec.Dot(b[:n], b))+1e-30)
}

// errorLevel is the power of the difference, in decibels relative to want.
func errorLevel(got, want []float32) float64 {
	difference := slices.Clone(got)
	vec.AddScaled(difference, -1, want)
	return 10 * math.Log10(float64(vec.Dot(difference, difference)/vec.Dot(want, want)))
}

// expectAt checks that part opens with what whole holds at a time, give or take a tolerance.
func expectAt(t *testing.T, whole, part []float32, seconds, tolerance float64) {
	t.Helper()
	part = part[:min(len(part), Rate/4)]
	best, found := 0.0, 0
	for i := max(0, int((seconds-0.5)*Rate)); i < min(len(whole)-len(part), int((seconds+0.5)*Rate)); i++ {
		if score := likeness(whole[i:], part); score > best {
			best, found = score, i
		}
	}
	if best < 0.8 || math.Abs(float64(found)/Rate-seconds) > tolerance {
		t.Errorf("the audio for %.2f s is that of %.3f s (correlation %.2f)", seconds, float64(found)/Rate, best)
	}
}
