// Package recognition finds the words in a recording's speech. It packs the turns into Whisper's windows, and
// leaves out all else, so that the model has no music or silence to invent words for.
package recognition

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"indexd/internal/span"
	"indexd/internal/transcript"
	"indexd/internal/whisper"
)

// Request says what to recognise. Times are in milliseconds from the start of the recording.
type Request struct {
	// Speech comes from Pieces.
	Speech []transcript.Turn
	// More is set if another request will go on from this one. What does not fill a window is then left to that.
	More bool
	// Language is a code such as de. If it is empty, it is detected for each voice as it goes.
	Language string
}

// Result is the words in the time that is Done, in order.
type Result struct {
	Words []transcript.Word
	Done  span.Set
}

type recognizer struct {
	Request
	Result
	packer   packer
	detector detector
	// sorted holds, by language, the clips of windows that turned out to have several.
	sorted map[string]window
	// undivided counts the windows that may still add to those.
	undivided int
}

// Run reads the speech from a source that begins at start.
func Run(ctx context.Context, model *whisper.Model, source Source, start int64, request Request) (*Result, error) {
	if request.Language != "" && !model.Knows(request.Language) {
		return nil, fmt.Errorf("this Whisper does not know the language %s", request.Language)
	}
	r := &recognizer{
		Request: request, packer: packer{source: source, position: start, unread: slices.Clone(request.Speech)},
		detector: detector{tally{}, map[int64]tally{}}, sorted: map[string]window{},
	}
	if err := model.Run(ctx, r.next); err != nil {
		return nil, err
	}
	slices.SortStableFunc(r.Words, func(a, b transcript.Word) int { return cmp.Compare(a.Start, b.Start) })
	return &r.Result, nil
}

func (r *recognizer) next() (*whisper.Task, error) {
	if err := r.packer.fill(); err != nil {
		return nil, err
	}
	waiting := r.packer.waiting.length()
	exhausted := waiting == 0 || r.More && waiting <= whisper.WindowMillis
	for _, language := range slices.Sorted(maps.Keys(r.sorted)) {
		if clips := r.sorted[language]; clips.length() > whisper.WindowMillis || len(clips) > 0 && exhausted && r.undivided == 0 {
			w := clips.take()
			r.sorted[language] = clips
			return r.task(w, language), nil
		}
	}
	if exhausted {
		return nil, nil
	}
	return r.task(r.packer.waiting.take(), r.Language), nil
}

func (r *recognizer) task(w window, language string) *whisper.Task {
	if language == "" {
		r.undivided++
	}
	return &whisper.Task{Samples: w.samples(), Listen: func(heard *whisper.Window) {
		if language == "" {
			groups := r.detector.divide(w, heard)
			r.undivided--
			for language = range groups {
				if len(groups) > 1 {
					r.sorted[language] = append(r.sorted[language], groups[language]...)
				}
			}
			if len(groups) > 1 {
				return
			}
		}
		words := listener{w, heard, language}.transcribe(span.Span{End: w.length()}, 0)
		r.Words = append(r.Words, w.inRecording(words)...)
		for _, c := range w {
			r.Done = r.Done.Union(span.Set{c.Span})
		}
	}}
}
