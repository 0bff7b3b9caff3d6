//go:build linux

package main

import (
	"bufio"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"

	"indexd/internal/eval"
	"indexd/internal/rttm"
	"indexd/internal/timeline"
	"indexd/pipeline/audio"
)

// programmes are the corpus's newsroom as 16 kHz WAV, with their true turns.
func (b *bench) programmes() []*eval.Reference {
	originals := must(eval.ReadSet(filepath.Join(b.Corpus, "newsroom", "programmes")))
	if b.Small {
		originals = originals[:2]
	}
	dir := b.cached("programmes", func(dir string) {
		for _, original := range originals {
			check(audio.WriteFile(filepath.Join(dir, original.Name+".wav"), b.samples(original.Audio)))
		}
	})
	for _, original := range originals {
		original.Audio = filepath.Join(dir, original.Name+".wav")
	}
	return originals
}

func (b *bench) samples(path string) []float32 {
	return must(audio.ReadAll(b.ctx, path, audio.Options{}))
}

// recording is so many seconds of programmes, alone in its folder with its true turns.
func (b *bench) recording(seconds int) *eval.Reference {
	return must(eval.ReadSet(b.cached(fmt.Sprintf("recording-%d", seconds), func(dir string) {
		turns := b.assemble(filepath.Join(dir, "recording.wav"), seconds, uint64(seconds))
		file := must(os.Create(filepath.Join(dir, "recording.rttm")))
		check(rttm.Write(file, "recording", turns))
		check(file.Close())
	})))[0]
}

// arriving lists short recordings that all differ, so that each has to be analysed.
func (b *bench) arriving() []string {
	return must(filepath.Glob(filepath.Join(b.cached("arrivals", func(dir string) {
		for i := range b.arrivals {
			b.assemble(filepath.Join(dir, fmt.Sprintf("arrival-%03d.wav", i)), b.short, uint64(1e6+i))
		}
	}), "*.wav")))[:b.arrivals]
}

// assemble plays the programmes in one shuffled order after another. So that no two airings are
// the same samples, each starts up to a second in, has its gain changed by up to 3 dB, and gets
// noise at -66 dBFS.
func (b *bench) assemble(path string, seconds int, seed uint64) (turns []timeline.Turn) {
	random, programmes := rand.New(rand.NewPCG(seed, 0)), b.programmes()
	file := must(os.Create(path))
	defer file.Close()
	out := bufio.NewWriter(file)
	must(out.Write(audio.WAVHeader(int64(seconds) * audio.Rate)))
	for written, total := 0, seconds*audio.Rate; written < total; {
		for _, i := range random.Perm(len(programmes)) {
			if written == total {
				break
			}
			skipped := random.IntN(audio.Rate)
			samples := b.samples(programmes[i].Audio)[skipped:]
			samples = samples[:min(len(samples), total-written)]
			disturb(samples, random)
			must(out.Write(audio.AppendPCM(nil, samples)))
			start, shift := float64(written)/audio.Rate, float64(written-skipped)/audio.Rate
			written += len(samples)
			for _, turn := range programmes[i].Turns {
				if from, to := max(start, turn.Start+shift), min(float64(written)/audio.Rate, turn.End+shift); from < to {
					turns = append(turns, timeline.Labelled(from, to, rttm.Label(turn.Label)))
				}
			}
		}
	}
	check(out.Flush())
	return turns
}

func disturb(samples []float32, random *rand.Rand) {
	gain := float32(math.Pow(10, (6*random.Float64()-3)/20))
	// Uniform noise has a twelfth of its width's square as its power.
	width := float32(math.Pow(10, -66.0/20) * math.Sqrt(12))
	for i, sample := range samples {
		samples[i] = gain*sample + width*(random.Float32()-0.5)
	}
}

// An encoding is a file name, and ffmpeg's options for it.
type encoding []string

var (
	mp3       = encoding{"hour.mp3", "-b:a", "192k"}
	studioWAV = encoding{"hour.wav", "-c:a", "pcm_s24le"}
)

// encoded is the one-hour recording at 48 kHz in stereo. Its channels differ, as real ones do.
func (b *bench) encoded(e encoding) string {
	source := b.recording(b.hour).Audio
	return filepath.Join(b.cached("encoded-"+e[0], func(dir string) {
		command := []string{"ffmpeg", "-v", "error", "-i", source, "-af", "aresample=48000,pan=stereo|c0=c0|c1=0.8*c0"}
		b.execute(append(append(command, e[1:]...), filepath.Join(dir, e[0]))...)
	}), e[0])
}
