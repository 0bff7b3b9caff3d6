package archive

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/folders"
	"indexd/internal/job"
	"indexd/internal/recognition"
	"indexd/internal/refusal"
	"indexd/internal/span"
	"indexd/internal/testkit"
	"indexd/internal/transcript"
)

// listeners stand in for Whisper. For each piece of speech they hear one word: the model's name.
type listeners struct {
	mu   sync.Mutex
	jobs []string
	// before, if it is set, runs first. It may wait, or answer for itself.
	before func(context.Context, job.Job) *job.Result
}

func (r *rig) withListeners(slots int) *listeners {
	l := &listeners{}
	r.Workers.Count, r.Workers.Whisper = slots, true
	r.Workers.Intercept = func(ctx context.Context, next job.Job) (*job.Result, bool) {
		if next.Stage != job.Words {
			return nil, false
		}
		if l.before != nil {
			if result := l.before(ctx, next); result != nil || ctx.Err() != nil {
				return result, true
			}
		}
		heard := &recognition.Result{}
		for _, piece := range next.Recognition.Speech {
			heard.Done = heard.Done.Append(piece.Span)
			middle := (piece.Start + piece.End) / 2
			heard.Words = append(heard.Words, transcript.Word{Span: span.Span{Start: middle, End: middle + 1}, Text: " " + next.Whisper + next.Recognition.Language})
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		l.jobs = append(l.jobs, fmt.Sprintf("%s %d", filepath.Base(next.Path), heard.Done.Length()/1000))
		return &job.Result{Words: heard}, true
	}
	return l
}

// done lists each job since the last call, as its file and its seconds.
func (l *listeners) done() (jobs []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	jobs, l.jobs = l.jobs, nil
	return jobs
}

func (r *rig) awaitWords() {
	r.T.Helper()
	testkit.Eventually(r.T, "all is recognised", func() bool {
		s := r.status()
		return s.Recordings.Pending == 0 && s.Recognition.Recordings == 0
	})
}

// debate has two voices, of 100 and of 200 seconds.
func debate(audio string) Script {
	return Script{Audio: audio, Seconds: 400, Voices: []Voice{Says(nil, 1, 101), Says(nil, 150, 350)}}
}

func TestWithNoWhisperAndNoSubtitlesNothingSpeaksOfWords(t *testing.T) {
	r := labelled(t)
	Equal(t, "status", r.status().Recognition, nil)
	Equal(t, "transcript", r.recording("a.wav").Transcript, nil)
	Equal(t, "choices", Must(r.Search.Choices(r.Ctx)).Words, false)
	_, err := r.Transcribe(r.Ctx, contract.Transcribe{RecordingID: 1})
	Equal(t, "refused", errors.Is(err, refusal.ErrConflict), true)
	Mentions(t, []string{err.Error()}, "indexd models get --words")
}

func TestRequestsComeFirstThenNamedSpeakersThenTheRest(t *testing.T) {
	r := newRig(t)
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		r.Put(name+".wav", debate(name))
		r.scan()
	}
	r.Name("a.wav", 0, "Ada")
	r.Name("b.wav", 0, "Ada")
	r.Name("c.wav", 1, "Ben")
	r.subtitle("e.srt", "1 4 supplied")
	r.scan()
	l := r.withListeners(1)
	Equal(t, "asked for", Must(r.Words.Request(r.Ctx, contract.Transcribe{SpeakerID: r.SpeakerID("Ben")})), contract.Requested{Recordings: 1, Seconds: 200})
	Equal(t, "waiting", r.status().Recognition.Recordings > 0, true)
	r.scan()
	// The last named speech takes the rest of its recording along.
	Equal(t, "order", l.done(), []string{"c.wav 200", "b.wav 100", "a.wav 300", "d.wav 300", "c.wav 100", "b.wav 200"})
	Equal(t, "status", *r.status().Recognition, contract.Recognition{Model: "whisper-base", Active: []contract.ActiveJob{}})
	Equal(t, "coverage", *r.search(contract.Query{Said: "base", Speaker: "Ada"}).Words, contract.Coverage{Seconds: 200, TranscribedSeconds: 200})

	r.Name("d.wav", 0, "Cleo")
	r.scan()
	Equal(t, "after naming", r.said(contract.Query{Said: "base", Speaker: "Cleo"}), []string{"Cleo: whisper-base"})
	Equal(t, "recognised again", l.done(), nil)

	r.subtitle("d.srt", "1 4 supplied")
	r.scan()
	Equal(t, "with subtitles", r.passages("d.wav"), []string{"Cleo: supplied"})
	r.Remove("d.srt")
	r.Remove("e.srt")
	r.scan()
	Equal(t, "without them", r.passages("d.wav"), []string{"Cleo: whisper-base", "unknown-2: whisper-base"})
	Equal(t, "recognised now", l.done(), []string{"e.wav 300"})
}

