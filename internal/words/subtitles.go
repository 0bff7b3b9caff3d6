// Package words gets the words of recordings: from the subtitles that came with them, and by speech recognition.
package words

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"sync"
	"time"

	"indexd/internal/catalog"
	"indexd/internal/folders"
	"indexd/internal/job"
	"indexd/internal/models"
	"indexd/internal/progress"
	"indexd/internal/recordings"
	"indexd/internal/span"
	"indexd/internal/subtitles"
	"indexd/internal/transcript"
	"indexd/pipeline/audio"
)

const (
	// TaskSubtitles is how the status lists the work.
	TaskSubtitles = "reading subtitles"
	// PutOffFor is how long subtitles that cannot be read just now are left alone.
	PutOffFor = time.Minute
	// maxSources bounds the work for a jingle with subtitles beside each of its thousands of files.
	maxSources = 16
)

// errLater is for subtitles that may be read at another time.
var errLater = errors.New("cannot be read now")

// Subtitles keeps each recording's supplied transcripts in step with its subtitle files and tracks.
type Subtitles struct {
	catalog  *catalog.Catalog
	models   *models.Store
	workers  job.Workers
	folders  folders.List
	progress *progress.Tracker
	reading  sync.Mutex
}

// NewSubtitles makes a Subtitles. The workers read the tracks inside recordings.
func NewSubtitles(c *catalog.Catalog, store *models.Store, workers job.Workers, watched folders.List, p *progress.Tracker) *Subtitles {
	return &Subtitles{catalog: c, models: store, workers: workers, folders: watched, progress: p}
}

// Read brings up to date the recordings that are marked in the catalog.
func (s *Subtitles) Read(ctx context.Context) error {
	s.reading.Lock()
	defer s.reading.Unlock()
	defer s.progress.Finish(TaskSubtitles)
	for done := 0; ; {
		var marks []catalog.SubtitleMark
		var pending int
		if err := s.catalog.View(ctx, func(tx *catalog.Tx) {
			marks, pending = tx.StaleSubtitles(time.Now().UnixMilli(), 32), tx.PendingSubtitles()
		}); err != nil || len(marks) == 0 {
			return err
		}
		s.progress.Show(TaskSubtitles, done, done+max(pending, len(marks)))
		var read, later []catalog.SubtitleMark
		for _, mark := range marks {
			switch err := s.update(ctx, mark); {
			case errors.Is(err, errLater):
				later = append(later, mark)
			case err != nil:
				return err
			default:
				read = append(read, mark)
			}
		}
		// The recordings count as pending until search shows their words.
		_ = s.catalog.Publish(ctx) // The status shows a failure, and the work stays marked.
		if err := s.catalog.Update(ctx, func(tx *catalog.Tx) {
			for _, mark := range read {
				tx.UnmarkSubtitles(mark)
			}
			for _, mark := range later {
				tx.PutOffSubtitles(mark, time.Now().Add(PutOffFor).UnixMilli())
			}
		}); err != nil {
			return err
		}
		done += len(marks)
	}
}

// source is a subtitle file or, if media is set, a recording's own file.
type source struct {
	path, version, language string
	media                   *catalog.File
}

// situation is what the catalog knows that bears on a recording's subtitles.
type situation struct {
	recording catalog.Recording
	sources   []source
	stored    []catalog.Transcript
	turns     []transcript.Turn
	language  string
	paused    bool
}

// situationOf reports false for a recording with no file left. That keeps its words until it is purged.
func (s *Subtitles) situationOf(tx *catalog.Tx, id int64) (now situation, present bool) {
	recording, _ := tx.Recording(id)
	files := recordings.PresentFiles(tx, recording)
	if len(files) == 0 {
		return now, false
	}
	folder, _ := s.folders.Of(files[0].Path)
	now = situation{recording: recording, stored: tx.Supplied(id, true), turns: tx.VoiceTurns(id), language: folder.Language, paused: catalog.Paused.Get(tx)}
	// The words are timed by the turns, so other audio makes another version.
	version := func(v catalog.Version) string { return fmt.Sprint(recording.Audio, v) }
	for _, file := range files {
		for _, near := range tx.SubtitleFilesNear(file.Path) {
			language, belongs := subtitles.Beside(file.Path, near.Path)
			if belongs && !slices.ContainsFunc(now.sources, func(other source) bool { return other.path == near.Path }) {
				now.sources = append(now.sources, source{path: near.Path, version: version(near.Version), language: language})
			}
		}
		if len(now.sources) >= maxSources {
			break
		}
	}
	slices.SortStableFunc(now.sources, func(a, b source) int { return subtitles.CompareNames(a.path, b.path) })
	if i := slices.IndexFunc(files, catalog.File.HasSubtitleTracks); i >= 0 {
		now.sources = append(now.sources, source{path: files[i].Path, version: version(catalog.Version{Stamp: files[i].Stamp}), media: &files[i]})
	}
	return now, true
}

