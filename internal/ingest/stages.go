package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"indexd/internal/catalog"
	"indexd/internal/folders"
	"indexd/internal/job"
	"indexd/pipeline"
	"indexd/speakers"
)

// supervise runs a file's stages, and gives up on the file if that hangs.
func (q *Queue) supervise(ctx context.Context, active *activeJob) (*job.Result, error) {
	result, err := job.Supervise(ctx, &active.progress, func(ctx context.Context) (*job.Result, error) { return q.runStages(ctx, active) })
	if stalled, is := errors.AsType[job.Stalled](err); is {
		fault := &job.Fault{Reason: fmt.Sprintf("%s: %v", active.Path, stalled), Remedy: job.TryLater}
		if active.Attempts >= quickTries {
			fault.Remedy = job.SetAside
		}
		return &job.Result{Fault: fault}, nil
	}
	return result, err
}

// runStages reads no more of a file than it must: known audio is not analysed, and new audio is
// decoded once. It keeps other copies of the audio waiting until ctx ends.
func (q *Queue) runStages(ctx context.Context, active *activeJob) (*job.Result, error) {
	f, _ := q.watch.folders.Of(active.Path)
	model, err := q.models.Current()
	if err != nil {
		return nil, err
	}
	active.digest = catalog.DigestOf(active.Path, active.Size)
	runJob, done := q.workers.Open(ctx, &active.progress)
	defer done()
	run := func(stage job.Stage) (*job.Result, error) {
		result, err := runJob(job.Job{Path: active.Path, Track: f.Track, Channel: f.Channel, Settings: f.Analysis, Model: model.ID(), Stage: stage})
		if err == nil && stage == job.Analysis && result.Fault == nil {
			if flaw := checkAnalysis(result.Analysis, model); flaw != nil {
				result = &job.Result{Fault: &job.Fault{Reason: fmt.Sprintf("%s: the worker's result is malformed: %v", active.Path, flaw), Remedy: job.SetAside}}
			}
		}
		return result, err
	}
	if active.Priority == catalog.Again {
		return run(job.Analysis)
	}
	result, err := run(job.Opening)
	if err != nil || result.Fault != nil {
		return result, err
	}
	unlock, err := q.audio.lock(ctx, "opening "+result.Fingerprint.Opening)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, unlock)
	var alike []catalog.Audio
	var sameName []catalog.File
	if err := q.catalog.View(ctx, func(tx *catalog.Tx) {
		alike, sameName = tx.AudioWithOpening(result.Fingerprint.Opening), tx.FilesLike(active.Path, active.Stamp)
	}); err != nil {
		return nil, err
	}
	if len(alike) == 0 {
		return run(job.Analysis)
	}
	unlock()
	if sum, moved := q.merelyMoved(active, f, alike, sameName); moved {
		result.Fingerprint.Sum = sum
		return result, nil
	}
	if result, err = run(job.Fingerprint); err != nil || result.Fault != nil {
		return result, err
	}
	if unlock, err = q.audio.lock(ctx, "sum "+result.Fingerprint.Sum); err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, unlock)
	var known bool
	if err := q.catalog.View(ctx, func(tx *catalog.Tx) { _, known = tx.Audio(result.Fingerprint.Sum) }); err != nil || known {
		return result, err
	}
	return run(job.Analysis)
}

// checkAnalysis finds what could never be stored, so that the file is not read again and again.
func checkAnalysis(analysis *pipeline.Analysis, model *speakers.Model) error {
	if analysis == nil || analysis.Model != model.ID() {
		return fmt.Errorf("it has no analysis by the model %s", model.ID())
	}
	for _, voice := range analysis.Voices {
		if len(voice.Print) > 0 {
			if _, err := model.Compare(voice.Print, voice.Print); err != nil {
				return err
			}
		}
	}
	return nil
}

// merelyMoved recognises a file without decoding it, when folders are reorganised: a file of the
// same name, size, digest, first minute and time, to a fraction of a second, has vanished elsewhere.
func (q *Queue) merelyMoved(active *activeJob, f folders.Folder, alike []catalog.Audio, sameName []catalog.File) (sum string, moved bool) {
	for _, old := range sameName {
		same := filepath.Base(old.Path) == filepath.Base(active.Path) && old.Modified%1e9 != 0 && cmp.Or(old.Digest, active.digest) == active.digest &&
			old.Track == f.Track && old.Channel == f.Channel
		for _, known := range alike {
			if same && known.Sum == old.Audio && q.watch.vanished(old) {
				return known.Sum, true
			}
		}
	}
	return "", false
}

// keyLocks is a lock for each string.
type keyLocks struct{ held sync.Map }

func (l *keyLocks) lock(ctx context.Context, key string) (unlock func(), err error) {
	mine := make(chan struct{})
	for {
		other, taken := l.held.LoadOrStore(key, mine)
		if !taken {
			return sync.OnceFunc(func() { l.held.Delete(key); close(mine) }), nil
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
