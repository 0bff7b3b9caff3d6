package webui

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"indexd/internal/export"
	"indexd/internal/timeline"
)

// drawingWidth is the width of every timeline's viewBox. Nothing finer than one unit is drawn, so
// a day of audio makes no larger a page than an hour.
const drawingWidth = 1000

// place returns the x coordinate of a time in a drawing of the window.
func place(seconds float64, window timeline.Span) float64 {
	if window.Seconds() <= 0 {
		return 0
	}
	return min(max((seconds-window.Start)/window.Seconds(), 0), 1) * drawingWidth
}

// blocksPath is an SVG path, one unit high, with a block for each of the sorted spans in the window.
func blocksPath(spans []timeline.Span, window timeline.Span) string {
	var blocks []timeline.Span
	for _, span := range spans {
		if !span.Overlaps(window) {
			continue
		}
		left, right := place(span.Start, window), place(span.End, window)
		if last := len(blocks) - 1; last >= 0 && left-blocks[last].End < 1 {
			blocks[last].End = right
		} else {
			blocks = append(blocks, timeline.Span{Start: left, End: right})
		}
	}
	var path strings.Builder
	for _, block := range blocks {
		fmt.Fprintf(&path, "M%.1f 0H%.1fV1H%.1[1]fz", block.Start, block.End)
	}
	return path.String()
}

// loudnessPath is an SVG outline, 100 units high, of a value per second. It shows the top 30 dB,
// where the differences between programme sounds lie.
func loudnessPath(loudness []byte, window timeline.Span) string {
	const columns, shownDecibels = 360, 30
	first, end := int(window.Start), min(int(math.Ceil(window.End)), len(loudness))
	if first >= end {
		return ""
	}
	floor := max(float64(slices.Max(loudness))-shownDecibels, 0)
	step := (end - first + columns - 1) / columns
	var path strings.Builder
	path.WriteString("M0 100")
	for second := first; second < end; second += step {
		column := loudness[second:min(second+step, end)]
		sum := 0.0
		for _, level := range column {
			sum += max(float64(level)-floor, 0)
		}
		top := 100 - 90*sum/float64(len(column))/shownDecibels
		if second == first {
			fmt.Fprintf(&path, "V%.0f", top)
		}
		fmt.Fprintf(&path, "L%.1f %.0f", place(float64(second)+float64(len(column))/2, window), top)
	}
	return fmt.Sprintf("%sH%dV100z", &path, drawingWidth)
}

// tick is a mark on a time axis.
type tick struct {
	Percent string
	Label   string
}

// ticks marks the window at round times: few enough for a phone, and none too near the right edge
// for its label.
func ticks(window timeline.Span) []tick {
	const most = 7
	steps := []float64{1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 2 * 3600, 4 * 3600, 8 * 3600, 24 * 3600}
	step := steps[len(steps)-1]
	if i, _ := slices.BinarySearch(steps, window.Seconds()/most); i < len(steps) {
		step = steps[i]
	}
	var marks []tick
	for at := math.Ceil(window.Start/step) * step; at < window.End-window.Seconds()/8; at += step {
		marks = append(marks, tick{share(at-window.Start, window.Seconds()), export.Timecode(at)})
	}
	return marks
}

// share formats part/whole as an SVG percentage.
func share(part, whole float64) string {
	if whole <= 0 {
		return "0%"
	}
	return fmt.Sprintf("%.2f%%", 100*part/whole)
}

// The style sheet has 16 hues in three tones. The order keeps those of nearby ids far apart.
var (
	hues  = [16]int{5, 11, 2, 7, 15, 4, 13, 9, 0, 6, 12, 3, 8, 14, 1, 10}
	tones = [3]string{"", " deep", " pale"}
)

// hue returns a speaker's colour. It depends only on the id, so it is the same on every page. Unknown voices get none.
func hue(speaker int64) string {
	if speaker == 0 {
		return ""
	}
	return strconv.Itoa(hues[speaker%16]) + tones[speaker/16%3]
}
