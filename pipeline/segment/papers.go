package segment

import (
	"cmp"
	"slices"

	"indexd/internal/gmm"
	"indexd/internal/mfcc"
	"indexd/internal/vec"
	"indexd/pipeline/segment/annealing"
)

func annealed(options annealing.Options) Method {
	return withSpeakerCount(func(frames vec.Matrix, speakers int) []int { return annealing.Label(frames, speakers, options) })
}

// withSpeakerCount makes a Method of a function that needs the number of speakers. The default is two, as in the
// annealing paper.
func withSpeakerCount(label func(frames vec.Matrix, speakers int) []int) Method {
	return func(w Window) []int {
		frames := loudSpeech(w)
		return frames.blockLabels(w, label(frames.Matrix, cmp.Or(w.Speakers, 2)))
	}
}

// quietShare of the frames are left out: pauses differ more from speech than speakers do from
// each other.
const quietShare = 0.25

// chosenFrames are the annealing paper's features for some frames of a window.
type chosenFrames struct {
	vec.Matrix
	// at is each row's frame in the window.
	at []int
}

func loudSpeech(w Window) chosenFrames {
	cepstra, energy := mfcc.AnnealingFeatures(w.Samples)
	var frames chosenFrames
	for frame := range energy {
		if w.Speech[frame/BlockFrames] {
			frames.at = append(frames.at, frame)
		}
	}
	slices.SortStableFunc(frames.at, func(a, b int) int { return cmp.Compare(energy[a], energy[b]) })
	frames.at = frames.at[int(quietShare*float64(len(frames.at))):]
	slices.Sort(frames.at)
	for _, frame := range frames.at {
		frames.Append(cepstra.Row(frame))
	}
	return frames
}

// rowAt is the first row from a frame of the window on.
func (f chosenFrames) rowAt(frame int) int {
	row, _ := slices.BinarySearch(f.at, frame)
	return row
}

// blockLabels gives each block of speech the label of the row nearest to its middle. Labels are
// numbered as they first occur.
func (f chosenFrames) blockLabels(w Window, rowLabels []int) []int {
	labels, numbers := NobodyIn(len(w.Speech)), numbering{}
	for block, speech := range w.Speech {
		if !speech {
			continue
		}
		middle := block*BlockFrames + BlockFrames/2
		row := f.rowAt(middle)
		if row == f.Rows || row > 0 && middle-f.at[row-1] < f.at[row]-middle {
			row--
		}
		labels[block] = numbers.of(rowLabels[row])
	}
	return labels
}

// groupingWeight is the weight of the BIC penalty up to which two segments are one voice.
const groupingWeight = 3.5

// groupSegments clusters the segments between the blocks in changes into speakers. The papers only detect the
// changes.
func groupSegments(w Window, changes []int) []int {
	frames := loudSpeech(w)
	edges := []int{0, frames.Rows}
	for _, block := range changes {
		edges = append(edges, frames.rowAt(block*BlockFrames))
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	moments := make([]gmm.Moments, len(edges)-1)
	for i := range moments {
		moments[i] = gmm.MomentsOf(frames.Slice(edges[i], edges[i+1]))
	}
	weight := groupingWeight
	if w.Speakers > 0 {
		// The penalty only decides when to stop. With a known count, it would just favour merging large groups.
		weight = 0
	}
	groups := agglomerate(len(moments), w.Speakers,
		func(a, b int) float64 { return gmm.DeltaBIC(moments[a], moments[b], weight) },
		func(into, from int) { moments[into].Add(1, moments[from]) })
	var rowLabels []int
	for i, group := range groups {
		rowLabels = append(rowLabels, slices.Repeat([]int{group}, edges[i+1]-edges[i])...)
	}
	return frames.blockLabels(w, rowLabels)
}

// runningMoments are cumulative, so the moments of any range of blocks take one subtraction.
type runningMoments []gmm.Moments

func newRunningMoments(frames vec.Matrix) runningMoments {
	before := runningMoments{gmm.NewMoments(frames.Cols)}
	for end := BlockFrames; end <= frames.Rows; end += BlockFrames {
		total := gmm.MomentsOf(frames.Slice(end-BlockFrames, end))
		total.Add(1, before[len(before)-1])
		before = append(before, total)
	}
	return before
}

func (r runningMoments) blocks() int { return len(r) - 1 }

func (r runningMoments) between(start, end int) gmm.Moments {
	moments := slices.Clone(r[end])
	moments.Add(-1, r[start])
	return moments
}
