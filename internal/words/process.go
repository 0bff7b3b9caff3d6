package words

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"indexd/internal/catalog"
	"indexd/internal/job"
	"indexd/internal/recognition"
	"indexd/internal/span"
	"indexd/internal/transcript"
	"indexd/internal/wait"
)

const longestWait = 24 * time.Hour

func backOff(attempts int) time.Duration { return min(5*time.Second<<min(attempts, 20), longestWait) }

// activeJob is a part of one recording that is being recognised.
type activeJob struct {
	// RecognitionJob is as it was before this attempt.
	catalog.RecognitionJob
	plan     plan
	model    string
	request  recognition.Request
	started  time.Time
	progress job.Progress
	ctx      context.Context
	stop     context.CancelFunc
}

func (a *activeJob) speech() (speech span.Set) {
	for _, piece := range a.request.Speech {
		speech = speech.Append(piece.Span)
	}
	return speech
}

// process takes a claimed job to its end: stored, failed or given back.
func (q *Queue) process(ctx context.Context, a *activeJob) {
	result, err := q.recognise(a)
	stopped := a.ctx.Err() != nil
	a.stop()
	var done int64
	if unread, is := errors.AsType[job.Unread](err); is {
		a.Attempts += unread.Deaths
	} else if err != nil && !stopped {
		q.progress.Log.Warn("speech not recognised", "path", a.plan.file.Path, "error", err)
	}
	storeErr := q.catalog.Update(context.WithoutCancel(ctx), func(tx *catalog.Tx) {
		queued, found := tx.RecognitionJob(a.Recording)
		queued.Attempts, queued.NextTry, queued.Reason = a.Attempts, 0, a.Reason
		now, _ := tx.Recording(a.Recording)
		switch {
		case err != nil && !stopped:
			queued.NextTry = time.Now().Add(backOff(queued.Attempts)).UnixMilli()
		case err != nil, now.Audio != a.plan.recording.Audio:
		case result.Fault != nil:
			queued.Attempts++
			queued.Reason, queued.NextTry = result.Fault.Reason, time.Now().Add(backOff(queued.Attempts)).UnixMilli()
			q.progress.Log.Warn("speech not recognised", "reason", queued.Reason, "attempts", queued.Attempts)
		default:
			a.plan.keep(tx, result.Words)
			queued.Attempts, queued.Reason = 0, ""
		}
		if found {
			tx.PutRecognitionJob(queued)
			done = max(0, queued.Talk-planOf(tx, a.Recording, q.folders, a.model).store(tx, a.Recording).Talk)
		}
	})
	if q.progress.Report(ctx, "storing words", storeErr); storeErr != nil {
		wait.For(ctx, wait.AfterFailure)
	} else if done > 0 {
		// The job counts as active until search shows its words.
		_ = q.catalog.Publish(ctx) // The status shows a failure, and the work stays marked.
		q.progress.Log.Info("speech recognised", "path", a.plan.file.Path, "seconds", done/1000, "took", time.Since(a.started).Round(time.Millisecond))
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.done, q.busy, q.busySince = q.done+done, q.busy+time.Since(q.busySince), time.Now()
	delete(q.active, a.Recording)
	q.jobEnded.Raise()
}

// recognise returns an error only for what is not the file's fault.
func (q *Queue) recognise(a *activeJob) (*job.Result, error) {
	file := a.plan.file
	changed := &job.Result{Fault: &job.Fault{Reason: file.Path + " has changed or gone since it was indexed"}}
	if !file.Intact() {
		return changed, nil
	}
	result, err := job.RunAlone(a.ctx, q.workers, &a.progress, job.Job{
		Path: file.Path, Track: file.Track, Channel: file.Channel, Model: q.models.CurrentID(), Stage: job.Words,
		Length: span.Seconds(a.plan.recording.Duration), Whisper: a.model, Recognition: a.request,
	})
	switch {
	case err != nil || result.Fault != nil:
		return result, err
	case !file.Intact():
		return changed, nil
	case !fits(result.Words, a.speech()):
		return &job.Result{Fault: &job.Fault{Reason: fmt.Sprintf("%s: the worker's words do not fit the speech that it was given", file.Path)}}, nil
	}
	return result, nil
}

// fits keeps a faulty worker from spoiling other words, or from having one job run for ever.
func fits(result *recognition.Result, speech span.Set) bool {
	if result == nil {
		return false
	}
	result.Done = span.NewSet(result.Done...)
	return len(result.Done) > 0 && len(result.Done.Subtract(speech)) == 0 &&
		!slices.ContainsFunc(result.Words, func(word transcript.Word) bool { return word.Length() <= 0 || !result.Done.Contains(word.Middle()) })
}
