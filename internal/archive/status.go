package archive

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"indexd/internal/catalog"
	"indexd/internal/span"
	"indexd/watcher"
)

// Status is cheap enough to ask for every second.
func (a *Archive) Status(ctx context.Context) (*Status, error) {
	s := &Status{Daemon: a.options.Daemon, Folders: mapped(a.watcher.Status(), a.showFolder)}
	s.Tasks, s.Problems = a.board.read()
	a.showRemote(s)
	model, err := a.models.current()
	if err != nil {
		s.Problems = append(s.Problems, err.Error())
	} else {
		s.Model = model.ID()
	}
	s.Network, s.SegmentationNetwork, s.Download = a.networkState(model), a.models.segmenter.installed(), a.download.show()
	s.Reindex = ReindexStatus{Schedule: a.options.Schedule, Running: a.reindexing.Load() || len(a.reindexDue) > 0}
	if a.schedule != nil && a.options.Daemon {
		s.Reindex.Next = new(a.schedule.Next(time.Now()))
	}
	return s, a.look(ctx, func(tx *catalog.Tx) {
		tallies := tx.Tallies()
		s.Recordings, s.AudioSeconds, s.Speakers = a.counts(tx, tallies), span.Seconds(tallies.Audio), tx.SpeakerCount()
		for id, recordings := range tallies.Models {
			if id != s.Model {
				s.Outdated += recordings
			}
		}
		s.Queue = a.queue.show(tallies.Jobs[catalog.Queued])
		s.Queue.Paused, s.Queue.Workers = catalog.Paused.Get(tx), a.slots()
		firstMark, _ := tx.StaleEntriesRange()
		s.RelabelPending = len(tx.Unscored(1)) > 0 || tx.StaleLabels() > 0 || firstMark > 0 && len(s.Queue.Active) == 0
		if runs := tx.Runs(0, 1); len(runs) > 0 {
			s.Reindex.Last = new(showRun(runs[0]))
		}
		if waiting := tallies.Jobs[catalog.Waiting]; waiting > 0 {
			s.Problems = append(s.Problems, fmt.Sprintf("files that will be tried again: %d, such as %s", waiting, tx.WaitingReason()))
		}
	})
}

// counts takes a file as indexed only once search shows it, so that a script can wait for that.
func (a *Archive) counts(tx *catalog.Tx, tallies catalog.Tallies) Counts {
	c := Counts{
		Indexed: tallies.Files[catalog.Present], Pending: tallies.Jobs[catalog.Queued],
		Failed: tallies.Jobs[catalog.Failed] + tallies.Jobs[catalog.Waiting], Missing: tallies.Files[catalog.Gone],
	}
	for _, folder := range a.watcher.Status() {
		c.Pending += folder.Settling
	}
	a.queue.mu.Lock()
	active := slices.Collect(maps.Keys(a.queue.active))
	a.queue.mu.Unlock()
	for _, path := range active {
		_, queued := tx.JobAt(path)
		if _, stored := tx.FileAt(path); stored && !queued {
			c.Indexed, c.Pending = c.Indexed-1, c.Pending+1
		}
	}
	return c
}

func (a *Archive) showFolder(s watcher.Status) FolderStatus {
	f, _ := a.folders.of(s.Path)
	shown := FolderStatus{Path: s.Path, Station: f.Station, Online: s.Online, Problems: append([]string{}, s.Problems...)}
	if !s.LastScan.IsZero() {
		shown.LastScan = &s.LastScan
	} else if !a.options.Daemon {
		_, err := stampOf(s.Path)
		shown.Online = err == nil
	}
	return shown
}

func (q *queue) show(waiting int) Queue {
	q.mu.Lock()
	defer q.mu.Unlock()
	shown := q.totals
	shown.Waiting, shown.Done, shown.Active = waiting, q.done, []ActiveJob{}
	var begun float64
	for _, job := range q.active {
		active := ActiveJob{Path: job.Path, Started: job.started}
		if expected := job.reader.expected.Load(); expected > 0 {
			active.Progress = min(1, float64(job.reader.heard.Load())/float64(expected))
		}
		shown.Active, begun = append(shown.Active, active), begun+active.Progress
	}
	slices.SortFunc(shown.Active, func(a, b ActiveJob) int { return cmp.Compare(a.Path, b.Path) })
	if done := float64(q.done) + begun; len(q.active) > 0 && done > 0.05 {
		shown.SecondsLeft = new(time.Since(q.busySince).Seconds() / done * max(0, float64(waiting)-begun))
	}
	return shown
}

// Pause stops or resumes the taking of new files. It outlasts a restart.
func (a *Archive) Pause(ctx context.Context, paused bool) error {
	defer a.queue.due.raise()
	return a.write(ctx, func(tx *catalog.Tx) { catalog.Paused.Set(tx, paused) })
}

// Failures lists the files that could not be indexed, or only in part.
func (a *Archive) Failures(ctx context.Context, page Page) (*FailureList, error) {
	if err := page.check(); err != nil {
		return nil, err
	}
	return read(ctx, a, func(tx *catalog.Tx) (*FailureList, error) {
		jobs, total := tx.Troubles(page.Offset, page.Limit)
		return &FailureList{total, mapped(jobs, func(job catalog.Job) Failure {
			if job.State == catalog.Queued {
				job.State = "retrying"
			}
			return Failure{job.ID, job.Path, job.Reason, job.Attempts, job.State, moment(job.NextTry)}
		})}, nil
	})
}

// moment is nil for 0.
func moment(millis int64) *time.Time {
	if millis == 0 {
		return nil
	}
	return new(time.UnixMilli(millis))
}

// Retry queues a failed file again, or all of them if fileID is 0, and returns how many.
func (a *Archive) Retry(ctx context.Context, fileID int64) (int, error) {
	defer a.queue.due.raise()
	return change(ctx, a, func(tx *catalog.Tx) (int, error) {
		n := tx.RetryJobs(fileID)
		if n == 0 && fileID != 0 {
			return 0, notFound("failed file", fileID)
		}
		return n, nil
	})
}
