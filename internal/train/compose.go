package train

import (
	"math"
	"slices"

	"indexd/internal/mfcc"
	"indexd/internal/parallel"
	"indexd/internal/vec"
)

const pieceSeconds = 20

// augmented returns the corpus with more music and noise, of which a corpus seldom has enough. It adds the clips at
// other speeds, and count synthetic pieces and songs. Songs are never used as background for speech.
func (c *Corpus) augmented(seed uint64, count int) *Corpus {
	atSpeeds := func(clips []Clip) (all []Clip) {
		for _, clip := range clips {
			for _, speed := range []float64{0.7, 0.84, 1, 1.19, 1.42} {
				all = append(all, Clip{Samples: play(clip.Samples, 0, speed, int(float64(len(clip.Samples))/speed))})
			}
		}
		return all
	}
	more := &Corpus{Speech: c.Speech, Music: atSpeeds(c.Music), Noise: atSpeeds(c.Noise)}
	more.hisses, more.rumbles = newSimulator(c, seed, 0).steadyNoises()
	pieces, songs := make([]Clip, count), make([]Clip, count)
	parallel.For(count, func(i int) {
		s := newSimulator(more, seed, uint64(i))
		beat, key := int(s.logBetween(0.11, 0.35)*rate), s.between(0, 12)
		pieces[i].Samples, songs[i].Samples = s.ensemble(beat, key), s.song(beat, key)
		if s.chance(0.25) {
			mix(songs[i].Samples, s.song(beat, key), s.between(0, 10))
		}
	})
	more.Music, more.songs = append(more.Music, pieces...), songs
	return more
}

// remix makes new music from the corpus: at another speed, layered, cut to a beat or distorted.
func (s *simulator) remix(n int) []float32 {
	x := s.excerpt(s.pick(s.corpus.Music), s.logBetween(0.7, 1.5), n)
	if s.chance(0.25) {
		// A sampler plays snippets of music or noise as notes.
		source, beat := s.pick([][]Clip{s.corpus.Music, s.corpus.Music, s.corpus.Noise}[s.IntN(3)]), int(s.logBetween(0.09, 0.5)*rate)
		from, fade, sampled := s.IntN(len(source.Samples)), float32(1-1/(s.logBetween(0.05, 1)*rate)), make([]float32, n)
		for part := range slices.Chunk(sampled, beat) {
			gain := float32(min(1, s.IntN(6)))
			for i, v := range play(source.Samples, from, note(0, s.IntN(8))/note(0, 3), len(part)) {
				part[i], gain = gain*v, gain*fade
			}
		}
		mix(x, sampled, s.between(-20, 3))
	}
	if s.chance(0.15) {
		s.clip(x)
	}
	if s.chance(0.3) {
		mix(x, s.music(n), s.between(0, 12))
	}
	return x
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

// ensemble synthesises a few instruments, and perhaps drums.
func (s *simulator) ensemble(beat int, key float64) []float32 {
	out := s.instrument(beat*(1+s.IntN(3)), key, s.IntN(14))
	for range s.IntN(3) {
		mix(out, s.instrument(beat*(1+s.IntN(4)), key, 7+s.IntN(20)), s.between(-8, 10))
	}
	if s.chance(0.4) {
		s.squash(out)
	}
	if s.chance(0.7) {
		mix(out, s.drums(beat), s.between(-8, 12))
	}
	if s.chance(0.3) {
		return out
	}
	return s.reverberate(out)
}

// instrument plays a tune. It may do what makes instruments sound like voices: slide between
// notes, rest, vary its rhythm, and sweep a resonance as a mute or a synthesiser's filter does.
func (s *simulator) instrument(noteLength int, key float64, lowest int) []float32 {
	out := make([]float32, pieceSeconds*rate)
	var timbre [81]float32
	tilt, decay, attack := s.between(0.3, 2.2), s.logBetween(0.06, 4)*rate, s.logBetween(0.003, 0.15)*rate
	for h := 1; h < len(timbre); h++ {
		timbre[h] = float32(math.Exp(0.6*s.NormFloat64()) / math.Pow(float64(h), tilt))
	}
	slide, vibrato, rests := min(1, s.logBetween(0.2, 5)), max(0, s.between(-0.03, 0.025)), max(0, s.between(-0.3, 0.4))
	resonance, centre, sweep := max(0, s.between(-10, 10)), s.logBetween(400, 2500), s.between(-1.2, 1.2)
	var t tone
	var start, end int
	var target, loudness float64
	pitch := note(key, lowest)
	for at := 0; at < len(out); at += toneStep {
		if at >= end {
			start, end, target, loudness = at, end+noteLength*(1+s.IntN(4)/3), note(key, lowest+s.IntN(8)), s.between(0.5, 1)
			if at > 0 && s.chance(rests) {
				loudness = 0
			}
		}
		age := float64(at - start + toneStep)
		pitch += slide * (target - pitch)
		envelope, peak := loudness*min(1, age/attack)*math.Exp(-age/decay), centre*math.Exp(sweep*min(1, age/float64(noteLength)))
		t.sound(out[at:], pitch*(1+vibrato*math.Sin(2*math.Pi*5.5*float64(at)/rate)), func(h int) float32 {
			off := 4 * (float64(h)*pitch/peak - 1)
			return timbre[h] * float32(envelope*(1+resonance/(1+off*off)))
		})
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

// song synthesises singing from a speaker's words, with long vowels on the notes of a tune.
func (s *simulator) song(beat int, key float64) []float32 {
	out := make([]float32, pieceSeconds*rate)
	words, energy := s.bank.Compute(s.excerpt(s.corpus.Speech[s.IntN(len(s.corpus.Speech))], 1, len(out)))
	peaks, breath := mfcc.Peaks(energy), bandPass(s.hiss(len(out), 0), s.between(2000, 4000), 7500, 8)
	lowest, slowness := 5+s.IntN(13), s.logBetween(1.3, 6)
	vibrato, tremble, unsteadiness := max(0, s.between(-0.01, 0.04)), s.between(4.5, 7), s.between(0.002, 0.007)
	var t tone
	var position, target, drift float64
	pitch, nextNote := note(key, lowest), 0
	for at := 0; at < len(out); at += toneStep {
		if at >= nextNote {
			target, nextNote = note(key, lowest+s.IntN(6)), at+beat*(1+s.IntN(4))
		}
		pitch, drift = pitch+0.3*(target-pitch), 0.9*drift+unsteadiness*s.NormFloat64()
		sung := pitch * (1 + drift + vibrato*math.Sin(2*math.Pi*tremble*float64(at)/rate))
		frame := int(position) % words.Rows
		t.sound(out[at:], sung, func(h int) float32 {
			band := s.bank.Band(sung * float64(h))
			envelope := vec.Max(words.Row(frame)[max(0, band-2):min(mfcc.Bands, band+2)])
			// The division undoes the pre-emphasis, and the widening of the bands.
			return float32(math.Exp(float64(envelope-peaks[frame])/2) / (200 + sung*float64(h)))
		})
		// Consonants and breath are noise, as strong as the speaker's highest bands.
		hissing := math.Exp(float64(vec.Max(words.Row(frame)[mfcc.Bands-10:])-peaks[frame]) / 2)
		vec.AddScaled(out[at:], float32(hissing/1500), breath[at:at+toneStep])
		if position += 1 / slowness; energy[frame] < peaks[frame]-4 {
			position += 0.7
		}
	}
	return s.reverberate(out)
}