func TestAFolderSaysWhoseSpeechIsRecognisedAndInWhichLanguage(t *testing.T) {
	r := newRig(t)
	r.Put("named/a.wav", debate("a"))
	r.Put("none/b.wav", debate("b"))
	r.restart(func(o *Options) {
		o.Folders = append(o.Folders, folders.Settings{Path: r.File("named"), Transcribe: "Named", Language: "DE"}, folders.Settings{Path: r.File("none"), Transcribe: "none"})
	})
	l := r.withListeners(1)
	r.scan()
	Equal(t, "with nobody named", l.done(), nil)
	r.Name("named/a.wav", 0, "Ada")
	r.Name("none/b.wav", 0, "Ada")
	Must(r.Transcribe(r.Ctx, contract.Transcribe{SpeakerID: r.SpeakerID("Ada")}))
	r.scan()
	Equal(t, "with Ada", l.done(), []string{"a.wav 100"})
	Equal(t, "language", r.passages("named/a.wav"), []string{"Ada: whisper-basede"})
	Must(r.Transcribe(r.Ctx, contract.Transcribe{RecordingID: r.RecordingID("none/b.wav")}))
	Equal(t, "asked for by name", l.done(), []string{"b.wav 300"})
}

func TestANewModelReplacesTheWordsButNotAPersonsText(t *testing.T) {
	r := newRig(t)
	l := r.withListeners(1)
	r.Put("a.wav", debate("a"))
	r.scan()
	r.correctText("a.wav", 50, 52, "what she said")
	r.restart(func(o *Options) { o.Models.Whisper = "small" })
	r.finds("base", ": whisper-base")
	r.Put("b.wav", debate("b"))
	r.Put("0.wav", debate("0"))
	l.done()
	r.scan()
	Equal(t, "speech with no words goes first", l.done()[2], "a.wav 300")
	Equal(t, "transcript", r.passages("a.wav"), []string{"unknown-1: what she said", "unknown-2: whisper-small"})
	r.finds("base")
}

func TestALongRecordingGoesOnWhereItStoppedAndGivesWayToANewFile(t *testing.T) {
	r := newRig(t)
	l, held, stopped := r.withListeners(1), make(chan struct{}, 9), make(chan struct{}, 9)
	l.before = func(ctx context.Context, next job.Job) *job.Result {
		if next.Recognition.Speech[0].Start > 1_000_000 {
			held <- struct{}{}
			<-ctx.Done()
			stopped <- struct{}{}
		}
		return nil
	}
	r.Put("long.wav", Script{Audio: "long", Seconds: 2500, Voices: []Voice{Says(nil, 0, 2400)}})
	r.restart(asDaemon)
	<-held
	Equal(t, "so far", l.done(), []string{"long.wav 600", "long.wav 600"})
	status := r.status().Recognition
	Equal(t, "progress", []any{int(status.Seconds), int(100*status.Active[0].Progress + 0.5), status.SecondsLeft != nil}, []any{1200, 50, true})

	r.Put("new.wav", Talk("new"))
	<-stopped
	r.await(contract.Counts{Indexed: 2})
	<-held
	Check(r.Queue.Pause(r.Ctx, true))
	<-stopped
	r.close()
	l.before = nil
	r.restart()
	Check(r.Queue.Pause(r.Ctx, false))
	r.awaitWords()
	Equal(t, "the rest", slices.Sorted(slices.Values(l.done())), []string{"long.wav 600", "long.wav 600", "new.wav 37"})
}

func TestARequestStopsLessUrgentWork(t *testing.T) {
	r := newRig(t)
	r.Put("wanted.wav", debate("wanted"))
	r.scan()
	r.Put("slow.wav", debate("slow"))
	r.scan()
	l, held := r.withListeners(1), make(chan struct{}, 9)
	l.before = func(ctx context.Context, next job.Job) *job.Result {
		if filepath.Base(next.Path) == "slow.wav" {
			held <- struct{}{}
			<-ctx.Done()
		}
		return nil
	}
	r.restart(asDaemon)
	<-held
	Must(r.Transcribe(r.Ctx, contract.Transcribe{RecordingID: r.RecordingID("wanted.wav")}))
	<-held
	Equal(t, "done", l.done(), []string{"wanted.wav 300"})
	Equal(t, "still waits", r.recording("wanted.wav").Transcript.Requested, false)
}

func TestAFailureOrAMalformedResultDelaysOnlyThatRecording(t *testing.T) {
	for want, result := range map[string]*job.Result{
		"share is busy": {Fault: &job.Fault{Reason: "the share is busy", Remedy: job.TryLater}},
		"do not fit":    {Words: &recognition.Result{}},
	} {
		r := newRig(t)
		l := r.withListeners(2)
		l.before = func(_ context.Context, next job.Job) *job.Result {
			return map[string]*job.Result{"bad.wav": result}[filepath.Base(next.Path)]
		}
		r.Put("bad.wav", debate("bad"))
		r.Put("good.wav", debate("good"))
		r.scan()
		Equal(t, "done", l.done(), []string{"good.wav 300"})
		Mentions(t, r.status().Problems, want)
		l.before = nil
		r.scan()
		Equal(t, "at the next re-index", l.done(), []string{"bad.wav 300"})
		Equal(t, "problems", r.status().Problems, []string{})
	}
}
