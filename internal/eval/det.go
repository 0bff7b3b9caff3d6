package eval

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"indexd/internal/timeline"
	"indexd/pipeline"
	"indexd/pipeline/audio"
	"indexd/pipeline/segment"
	"indexd/speakers"
)

// DET is the annealing paper's Figures 5 and 6: false against missed changes of speaker.
type DET struct {
	// Curve is DISTBIC's changes, before any grouping into voices, by the weight of its penalty.
	Curve []DETPoint `json:"distbic_curve"`
	// EqualError is the point of the curve where the two rates are nearest.
	EqualError DETPoint   `json:"distbic_equal_error"`
	Segmenters []DETPoint `json:"segmenters"`
}

// DETPoint is the rates of one segmenter, or of one threshold.
type DETPoint struct {
	Segmenter string  `json:"segmenter,omitempty"`
	Threshold float64 `json:"threshold,omitempty"`
	FAR       float64 `json:"far"`
	MDR       float64 `json:"mdr"`
}

// DET runs DISTBIC at each threshold, and then each segmenter. speakerCount is 0 if it is not known.
func (s *Set) DET(ctx context.Context, model *speakers.Model, speakerCount int) (*DET, error) {
	var weights []float64
	for tenths := 6.0; tenths <= 50; tenths++ {
		weights = append(weights, tenths/10)
	}
	reports, err := s.measureTrials(ctx, func(ctx context.Context, _ *Reference, sound pipeline.Source) ([][]Voice, error) {
		return distBICSegments(ctx, sound, weights)
	})
	if err != nil {
		return nil, err
	}
	det := &DET{}
	for i, report := range reports {
		det.Curve = append(det.Curve, DETPoint{Threshold: weights[i], FAR: orZero(report.FAR), MDR: orZero(report.MDR)})
	}
	det.EqualError = slices.MinFunc(det.Curve, func(a, b DETPoint) int { return cmp.Compare(math.Abs(a.FAR-a.MDR), math.Abs(b.FAR-b.MDR)) })
	for _, name := range segment.Names() {
		method := NewLibrary(model).Method(pipeline.Settings{Segmenter: name, Speakers: speakerCount})
		report, err := s.Measure(ctx, method)
		if err != nil {
			return nil, err
		}
		det.Segmenters = append(det.Segmenters, DETPoint{Segmenter: name, FAR: orZero(report.FAR), MDR: orZero(report.MDR)})
	}
	return det, nil
}

// distBICSegments segments the audio at each weight. Segments alternate between two voices, so that every boundary
// counts as a change of speaker.
func distBICSegments(ctx context.Context, sound pipeline.Source, weights []float64) ([][]Voice, error) {
	changes := make([][]int, len(weights))
	lastBlock, err := segment.EachWindow(ctx, sound, func(firstBlock int, samples []float32) error {
		detector := segment.NewDistBIC(samples)
		for i, weight := range weights {
			for _, block := range detector.Changes(weight) {
				changes[i] = append(changes[i], firstBlock+block)
			}
		}
		return nil
	})
	trials := make([][]Voice, len(weights))
	for i := range trials {
		trials[i] = make([]Voice, 2)
		var turn timeline.Turn
		for n, block := range append(changes[i], lastBlock) {
			turn.Start, turn.End = turn.End, float64(block)*segment.BlockSamples/audio.Rate
			trials[i][n%2].Turns = append(trials[i][n%2].Turns, turn)
		}
	}
	return trials, err
}

// WriteText prints each segmenter's rates as a table for a terminal.
func (d *DET) WriteText(w io.Writer) error {
	var text strings.Builder
	text.WriteString("Segmenter\tfar %\tmdr %\n")
	for _, p := range d.Segmenters {
		fmt.Fprintf(&text, "%s\t%.1f\t%.1f\n", p.Segmenter, p.FAR, p.MDR)
	}
	fmt.Fprintf(&text, "distbic's changes alone, at --threshold %g\t%.1f\t%.1f\n", d.EqualError.Threshold, d.EqualError.FAR, d.EqualError.MDR)
	return writeColumns(w, text.String())
}

// WriteSVG draws the curve, with a point for each segmenter.
func (d *DET) WriteSVG(w io.Writer) error {
	curve := series{name: "distbic's changes"}
	for _, p := range d.Curve {
		curve.points = append(curve.points, point{p.FAR, p.MDR, p == d.EqualError})
	}
	c := chart{
		title: "Detection of speaker changes", note: "equal error", series: []series{curve},
		x: normalDeviateAxis("False alarm rate (%)"), y: normalDeviateAxis("Missed detection rate (%)"),
	}
	for _, p := range d.Segmenters {
		c.series = append(c.series, series{p.Segmenter, []point{{x: p.FAR, y: p.MDR}}})
	}
	return c.writeSVG(w)
}
