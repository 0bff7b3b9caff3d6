package pipeline

import (
	"context"
	"slices"

	"indexd/pipeline/segment"
	"indexd/speakers"
)

// activity runs the segmentation network only on the chunks where it can help, which skips most of a monologue or a
// bulletin. Those are every third chunk of speech, and each chunk that is not simple. If it finds overlap or more
// speakers than the labels have, it also runs on both neighbours.
func (f *features) activity(ctx context.Context, network speakers.Segmenter, labels []int) (*segment.Activity, error) {
	const length, checkEvery = segment.ChunkBlocks, 3
	activity := segment.NewActivity(f.blocks())
	if network == nil {
		return activity, nil
	}
	// The last chunk ends where the window does. A remainder of up to half a second gets no chunk.
	count := max(1, (f.blocks()+length-6)/length)
	start := func(chunk int) int { return max(0, min(chunk*length, f.blocks()-length)) }
	speakerCounts := make([]int, count)
	var queue []int
	for chunk := range count {
		from, to := start(chunk), min(f.blocks(), start(chunk)+length)
		var simple bool
		speakerCounts[chunk], simple = countSpeakers(labels[from:to])
		if part := f.slice(from, to); part.maybeSpeech() && (!simple || chunk%checkEvery == 0) {
			queue = append(queue, chunk)
		}
	}
	samples := make([]float32, speakers.SegmenterSamples)
	for i := 0; i < len(queue); i++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		chunk := queue[i]
		copy(samples, f.Samples[start(chunk)*segment.BlockSamples:])
		frames, err := network.Segment(samples)
		if err != nil {
			return nil, err
		}
		found, overlap := activity.Add(start(chunk), frames)
		for _, next := range []int{chunk - 1, chunk + 1} {
			if (overlap || found > speakerCounts[chunk]) && next >= 0 && next < count && !slices.Contains(queue, next) {
				queue = append(queue, next)
			}
		}
	}
	return activity, nil
}

// countSpeakers counts the speakers of a chunk. The chunk is simple if it is mostly speech, with at most one change
// of speaker, and that change is in a pause.
func countSpeakers(labels []int) (count int, simple bool) {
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
