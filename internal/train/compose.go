package train

import (
	"math"

	"indexd/internal/vec"
	"indexd/pipeline/mfcc"
)

const pieceSeconds = 20

// varied is the corpus with more music and noise, of which a corpus seldom has enough: the clips
// at other speeds, and so many made-up pieces and songs. No speech is laid over the songs.
func (c *Corpus) varied(seed uint64, count int) *Corpus {
	atSpeeds := func(clips []Clip) (all []Clip) {
		for _, clip := range clips {
			for _, speed := range []float64{0.7, 0.84, 1, 1.19, 1.42} {
				all = append(all, Clip{Samples: play(clip.Samples, 0, speed, int(float64(len(clip.Samples))/speed))})
			}
		}
		return all
	}
	more := &Corpus{Speech: c.Speech, Music: atSpeeds(c.Music), Noise: atSpeeds(c.Noise)}
	pieces, songs := make([]Clip, count), make([]Clip, count)
	inParallel(count, func(i int) {
		s := newSimulator(more, seed, uint64(i))
		beat, key := int(s.logBetween(0.11, 0.35)*rate), s.between(0, 12)
		pieces[i].Samples, songs[i].Samples = s.band(beat, key), s.song(beat, key)
		if s.chance(0.5) {
			mix(songs[i].Samples, pieces[i].Samples, s.between(-4, 12))
		} else {
			mix(songs[i].Samples, s.music(pieceSeconds*rate), s.between(-4, 12))
		}
	})
	more.Music, more.songs = append(more.Music, pieces...), songs
	return more
}

// note is the frequency of a step of the major scale, in a key so many semitones above 55 Hz.
func note(key float64, step int) float64 {
	semitones := [...]int{0, 2, 4, 5, 7, 9, 11}[step%7] + 12*(step/7)
	return 55 * math.Exp2((key+float64(semitones))/12)
}

// tone is a source of harmonics whose pitch and strengths may change as it sounds.
type tone struct {
	phase     float64
	strengths [80]float32
}

// toneStep is the number of samples for which a tone's pitch holds.
const toneStep = mfcc.Hop

var sine = func() (table [4096]float32) {
	for i := range table {
		table[i] = float32(math.Sin(2 * math.Pi * float64(i) / float64(len(table))))
	}
	return table
}()

// sound adds the next step to out, with each harmonic fading to its new strength.
func (t *tone) sound(out []float32, pitch float64, strength func(harmonic int) float32) {
	for i := range t.strengths {
		harmonic := float64(i + 1)
		if harmonic*pitch > 7800 {
			break
		}
		old, next := t.strengths[i], strength(i+1)
		t.strengths[i] = next
		phase := uint32(int64(math.Mod(harmonic*t.phase+harmonic*harmonic/37, 1) * (1 << 32)))
		step, fade := uint32(harmonic*pitch/rate*(1<<32)), (next-old)/toneStep
		for j := range out[:toneStep] {
			out[j] += old * sine[phase>>20]
			phase, old = phase+step, old+fade
		}
	}
	t.phase = math.Mod(t.phase+pitch*toneStep/rate, 1)
}

// band is a few instruments and perhaps drums.
func (s *simulator) band(beat int, key float64) []float32 {
	out := s.instrument(beat*(1+s.IntN(4)), key, s.IntN(7))
	for range s.IntN(3) {
		mix(out, s.instrument(beat*(1+s.IntN(8)), key, 7+s.IntN(20)), s.between(-6, 10))
	}
	if s.chance(0.4) {
		s.squash(out)
	}
	if s.chance(0.7) {
		mix(out, s.drums(beat), s.between(-5, 12))
	}
	return s.reverberate(out)
}

func (s *simulator) instrument(noteLength int, key float64, lowest int) []float32 {
	out := make([]float32, pieceSeconds*rate)
	var timbre [81]float32
	tilt, decay := s.between(0.4, 2.2), s.logBetween(0.1, 4)*rate
	for h := 1; h < len(timbre); h++ {
		timbre[h] = float32(math.Exp(0.6*s.NormFloat64()) / math.Pow(float64(h), tilt))
	}
	var t tone
	var pitch float64
	for at := 0; at < len(out); at += toneStep {
		if at%noteLength < toneStep {
			pitch = note(key, lowest+s.IntN(8))
		}
		envelope := float32(math.Exp(-float64(at%noteLength) / decay))
		t.sound(out[at:], pitch, func(h int) float32 { return envelope * timbre[h] })
	}
	return out
}

func (s *simulator) drums(beat int) []float32 {
	out := make([]float32, pieceSeconds*rate)
	for range 3 {
		hit, decay := s.hiss(rate/3, float32(1-s.logBetween(0.005, 1.6))), s.logBetween(0.015, 0.1)*rate
		for i := range hit {
			hit[i] *= float32(math.Exp(-float64(i) / decay))
		}
		pattern, gain := s.Uint32()&s.Uint32()|1, float32(s.logBetween(0.3, 1)/level(hit))
		for i := 0; i*beat+len(hit) < len(out); i++ {
			if pattern>>(i%8)&1 == 1 {
				vec.AddScaled(out[i*beat:], gain, hit)
			}
		}
	}
	return out
}

// song has a speaker's words sung: drawn out on their vowels, and on the notes of a tune.
func (s *simulator) song(beat int, key float64) []float32 {
	out := make([]float32, pieceSeconds*rate)
	words, energy := s.bank.Compute(s.excerpt(s.corpus.Speech[s.IntN(len(s.corpus.Speech))], 1, len(out)))
	peaks := mfcc.Peaks(energy)
	lowest, slowness := 6+s.IntN(10), s.logBetween(1.6, 6)
	vibrato, tremble := s.between(0, 0.03), s.between(4.5, 7)
	var t tone
	var position, target, drift float64
	pitch, nextNote := note(key, lowest), 0
	for at := 0; at < len(out); at += toneStep {
		if at >= nextNote {
			target, nextNote = note(key, lowest+s.IntN(6)), at+beat*(1+s.IntN(4))
		}
		pitch, drift = pitch+0.3*(target-pitch), 0.9*drift+0.004*s.NormFloat64()
		sung := pitch * (1 + drift + vibrato*math.Sin(2*math.Pi*tremble*float64(at)/rate))
		frame := int(position) % words.Rows
		t.sound(out[at:], sung, func(h int) float32 {
			band := s.bank.Band(sung * float64(h))
			envelope := vec.Max(words.Row(frame)[max(0, band-2):min(mfcc.Bands, band+2)])
			// The division undoes the pre-emphasis, and the widening of the bands.
			return float32(math.Exp(float64(envelope-peaks[frame])/2) / (200 + sung*float64(h)))
		})
		if position += 1 / slowness; energy[frame] < peaks[frame]-4 {
			position += 0.7
		}
	}
	return s.reverberate(out)
}
