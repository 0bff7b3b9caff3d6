package archive

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"indexd/internal/catalog"
	"indexd/pipeline"
	"indexd/pipeline/audio"
	"indexd/speakers"
)

// patience is how long reading may make no progress, besides a tenth of the recording's length,
// which a slow method may spend after it has read everything.
const patience = 10 * time.Minute

// process does a claimed job, and leaves it done, failed or queued again.
func (a *Archive) process(ctx context.Context, job *activeJob) {
	err := a.ingest(ctx, job)
	var unread Unread
	switch {
	case err == nil:
		// The job counts as pending until search shows it.
		a.publish(ctx)
		a.note(ctx, "analysing", nil)
	case ctx.Err() != nil || errors.Is(err, errOvertaken) || errors.As(err, &unread):
		job.untried.Attempts += unread.Deaths
		a.release(ctx, job.untried, 0)
	default:
		a.note(ctx, "analysing", err)
		a.release(ctx, job.untried, troubleDelay)
		sleep(ctx, troubleDelay)
	}
	q := &a.queue
	q.mu.Lock()
	delete(q.active, job.Path)
	if err == nil {
		q.done++
	}
	done := q.done
	q.mu.Unlock()
	if !a.options.Daemon {
		a.showQueue(ctx, done)
	}
	q.due.raise()
	a.linkDue.raise()
	a.relabelDue.raise()
}

func (a *Archive) showQueue(ctx context.Context, done int) {
	var left int
	if a.board.listener != nil && a.look(ctx, func(tx *catalog.Tx) { left = tx.Tallies().Jobs[catalog.Queued] }) == nil {
		a.board.listener("analysing files", done, done+left)
	}
}

// analysingModel needs its network only if the analysis is done here.
func (a *Archive) analysingModel() (*speakers.Model, error) {
	if a.options.Analyze != nil || a.options.Remote != nil {
		return a.models.current()
	}
	return a.models.currentAble()
}

// ingest gives an error only for what is not the file's fault.
func (a *Archive) ingest(ctx context.Context, job *activeJob) (err error) {
	if job.reader.model, err = a.analysingModel(); err != nil {
		return err
	}
	// Ending this context frees the locks that reading takes, once the result is stored.
	reading, stop := context.WithCancel(ctx)
	defer stop()
	result, err := a.supervise(reading, job)
	if err != nil {
		return err
	}
	stamp, err := stampOf(job.Path)
	switch {
	case os.IsNotExist(err), err == nil && stamp != job.Stamp:
		// What was read is void. The watcher will report the file as it is now.
		return a.write(ctx, func(tx *catalog.Tx) { finishJob(tx, job.Job) })
	case err != nil && result.Fault == nil:
		result.Fault = faultOf(err)
	}
	if result.Fault != nil {
		return a.fail(ctx, job.Job, result.Fault)
	}
	file := Analysed{Path: job.Path, Size: job.Size, Modified: time.Unix(0, job.Modified), Result: result}
	if err := a.store(ctx, []Analysed{file}, &job.Job); err != nil {
		return err
	}
	took := time.Since(job.started)
	a.log.Info("file indexed", "path", job.Path, "analysed", result.Analysis != nil, "took", took.Round(time.Millisecond))
	if result.Analysis != nil {
		a.queue.mu.Lock()
		defer a.queue.mu.Unlock()
		a.queue.totals.TotalAnalysed++
		a.queue.totals.TotalAudioSeconds += result.Analysis.Duration
		a.queue.totals.TotalWorkSeconds += took.Seconds()
	}
	return nil
}

func stampOf(path string) (catalog.Stamp, error) {
	info, err := os.Stat(path)
	if err != nil {
		return catalog.Stamp{}, err
	}
	return catalog.Stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}, nil
}

// finishJob drops a job, and reports false if the file has gone or has a later job.
func finishJob(tx *catalog.Tx, job catalog.Job) bool {
	if current, _ := tx.JobAt(job.Path); current.ID != job.ID {
		return false
	}
	tx.DeleteJobAt(job.Path)
	return true
}

