package train

import (
	"slices"

	"indexd/internal/gmm"
	"indexd/internal/mfcc"
	"indexd/internal/parallel"
	"indexd/internal/vec"
	"indexd/pipeline/tracking"
)

const (
	// A generic class is trained on excerptsPerClip excerpts for each clip of speech, and on at most mostExcerpts: an
	// hour.
	excerptsPerClip = 4
	mostExcerpts    = 900
	excerptSamples  = 4 * rate
	// classStreams is where the classes' random streams start.
	classStreams = 7 << 40
)

// paperClasses trains the tracking paper's generic classes in each size. A sex that the corpus
// does not name gets none.
func paperClasses(c *Corpus, seed uint64) map[string]*gmm.Mixture {
	classes, sizes := tracking.Classes(), tracking.Sizes()
	trained := make([][]*gmm.Mixture, len(classes))
	parallel.For(len(classes), func(i int) {
		frames := newSimulator(c, seed, classStreams+uint64(i)).classFrames(classes[i])
		for _, size := range sizes {
			if frames.Rows > 0 {
				trained[i] = append(trained[i], gmm.Train(frames, size, tracking.Rounds))
			}
		}
	})
	mixtures := map[string]*gmm.Mixture{}
	for i, class := range classes {
		for j, mixture := range trained[i] {
			mixtures[class.Key(sizes[j])] = mixture
		}
	}
	return mixtures
}

func (s *simulator) classFrames(class tracking.Class) vec.Matrix {
	speech := slices.DeleteFunc(slices.Clone(s.corpus.Speech), func(clip Clip) bool {
		return class.Speech() && (clip.Sex == 0 || (clip.Sex == 'F') != class.Female)
	})
	var frames vec.Matrix
	for range min(mostExcerpts, excerptsPerClip*len(speech)) {
		features := mfcc.TrackingFeatures(s.classExcerpt(class.Condition, speech))
		for i := range features.Rows {
			frames.Append(features.Row(i))
		}
	}
	return frames
}

func (s *simulator) classExcerpt(condition tracking.Condition, speech []Clip) []float32 {
	var x []float32
	loudness := s.logBetween(0.02, 0.2)
	switch condition {
	case tracking.Music:
		x = s.music(excerptSamples)
	case tracking.Other:
		// From silence up to noise as loud as speech.
		x, loudness = s.noise(excerptSamples), s.logBetween(1e-6, 0.1)
	case tracking.Wide:
		// A mixture this small cannot model every distortion, so it is trained on few.
		if x = s.excerpt(s.pick(speech), 1, excerptSamples); s.chance(0.3) {
			mix(x, s.noise(len(x)), s.between(8, 25))
		}
	case tracking.Narrow:
		// The studio adds its own hiss to the line, at all frequencies.
		x = s.telephone(s.excerpt(s.pick(speech), 1, excerptSamples))
		mix(x, s.hiss(len(x), 0), s.between(30, 60))
	case tracking.OverMusic:
		x = s.excerpt(s.pick(speech), 1, excerptSamples)
		mix(x, s.music(len(x)), s.between(5, 18))
	}
	vec.Scale(x, float32(loudness/level(x)))
	return x
}
