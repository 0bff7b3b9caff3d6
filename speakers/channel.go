package speakers

import (
	"math"

	"indexd/internal/mfcc"
	"indexd/internal/vec"
)

// A channel is the room, microphone, line and carrier that a voice came through. Two people on one channel sound
// alike in every view, so a score means less when two channels are close. A voiceprint describes its channel by the
// mean spectra of its speech and of its pauses.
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

func (s *spectra) addFrames(stretch Stretch, loud []int) {
	// loud may list only every second or third frame, so a pause starts this many frames after a loud one.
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

// means returns the two mean spectra, minus their common level.
func (s *spectra) means() []float32 {
	means := make([]float32, channelSize)
	var level float32
	for i := range means {
		// One average loud frame is added, so that the result is defined even without pauses.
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
	metadata := m.metadata(voiceprint)
	return metadata[min(1, len(metadata)):]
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

// sameChannel is 1 for two voices at one microphone. It is 0 if their channels clearly differ, or are not stored.
func (m *Model) sameChannel(a, b Voiceprint) float64 {
	// The spectra of two people at one microphone still differ, by up to about this.
	const alike = 0.8
	if len(m.channel(a)) == 0 {
		return 0
	}
	return min(1, max(0, 2-m.channelDistance(a, b)/alike))
}

// isWorn reports whether a voice's speech is only a little above its pauses, because of noise or missing bands.
func (m *Model) isWorn(voiceprint Voiceprint) bool {
	// A band's contrast counts up to full. A band that is more than lost under the strongest does not count.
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
