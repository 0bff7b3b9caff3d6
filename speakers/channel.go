package speakers

import (
	"math"

	"indexd/internal/mfcc"
	"indexd/internal/vec"
)

// A channel is all that a voice came through: room, microphone, line and carrier. Two people who
// share one sound alike in every view, so a score means less the closer two channels are. A
// voiceprint describes its channel by the mean spectra of its speech and of its pauses.
const (
	channelSize = 2 * mfcc.Bands
	// channelSteps is the number of steps of a stored value in one natural log.
	channelSteps = 10
)

// spectra are the sums of the log energies of loud frames and of quiet ones, with their numbers.
type spectra struct {
	sums   [channelSize]float32
	frames [2]float32
}

func (s *spectra) add(other *spectra) {
	vec.AddScaled(s.sums[:], 1, other.sums[:])
	vec.AddScaled(s.frames[:], 1, other.frames[:])
}

func (s *spectra) hear(stretch Stretch, loud []int) {
	// The loud frames may have been thinned, so a pause starts only so many frames after one.
	const pauseAfter = 4
	count := func(half, frame int) {
		vec.AddScaled(s.sums[half*mfcc.Bands:], 1, stretch.Bands.Row(frame))
		s.frames[half]++
	}
	quiet := 0
	for _, frame := range loud {
		for ; quiet < frame; quiet++ {
			count(1, quiet)
		}
		count(0, frame)
		quiet = frame + pauseAfter
	}
}

// means are the two mean spectra, less their common level.
func (s *spectra) means() []float32 {
	means := make([]float32, channelSize)
	var level float32
	for i := range means {
		// One more frame, like the loud ones, stands in where there are no pauses.
		means[i] = (s.sums[i] + s.sums[i%mfcc.Bands]/max(1, s.frames[0])) / (s.frames[i/mfcc.Bands] + 1)
		level += means[i] / channelSize
	}
	for i := range means {
		means[i] = channelSteps * (means[i] - level)
	}
	return means
}

// channel is the part of a voiceprint that holds its spectra.
func (m *Model) channel(voiceprint Voiceprint) []byte {
	notes := m.notes(voiceprint)
	return notes[min(1, len(notes)):]
}

func (m *Model) setChannel(voiceprint Voiceprint, values []float32) {
	for i := range m.channel(voiceprint) {
		m.channel(voiceprint)[i] = byte(int8(math.Round(float64(min(max(values[i], -127), 127)))))
	}
}

// channelDistance is the root mean square difference between two voiceprints' spectra, as a natural log.
func (m *Model) channelDistance(first, second Voiceprint) float64 {
	a, b := m.channel(first), m.channel(second)
	return math.Sqrt(float64(vec.DotBytes(a, a)+vec.DotBytes(b, b)-2*vec.DotBytes(a, b))/channelSize) / channelSteps
}

// closeness goes from 0 for channels that have nothing in common to 1 for the same spectra.
func (m *Model) closeness(a, b Voiceprint) float64 {
	// At this distance, about 4 dB, it is a half.
	const half = 1
	distance := m.channelDistance(a, b) / half
	return 1 / (1 + distance*distance)
}

// sameChannel is 1 for two voices at one microphone, and 0 for two that are plainly not or that
// do not describe their channels.
func (m *Model) sameChannel(a, b Voiceprint) float64 {
	// The spectra of two people at one microphone still differ, by up to about this.
	const alike = 0.8
	if len(m.channel(a)) == 0 {
		return 0
	}
	return min(1, max(0, 2-m.channelDistance(a, b)/alike))
}

// isWorn tells whether noise or a lost band leaves a voice's speech little above its pauses.
func (m *Model) isWorn(voiceprint Voiceprint) bool {
	// All are natural logs. A band counts up to full, and not at all if it lies lost under the strongest.
	const full, lost, worn = 5 * channelSteps, 9 * channelSteps, 4.2 * channelSteps
	var values [channelSize]float32
	vec.Widen(values[:], m.channel(voiceprint))
	speech, pauses := values[:mfcc.Bands], values[mfcc.Bands:]
	var contrast float32
	for band, level := range speech {
		if level > vec.Max(speech)-lost {
			contrast += min(full, level-pauses[band]) / mfcc.Bands
		}
	}
	return contrast < worn
}