// update reads only the sources that have changed.
func (s *Subtitles) update(ctx context.Context, mark catalog.SubtitleMark) error {
	var now situation
	var present bool
	if err := s.catalog.View(ctx, func(tx *catalog.Tx) { now, present = s.situationOf(tx, mark.Recording) }); err != nil || !present {
		return err
	}
	var list []catalog.Transcript
	var later error
	for _, from := range now.sources {
		// Tracks take long to read, so they are not read again when their file has only moved.
		read := slices.DeleteFunc(slices.Clone(now.stored), func(t catalog.Transcript) bool {
			return t.Version != from.version || t.Source != from.path && (from.media == nil || t.Problem != "")
		})
		if len(read) == 0 {
			var err error
			if read, err = s.read(ctx, now, from); errors.Is(err, errLater) {
				read, later = slices.DeleteFunc(slices.Clone(now.stored), func(t catalog.Transcript) bool { return t.Source != from.path }), err
				list = append(list, read...)
				continue
			} else if err != nil {
				return err
			}
		}
		for _, t := range read {
			t.Source, t.Version = from.path, from.version
			list = append(list, t)
		}
	}
	slices.SortStableFunc(list, func(a, b catalog.Transcript) int {
		return subtitles.CompareLanguages(a.Language, b.Language, now.language)
	})
	if reflect.DeepEqual(list, now.stored) {
		return later
	}
	return errors.Join(later, s.catalog.Update(ctx, func(tx *catalog.Tx) {
		if _, found := tx.Recording(mark.Recording); found && tx.HasSubtitleMark(mark) {
			tx.PutSupplied(mark.Recording, list)
		}
	}))
}

// read gives a transcript for each text in a source that has words or a problem.
func (s *Subtitles) read(ctx context.Context, now situation, from source) (list []catalog.Transcript, err error) {
	add := func(language string, cues []subtitles.Cue, problem error) {
		words := subtitles.Words(cues, now.turns)
		if problem != nil {
			s.progress.Log.Warn("subtitles not read", "path", from.path, "reason", problem)
			list = append(list, catalog.Transcript{Problem: problem.Error()})
		} else if words = subtitles.Before(words, now.recording.Duration); len(words) > 0 {
			list = append(list, catalog.Transcript{Language: language, Covered: transcript.CoveredBy(words), Words: words})
		}
	}
	if from.media == nil {
		cues, err := subtitles.ReadFile(from.path)
		if _, ofStorage := errors.AsType[*os.PathError](err); ofStorage && !errors.Is(err, os.ErrPermission) {
			return nil, errLater
		}
		add(from.language, cues, err)
		return list, nil
	}
	tracks, fault, err := s.readTracks(ctx, now, *from.media)
	if fault != nil {
		add("", nil, errors.New(fault.Reason))
	}
	for i, track := range tracks {
		cues, err := subtitles.Read(bytes.NewReader(track.Text))
		if err != nil {
			err = fmt.Errorf("%s: subtitle track %d: %w", from.path, i+1, err)
		}
		language, _ := subtitles.LanguageCode(track.Language)
		add(language, cues, err)
	}
	return list, err
}

func (s *Subtitles) readTracks(ctx context.Context, now situation, file catalog.File) ([]audio.SubtitleTrack, *job.Fault, error) {
	if stamp, _ := catalog.StampOf(file.Path); stamp != file.Stamp || now.paused || !s.workers.Reaches(file.Path) {
		return nil, nil, errLater
	}
	result, err := job.RunAlone(ctx, s.workers, &job.Progress{}, job.Job{
		Path: file.Path, Model: s.models.CurrentID(), Stage: job.Subtitles, Length: span.Seconds(now.recording.Duration),
	})
	switch {
	case ctx.Err() != nil:
		return nil, nil, ctx.Err()
	case err != nil, result.Fault != nil && result.Fault.Remedy != job.SetAside:
		return nil, nil, errLater
	}
	return result.Subtitles, result.Fault, nil
}
