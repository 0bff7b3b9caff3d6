package network

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"indexd/internal/mfcc"
	"indexd/internal/network/networktest"
	"indexd/internal/vec"
	"indexd/speakers"
)

func openSegmenter(t *testing.T) *Segmenter {
	t.Helper()
	segmenter, err := OpenSegmenter(networktest.Dir(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(segmenter.Close)
	return segmenter
}

// likeliest returns the likeliest class of each frame, and checks that the rows are log probabilities.
func likeliest(t *testing.T, segmenter *Segmenter, samples []float32) (classes []int) {
	t.Helper()
	frames, err := segmenter.Segment(samples)
	if err != nil {
		t.Fatal(err)
	}
	for i := range frames.Rows {
		row := frames.Row(i)
		classes = append(classes, slices.Index(row, slices.Max(row)))
		if sum := vec.Exp(row, 0); !(sum > 0.999 && sum < 1.001) {
			t.Fatalf("the probabilities of frame %d add up to %g", i, sum)
		}
	}
	return classes
}

// commonest is the class of most frames between two times.
func commonest(classes []int, from, to float64) int {
	counts := make([]int, speakers.SegmenterClasses)
	for i, class := range classes {
		if at := float64(speakers.SegmenterOffset+i*speakers.SegmenterStep) / mfcc.Rate; at >= from && at < to {
			counts[class]++
		}
	}
	return slices.Index(counts, slices.Max(counts))
}

// conversation has one reader from 1 to 6.5 s, and another from 4 to 9 s.
func conversation(first, second []float32) []float32 {
	samples := make([]float32, speakers.SegmenterSamples)
	first, second = first[2*mfcc.Rate:][:11*mfcc.Rate/2], second[2*mfcc.Rate:][:5*mfcc.Rate]
	vec.AddScaled(samples[mfcc.Rate:], float32(gainToLevel(first)), first)
	vec.AddScaled(samples[4*mfcc.Rate:], float32(gainToLevel(second)), second)
	return samples
}

func TestSegmenterHearsTwoReadersTalkAtOnce(t *testing.T) {
	segmenter, speech := openSegmenter(t), readers(t, 4)
	pairClass := map[[2]int]int{{1, 2}: 4, {1, 3}: 5, {2, 3}: 6}
	for i := range len(speech) - 1 {
		classes := likeliest(t, segmenter, conversation(speech[i], speech[i+1]))
		first, second := commonest(classes, 1, 4), commonest(classes, 6.5, 9)
		pair, twoPeople := pairClass[[2]int{min(first, second), max(first, second)}]
		if !twoPeople || commonest(classes, 4, 6.5) != pair || commonest(classes, 0, 0.9) != 0 || commonest(classes, 9.1, 10) != 0 {
			t.Errorf("readers %d and %d give the classes %v", i, i+1, classes)
		}
	}
}

func TestSegmenterIgnoresLevelAndOffset(t *testing.T) {
	segmenter, speech := openSegmenter(t), readers(t, 2)
	samples := conversation(speech[0], speech[1])
	want := likeliest(t, segmenter, samples)
	for i := range samples {
		samples[i] = samples[i]/1000 + 0.01
	}
	differing := 0
	for i, class := range likeliest(t, segmenter, samples) {
		if class != want[i] {
			differing++
		}
	}
	if differing > 3 {
		t.Errorf("%d frames differ", differing)
	}
}

func TestSegmenterTakesSilenceAndRefusesBadAudio(t *testing.T) {
	segmenter, silence := openSegmenter(t), make([]float32, speakers.SegmenterSamples)
	if classes := likeliest(t, segmenter, silence); slices.Max(classes) != 0 {
		t.Errorf("silence has the classes %v", classes)
	}
	for name, samples := range map[string][]float32{"too short": silence[1:], "NaN": slices.Concat(silence[1:], []float32{float32(math.NaN())})} {
		if _, err := segmenter.Segment(samples); err == nil {
			t.Errorf("%s was segmented", name)
		}
	}
}

func TestOpenSegmenterRefusesOtherWeights(t *testing.T) {
	model := bytes.Clone(realModel(t, Segmentation))
	clear(model[len(model)/2:][:65536])
	if _, err := OpenSegmenter(folderWith(t, Segmentation, model)); !errors.Is(err, ErrWrongFile) || !strings.Contains(err.Error(), "test signal") {
		t.Error(err)
	}
}
