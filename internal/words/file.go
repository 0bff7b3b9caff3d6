package words

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"indexd/internal/contract"
	"indexd/internal/job"
	"indexd/internal/lists"
	"indexd/internal/recognition"
	"indexd/internal/span"
	"indexd/internal/subtitles"
	"indexd/internal/transcript"
	"indexd/pipeline/audio"
	"indexd/watcher"
)

// File is a recording that has been analysed outside any archive.
type File struct {
	Path string
	// Track and Channel are as audio.Options has them, and Duration is in seconds.
	Track, Channel int
	Duration       float64
	Tags           audio.Tags
	// Language may be empty.
	Language string
	Lanes    []contract.Lane
}

// Transcript finds a file's words as the archive would: from its subtitles if it has any, and otherwise with Whisper.
// The progress is that of recognition.
func (f File) Transcript(ctx context.Context, whisper job.Whisper, progress *job.Progress) (*contract.Transcript, error) {
	var turns []transcript.Turn
	var talk span.Set
	for _, lane := range f.Lanes {
		// Two voices of one name are one person.
		first := slices.IndexFunc(f.Lanes, func(other contract.Lane) bool { return other.Label == lane.Label })
		for _, turn := range lane.Turns {
			turns = append(turns, transcript.Turn{Span: span.Of(turn.Start, turn.End), Who: int64(first)})
		}
	}
	transcript.SortTurns(turns)
	for _, turn := range turns {
		talk = talk.Append(turn.Span)
	}
	source, words, err := f.supplied(ctx, turns)
	covered := transcript.CoveredBy(words)
	if err == nil && len(words) == 0 {
		words, err = f.recognised(ctx, whisper, progress, recognition.Pieces(turns, talk))
		covered = talk
	}
	if err != nil {
		return nil, err
	}
	return &contract.Transcript{
		Source: source, Coverage: contract.CoverageOf(talk.Length(), transcript.Uncovered(talk, covered).Length()), Corrections: []contract.TextCorrection{},
		Passages: lists.Map(transcript.Passages(words, transcript.Attribute(words, turns)), func(p transcript.Passage) contract.Passage {
			lane := contract.Lane{Label: contract.NoLane}
			if p.Who != transcript.Nobody {
				lane = f.Lanes[p.Who]
			}
			return contract.Passage{Span: p.InSeconds(), Text: transcript.Text(p.Words), Label: lane.Label, Speaker: lane.Speaker}
		}),
	}, nil
}

// supplied reads the first of the file's subtitles that has words.
func (f File) supplied(ctx context.Context, turns []transcript.Turn) (path string, words []transcript.Word, err error) {
	type text struct {
		path, language string
		read           func() ([]subtitles.Cue, error)
	}
	var texts []text
	entries, _ := os.ReadDir(filepath.Dir(f.Path)) // A folder that cannot be listed shows no subtitles.
	for _, entry := range entries {
		if path := filepath.Join(filepath.Dir(f.Path), entry.Name()); watcher.IsSubtitles(path) && !entry.IsDir() {
			if language, belongs := subtitles.Beside(f.Path, path); belongs {
				texts = append(texts, text{path, language, func() ([]subtitles.Cue, error) { return subtitles.ReadFile(path) }})
			}
		}
	}
	slices.SortFunc(texts, func(a, b text) int { return subtitles.CompareNames(a.path, b.path) })
	if f.Tags.Subtitles > 0 {
		tracks, err := audio.ReadSubtitles(ctx, f.Path)
		if err != nil {
			return "", nil, err
		}
		for _, track := range tracks {
			language, _ := subtitles.LanguageCode(track.Language)
			texts = append(texts, text{f.Path, language, func() ([]subtitles.Cue, error) { return subtitles.Read(bytes.NewReader(track.Text)) }})
		}
	}
	slices.SortStableFunc(texts, func(a, b text) int { return subtitles.CompareLanguages(a.language, b.language, f.Language) })
	for _, t := range texts {
		cues, err := t.read()
		if words = subtitles.Before(subtitles.Words(cues, turns), span.Millis(f.Duration)); err != nil || len(words) > 0 {
			return t.path, words, err
		}
	}
	return "", nil, nil
}

func (f File) recognised(ctx context.Context, whisper job.Whisper, progress *job.Progress, speech []transcript.Turn) ([]transcript.Word, error) {
	if err := whisper.Usable(); err != nil {
		return nil, fmt.Errorf("it has no subtitles, and %w", err)
	}
	if len(speech) == 0 {
		return nil, nil
	}
	result, err := job.Recognise(ctx, whisper, progress, job.Job{
		Path: f.Path, Track: f.Track, Channel: f.Channel, Length: f.Duration, Whisper: whisper.Name(),
		Recognition: recognition.Request{Speech: speech, Language: f.Language},
	})
	switch {
	case err != nil:
		return nil, err
	case result.Fault != nil:
		return nil, errors.New(result.Fault.Reason)
	}
	return result.Words.Words, nil
}
