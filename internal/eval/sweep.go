package eval

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"indexd/internal/lists"
	"indexd/pipeline"
	"indexd/pipeline/tracking"
)

// Sweep is the tracking paper's Figure 4: frame accuracy by the threshold of the BIC segmenter.
type Sweep struct {
	Thresholds []float64 `json:"thresholds"`
	// FCA has a value for each threshold, by classifier.
	FCA map[string][]float64 `json:"fca"`
}

// Sweep runs each of a tracker's classifiers at each threshold.
func (s *Set) Sweep(ctx context.Context, tracker *tracking.Tracker) (*Sweep, error) {
	if len(s.Enrolled) == 0 {
		return nil, errors.New("a sweep measures naming, but no speakers are enrolled")
	}
	sweep := &Sweep{Thresholds: []float64{0, 200, 400, 600, 800, 1000, 1200, 1600, 2000}, FCA: map[string][]float64{}}
	reports, err := s.measureTrials(ctx, func(ctx context.Context, _ *Reference, sound pipeline.Source) ([][]Voice, error) {
		found, err := tracker.Sweep(ctx, sound, sweep.Thresholds)
		return lists.Map(found, trackedVoices), err
	})
	if err != nil {
		return nil, err
	}
	for i, report := range reports {
		classifier := tracking.Classifiers()[i/len(sweep.Thresholds)]
		sweep.FCA[classifier] = append(sweep.FCA[classifier], orZero(report.FCA))
	}
	return sweep, nil
}

func orZero(percent *float64) float64 {
	if percent == nil {
		return 0
	}
	return *percent
}

// WriteText prints the sweep as a table for a terminal.
func (s *Sweep) WriteText(w io.Writer) error {
	var text strings.Builder
	text.WriteString("Threshold\tfca %: " + strings.Join(tracking.Classifiers(), "\t") + "\n")
	for i, threshold := range s.Thresholds {
		fmt.Fprint(&text, threshold)
		for _, classifier := range tracking.Classifiers() {
			fmt.Fprintf(&text, "\t%.1f", s.FCA[classifier][i])
		}
		text.WriteByte('\n')
	}
	return writeColumns(w, text.String())
}

// WriteSVG draws the sweep.
func (s *Sweep) WriteSVG(w io.Writer) error {
	c := chart{title: "Frame accuracy by BIC threshold", note: "best"}
	low, high := math.Inf(1), math.Inf(-1)
	for _, classifier := range tracking.Classifiers() {
		accuracies, line := s.FCA[classifier], series{name: classifier}
		best := slices.Index(accuracies, slices.Max(accuracies))
		for i, accuracy := range accuracies {
			line.points = append(line.points, point{s.Thresholds[i], accuracy, i == best})
		}
		c.series, low, high = append(c.series, line), min(low, slices.Min(accuracies)), max(high, accuracies[best])
	}
	c.x = linearAxis("BIC threshold", s.Thresholds[0], s.Thresholds[len(s.Thresholds)-1])
	c.y = linearAxis("Frames in the right class (%)", low, high)
	return c.writeSVG(w)
}
