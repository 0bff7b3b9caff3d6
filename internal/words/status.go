package words

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/job"
	"indexd/internal/span"
)

// Available reports that Whisper is installed, here or on a worker.
func (q *Queue) Available() bool {
	slots, _ := q.workers.Recognisers(q.models.Whisper.Name())
	return slots > 0 || !errors.Is(q.models.Whisper.Usable(), job.ErrNoWhisper)
}

// FillStatus adds the state of recognition, and the subtitles that wait or cannot be read.
func (q *Queue) FillStatus(tx *catalog.Tx, status *contract.Status) {
	status.Recordings.Pending += tx.PendingSubtitles()
	if count, problem := tx.UnreadSubtitles(); count > 0 {
		status.Problems = append(status.Problems, fmt.Sprintf("subtitles that cannot be read: %d, such as %s", count, problem))
	}
	if !q.Available() {
		return
	}
	model := q.models.Whisper.Name()
	if slots, err := q.workers.Recognisers(model); slots == 0 && err == nil && q.workers.Slots() > 0 {
		status.Problems = append(status.Problems, fmt.Sprintf("no worker has %s, so no speech is recognised; run `indexd models get --words` on one", model))
	}
	if count, reason := tx.TroubledRecognition(); count > 0 {
		status.Problems = append(status.Problems, fmt.Sprintf("recordings whose speech will be recognised at a later try: %d, such as %s", count, reason))
	}
	counts := tx.Counts()
	shown := &contract.Recognition{Model: model, Seconds: span.Seconds(counts.RecognitionTalk), Active: []contract.ActiveJob{}}
	status.Recognition = shown
	// Those that are yet to be planned count too, so that 0 means that all is done.
	unplanned := tx.Unplanned(q.planSettings(model))
	q.mu.Lock()
	defer q.mu.Unlock()
	shown.Recordings, shown.DoneSeconds = max(counts.RecognitionJobs+unplanned, len(q.active)), span.Seconds(q.done)
	for _, a := range q.active {
		left := float64(a.Talk)
		if total := a.progress.Total.Load(); total > 0 {
			left -= float64(min(a.Talk, a.speech().Length())) * float64(a.progress.Done.Load()) / float64(total)
		}
		shown.Active = append(shown.Active, contract.ActiveJob{Path: a.plan.file.Path, Started: a.started, Progress: min(1, max(0, 1-left/float64(a.plan.talk)))})
	}
	slices.SortFunc(shown.Active, func(a, b contract.ActiveJob) int { return cmp.Compare(a.Path, b.Path) })
	if q.done > 0 && len(q.active) > 0 {
		shown.SecondsLeft = new(q.busy.Seconds() * float64(counts.RecognitionTalk) / float64(q.done))
	}
}

func (q *Queue) doneTalk() int64 {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.done
}

func (q *Queue) resetPace() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.done, q.busy = 0, 0
}
