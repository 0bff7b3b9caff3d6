package archive

import (
	"context"
	"fmt"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/job"
	"indexd/internal/span"
)

// Status is cheap enough to ask for every second.
func (a *Archive) Status(ctx context.Context) (*contract.Status, error) {
	s := &contract.Status{Daemon: a.options.Daemon, Folders: a.watch.Status(a.options.Daemon), Download: a.downloader.Status()}
	s.Tasks, s.Problems = a.progress.Status()
	if remote, ok := a.options.Pool.(job.Remote); ok {
		addWorkers(s, remote)
	}
	a.switcher.FillStatus(s)
	return s, a.catalog.View(ctx, func(tx *catalog.Tx) {
		counts := tx.Counts()
		s.Recordings, s.AudioSeconds, s.Speakers = a.Queue.Counts(tx), span.Seconds(counts.Audio), tx.SpeakerCount()
		s.Outdated = counts.Recordings() - counts.Models[s.Model]
		s.Queue, s.Reindex = a.Queue.Status(tx), a.Reindex.Status(tx, s.Daemon)
		a.Words.FillStatus(tx, s)
		airingMark, _ := tx.StaleAiringsRange()
		s.RelabelPending = len(tx.Unscored(1)) > 0 || tx.StaleLabels() > 0 || len(tx.StaleSampleModels()) > 0 ||
			airingMark > 0 && len(s.Queue.Active) == 0
		if waiting := counts.Jobs[catalog.Waiting]; waiting > 0 {
			s.Problems = append(s.Problems, fmt.Sprintf("files that will be tried again: %d, such as %s", waiting, tx.WaitingReason()))
		}
	})
}

func addWorkers(s *contract.Status, remote job.Remote) {
	workers, problems := remote.Status()
	s.Workers, s.Problems = workers, append(s.Problems, problems...)
	if remote.Slots() == 0 {
		return
	}
	for _, folder := range s.Folders {
		if !remote.Reaches(folder.Path) {
			s.Problems = append(s.Problems, fmt.Sprintf("no worker was given the folder %s, so files in it may wait; start one with it, or with --map", folder.Path))
		}
	}
}
