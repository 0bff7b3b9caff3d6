package eval

import (
	"slices"
)

var (
	lengthBands = [...]string{"under 5 s", "5 to 15 s", "over 15 s"}
	// confidenceEdges are the boundaries of the rows of the reliability table.
	confidenceEdges = [...]float64{0, 0.5, 0.7, 0.9, 0.99, 1}
)

func lengthBand(frames int) int {
	switch {
	case frames < 5*framesPerSecond:
		return 0
	case frames <= 15*framesPerSecond:
		return 1
	}
	return 2
}

// classTally counts the frames of one enrolled speaker, or of "the world": everyone who is not enrolled.
type classTally struct {
	missed      ratio
	falseFrames int
}

type confidenceTally struct {
	right         ratio
	sumConfidence float64
}

// nameTally counts how well the enrolled speakers were named.
type nameTally struct {
	enrolled          map[string]*classTally
	world, named      classTally
	accuracy          ratio
	precision, recall [len(lengthBands)]ratio
	reliability       [len(confidenceEdges) - 1]confidenceTally
}

func (t *nameTally) add(stretches []stretch) {
	spoke := map[string]int{}
	claims := map[string]ratio{}
	guesses := map[*Voice]ratio{}
	for _, s := range stretches {
		if !s.annotated {
			break
		}
		truth := slices.DeleteFunc(slices.Clone(s.speakers), func(name string) bool { return t.enrolled[name] == nil })
		for _, name := range truth {
			spoke[name] += s.frames()
		}
		var names []string
		for _, h := range s.found {
			if name := h.label.name; name != "" {
				names = append(names, name)
				countIn(claims, name, s.frames(), slices.Contains(truth, name))
			}
			if h.voice.Likeliest != "" {
				countIn(guesses, h.voice, s.frames(), slices.Contains(truth, h.voice.Likeliest))
			}
		}
		slices.Sort(names)
		t.addFrames(s.frames(), truth, names)
	}
	for _, claim := range claims {
		t.precision[lengthBand(claim.whole)].count(1, isHit(claim))
	}
	for name, frames := range spoke {
		t.recall[lengthBand(frames)].count(1, isHit(claims[name]))
	}
	for voice, guess := range guesses {
		row := len(t.reliability) - 1
		for row > 0 && voice.Confidence < confidenceEdges[row] {
			row--
		}
		t.reliability[row].right.count(1, isHit(guess))
		t.reliability[row].sumConfidence += voice.Confidence
	}
}

// addFrames counts some frames. truth lists the enrolled speakers who speak in them, and names those whom the output
// names. Both are sorted.
func (t *nameTally) addFrames(frames int, truth, names []string) {
	t.accuracy.count(frames, slices.Equal(truth, names))
	for _, speaker := range truth {
		missed := !slices.Contains(names, speaker)
		t.enrolled[speaker].missed.count(frames, missed)
		t.named.missed.count(frames, missed)
	}
	if len(truth) == 0 {
		t.world.missed.count(frames, len(names) > 0)
	} else if len(names) == 0 {
		t.world.falseFrames += frames
	}
	for _, name := range names {
		if slices.Contains(truth, name) {
			continue
		}
		t.named.falseFrames += frames
		if speaker := t.enrolled[name]; speaker != nil {
			speaker.falseFrames += frames
		}
	}
}

func countIn[K comparable](ratios map[K]ratio, key K, frames int, inPart bool) {
	r := ratios[key]
	r.count(frames, inPart)
	ratios[key] = r
}

// isHit reports whether a name is right for at least half of the time that it covers.
func isHit(claim ratio) bool { return claim.whole > 0 && 2*claim.part >= claim.whole }
