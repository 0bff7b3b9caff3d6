package pipeline

import (
	"context"
	"slices"

	"indexd/pipeline/segment"
	"indexd/speakers"
)

// activity has the segmentation network hear the chunks in which it can help, which leaves out most
// of a monologue or a read bulletin. It hears every third chunk of speech, and any in which people
// do not simply take turns. Where it finds more than the labels had, it hears both neighbours too.
func (p *passage) activity(ctx context.Context, network speakers.Segmenter, labels []int) (*segment.Activity, error) {
	const length, checkEvery = segment.ChunkBlocks, 3
	activity := segment.NewActivity(p.blocks())
	if network == nil {
		return activity, nil
	}
	// The last chunk ends with the window. Up to half a second is not worth one.
	count := max(1, (p.blocks()+length-6)/length)
	start := func(chunk int) int { return max(0, min(chunk*length, p.blocks()-length)) }
	people := make([]int, count)
	var due []int
	for chunk := range count {
		from, to := start(chunk), min(p.blocks(), start(chunk)+length)
		var orderly bool
		people[chunk], orderly = takeTurns(labels[from:to])
		if part := p.slice(from, to); part.maybeSpeech() && (!orderly || chunk%checkEvery == 0) {
			due = append(due, chunk)
		}
	}
	samples := make([]float32, speakers.SegmenterSamples)
	for i := 0; i < len(due); i++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		chunk := due[i]
		copy(samples, p.Samples[start(chunk)*segment.BlockSamples:])
		frames, err := network.Segment(samples)
		if err != nil {
			return nil, err
		}
		found, overlap := activity.Add(start(chunk), frames)
		for _, next := range []int{chunk - 1, chunk + 1} {
			if (overlap || found > people[chunk]) && next >= 0 && next < count && !slices.Contains(due, next) {
				due = append(due, next)
			}
		}
	}
	return activity, nil
}

// takeTurns counts the speakers of a chunk, and tells whether it is orderly: mostly speech, with at
// most one change of speaker, in a pause.
func takeTurns(labels []int) (people int, orderly bool) {
	var order []int
	talk, paused, interrupted := 0, true, false
	for _, run := range segment.Runs(labels) {
		if run.Label != segment.Nobody {
			order, talk, interrupted = append(order, run.Label), talk+run.To-run.From, interrupted || !paused
		}
		paused = run.Label == segment.Nobody
	}
	order = slices.Compact(order)
	return len(slices.Compact(slices.Sorted(slices.Values(order)))), !interrupted && len(order) <= 2 && 4*talk >= 3*len(labels)
}