// supervise reads a file at low priority, and gives up on it if that hangs.
func (a *Archive) supervise(ctx context.Context, job *activeJob) (*JobResult, error) {
	type outcome struct {
		result *JobResult
		err    error
	}
	finished := make(chan outcome, 1)
	go func() {
		lowerPriority()
		result, err := a.examine(pipeline.WithSetup(ctx, lowerPriority), job)
		job.reader.close()
		finished <- outcome{result, err}
	}()
	ticker := time.NewTicker(patience / 10)
	defer ticker.Stop()
	for heard, since := int64(0), time.Now(); ; {
		select {
		case o := <-finished:
			return o.result, o.err
		case <-ctx.Done():
			// Reading stops ffmpeg on its way out, unless a dead share holds it.
			select {
			case <-finished:
			case <-time.After(2 * time.Second):
			}
			return nil, ctx.Err()
		case <-ticker.C:
		}
		if now := job.reader.heard.Load(); now != heard || now == NotReading {
			heard, since = now, time.Now()
		}
		if limit := patience + time.Duration(job.reader.expected.Load()/audio.Rate)*time.Second/10; time.Since(since) > limit {
			fault := &Fault{fmt.Sprintf("%s: reading it made no progress for %s", job.Path, limit.Round(time.Minute)), TryLater}
			if job.Attempts >= quickTries {
				fault.Remedy = SetAside
			}
			return &JobResult{Fault: fault}, nil
		}
	}
}

// examine reads no more of a file than it must: known audio is not analysed, and new audio is
// decoded once. It keeps other copies of the audio waiting until ctx ends.
func (a *Archive) examine(ctx context.Context, job *activeJob) (*JobResult, error) {
	f, _ := a.folders.of(job.Path)
	runner := a.runner(ctx, job.reader)
	run := func(depth Depth) (*JobResult, error) {
		return runner(Job{job.Path, f.Track, f.Channel, f.Settings, job.reader.model.ID(), depth})
	}
	if job.Priority == catalog.Again {
		return run(Full)
	}
	result, err := run(Opening)
	if err != nil || result.Fault != nil {
		return result, err
	}
	unlock, err := a.queue.audio.lock(ctx, "opening "+result.Fingerprint.Opening)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, unlock)
	var alike []catalog.Audio
	var namesakes []catalog.File
	if err := a.look(ctx, func(tx *catalog.Tx) {
		alike, namesakes = tx.AudioWithOpening(result.Fingerprint.Opening), tx.FilesLike(job.Path, job.Stamp)
	}); err != nil {
		return nil, err
	}
	if len(alike) == 0 {
		return run(Full)
	}
	unlock()
	if sum, moved := a.merelyMoved(job.Job, f, alike, namesakes); moved {
		result.Fingerprint.Sum = sum
		return result, nil
	}
	if result, err = run(Identity); err != nil || result.Fault != nil {
		return result, err
	}
	if unlock, err = a.queue.audio.lock(ctx, "sum "+result.Fingerprint.Sum); err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, unlock)
	var known bool
	if err := a.look(ctx, func(tx *catalog.Tx) { _, known = tx.Audio(result.Fingerprint.Sum) }); err != nil || known {
		return result, err
	}
	return run(Full)
}

// merelyMoved recognises a file without decoding it, when folders are reorganised: a file of the
// same name, size, first minute and time, to a fraction of a second, has vanished elsewhere.
func (a *Archive) merelyMoved(job catalog.Job, f folder, alike []catalog.Audio, namesakes []catalog.File) (sum string, moved bool) {
	for _, old := range namesakes {
		same := filepath.Base(old.Path) == filepath.Base(job.Path) && old.Modified%1e9 != 0 && old.Track == f.Track && old.Channel == f.Channel
		for _, known := range alike {
			if same && known.Sum == old.Audio && a.vanished(old) {
				return known.Sum, true
			}
		}
	}
	return "", false
}
