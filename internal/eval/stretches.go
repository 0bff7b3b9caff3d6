// Package eval measures turns and names against reference annotations.
package eval

import (
	"cmp"
	"math"
	"slices"

	"indexd/internal/timeline"
)

// All counting is in frames of 10 ms.
const (
	framesPerSecond = 100
	// collar is the distance from a reference boundary within which der is not scored.
	collar = 25
	// tolerance is how far outside the reference's pause a speaker change may lie.
	tolerance = 60
)

// Voice is one voice that a method found in a recording.
type Voice struct {
	// Name is the speaker whom the voice was labelled with, or empty.
	Name string
	// Likeliest is the speaker who was labelled or only suggested, with probability Confidence.
	// It is empty if the method gives no confidence.
	Likeliest  string
	Confidence float64
	Female     bool
	Turns      []timeline.Turn
}

// interval is the frames from start up to, but not including, end.
type interval struct{ start, end int }

func (i interval) frames() int { return i.end - i.start }

func frameInterval(span timeline.Span) interval {
	frame := func(seconds float64) int { return max(0, int(math.RoundToEven(seconds*framesPerSecond))) }
	return interval{frame(span.Start), frame(span.End)}
}

// stretch is an interval over which neither the reference nor the output changes.
type stretch struct {
	interval
	// speakers are the reference's, sorted.
	speakers []string
	// region is nil where the reference does not describe the sound.
	region   *Region
	inCollar bool
	// annotated is false after the reference's last turn or region.
	annotated bool
	// found has an entry for each label that the method gave to the stretch.
	found []foundTurn
}

// foundTurn is a turn in a method's output.
type foundTurn struct {
	voice *Voice
	turn  *timeline.Turn
	// label is the same for voices that were given the same name, and differs otherwise.
	label identity
}

// identity is a name or, for an unnamed voice, its number.
type identity struct {
	name    string
	unnamed int
}

// stretchesOf cuts a recording at every boundary of the reference, its collars and the output, so that the cost
// depends on the number of turns and not on the duration.
func stretchesOf(reference *Reference, voices []Voice) []stretch {
	type layer struct {
		interval
		paint func(*stretch)
	}
	var layers []layer
	annotatedEnd := 0
	for _, turn := range reference.Turns {
		at := frameInterval(turn.Span)
		annotatedEnd = max(annotatedEnd, at.end)
		layers = append(layers, layer{at, func(s *stretch) {
			if i, found := slices.BinarySearch(s.speakers, turn.Label); !found {
				s.speakers = slices.Insert(s.speakers, i, turn.Label)
			}
		}})
		for _, edge := range []int{at.start, at.end} {
			layers = append(layers, layer{interval{max(0, edge-collar), edge + collar}, func(s *stretch) { s.inCollar = true }})
		}
	}
	for i := range reference.Regions {
		region := &reference.Regions[i]
		at := frameInterval(region.Span)
		annotatedEnd = max(annotatedEnd, at.end)
		layers = append(layers, layer{at, func(s *stretch) { s.region = region }})
	}
	layers = append(layers, layer{interval{0, annotatedEnd}, func(s *stretch) { s.annotated = true }})
	for i := range voices {
		voice := &voices[i]
		label := identity{name: voice.Name}
		if voice.Name == "" {
			label.unnamed = i + 1
		}
		for j := range voice.Turns {
			turn := &voice.Turns[j]
			layers = append(layers, layer{frameInterval(turn.Span), func(s *stretch) {
				if !slices.ContainsFunc(s.found, func(h foundTurn) bool { return h.label == label }) {
					s.found = append(s.found, foundTurn{voice, turn, label})
				}
			}})
		}
	}

	var edges []int
	for _, l := range layers {
		edges = append(edges, l.start, l.end)
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	stretches := make([]stretch, len(edges)-1)
	for i := range stretches {
		stretches[i].interval = interval{edges[i], edges[i+1]}
	}
	for _, l := range layers {
		i, _ := slices.BinarySearchFunc(stretches, l.start, func(s stretch, start int) int { return cmp.Compare(s.start, start) })
		for ; i < len(stretches) && stretches[i].end <= l.end; i++ {
			l.paint(&stretches[i])
		}
	}
	return stretches
}

// ratio counts a part of a whole.
type ratio struct{ part, whole int }

func (r *ratio) count(n int, inPart bool) {
	r.whole += n
	if inPart {
		r.part += n
	}
}

// percent is nil if there was nothing to count.
func (r ratio) percent() *float64 {
	if r.whole == 0 {
		return nil
	}
	return new(math.Round(1e4*float64(r.part)/float64(r.whole)) / 100)
}
