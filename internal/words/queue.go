package words

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"indexd/internal/catalog"
	"indexd/internal/folders"
	"indexd/internal/job"
	"indexd/internal/lists"
	"indexd/internal/models"
	"indexd/internal/progress"
	"indexd/internal/wait"
)

const (
	taskRecognising = "recognising speech"
	// lookEvery is how often the queue looks for what sends no signal: Whisper is installed, or a delay is over.
	lookEvery = 2 * time.Second
)

// Analysis is the queue that finds speakers. It always goes first.
type Analysis interface {
	// Demand is how many of the workers' slots it uses, or is about to.
	Demand(*catalog.Tx) int
	// DemandChanged receives a value when that may have changed.
	DemandChanged() <-chan struct{}
	// Offline reports that a file's folder cannot be read.
	Offline(path string) bool
}

// Queue recognises speech in the slots that the analysis leaves free. Its jobs are in the catalog.
type Queue struct {
	catalog  *catalog.Catalog
	models   *models.Store
	workers  job.Workers
	analysis Analysis
	folders  folders.List
	progress *progress.Tracker
	jobEnded wait.Signal

	mu     sync.Mutex
	active map[int64]*activeJob
	// done is the talk that was recognised since the queue was last empty, in the time for which some job ran.
	done      int64
	busy      time.Duration
	busySince time.Time
}

// NewQueue makes a Queue.
func NewQueue(c *catalog.Catalog, store *models.Store, workers job.Workers, analysis Analysis, watched folders.List, p *progress.Tracker) *Queue {
	return &Queue{
		catalog: c, models: store, workers: workers, analysis: analysis, folders: watched, progress: p,
		jobEnded: wait.NewSignal(), active: map[int64]*activeJob{},
	}
}

// Run does jobs as they fall due, until ctx ends.
func (q *Queue) Run(ctx context.Context) {
	_ = q.work(ctx, mode{daemon: true}) // Its only error is that of ctx.
}

// Drain does the jobs that are due, in a command with no daemon.
func (q *Queue) Drain(ctx context.Context) error {
	return q.work(ctx, mode{})
}

// DrainRequests is Drain for only what people have asked for.
func (q *Queue) DrainRequests(ctx context.Context) error {
	return q.work(ctx, mode{above: namedSpeech})
}

// mode says whether a daemon does the work, and above which priority.
type mode struct {
	daemon bool
	above  int64
}

func (q *Queue) work(ctx context.Context, m mode) error {
	defer q.progress.Finish(taskRecognising)
	var running sync.WaitGroup
	defer running.Wait()
	for ticks := time.Tick(lookEvery); ctx.Err() == nil; {
		// Counted first, since a job that ends later may leave more to do.
		before := len(q.activeJobs())
		jobs, err := q.adjust(ctx, m)
		q.progress.Report(ctx, taskRecognising, err)
		for _, active := range jobs {
			running.Go(func() { q.process(ctx, active) })
		}
		if !m.daemon && (err != nil || before+len(jobs) == 0) {
			return err
		}
		select {
		case <-ctx.Done():
		case <-q.catalog.Due(catalog.Recognising):
		case <-q.analysis.DemandChanged():
		case <-q.jobEnded:
		case <-ticks:
		}
	}
	return ctx.Err()
}

func (q *Queue) activeJobs() []*activeJob {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Collect(maps.Values(q.active))
}

// adjust stops the jobs that are in the way, and claims new ones for the slots that are free.
func (q *Queue) adjust(ctx context.Context, m mode) (claimed []*activeJob, err error) {
	model := q.models.Whisper.Name()
	slots, err := q.workers.Recognisers(model)
	if slots == 0 {
		if errors.Is(err, job.ErrNoWhisper) {
			err = nil
		}
		return nil, err
	}
	planned, err := q.planSome(ctx, model)
	for err == nil && !planned && !m.daemon {
		planned, err = q.planSome(ctx, model)
	}
	if err != nil {
		return nil, err
	}
	active := q.activeJobs()
	var room int
	var due []catalog.RecognitionJob
	if err := q.catalog.View(ctx, func(tx *catalog.Tx) {
		if !m.daemon || !catalog.Paused.Get(tx) {
			room = max(0, min(slots, q.workers.Slots()-q.analysis.Demand(tx)))
		}
		due = tx.DueRecognitionJobs(time.Now().UnixMilli(), m.above, room+len(active)+1)
		if left := tx.Counts().RecognitionTalk; !m.daemon && left > 0 {
			q.progress.Show(taskRecognising, int(q.doneTalk()/1000), int((q.doneTalk()+left)/1000))
		} else if left == 0 && len(active) == 0 {
			q.resetPace()
		}
	}); err != nil {
		return nil, err
	}
	due = slices.DeleteFunc(due, func(j catalog.RecognitionJob) bool {
		return slices.ContainsFunc(active, func(a *activeJob) bool { return a.Recording == j.Recording })
	})
	free := makeRoom(active, due, room)
	switch {
	case !planned:
		// What comes first is known only when all is planned.
		q.jobEnded.Raise()
		return nil, nil
	case free == 0 || len(due) == 0:
		return nil, nil
	}
	return q.claim(ctx, m, model, active, free)
}

// planSettings is all that the jobs depend on, besides each recording.
func (q *Queue) planSettings(model string) string {
	return fmt.Sprintf("%q %q", model, lists.Map(q.folders, func(f folders.Folder) [3]string { return [3]string{f.Path, f.Transcribe, f.Language} }))
}

// planSome brings some jobs up to date, and reports whether all are.
func (q *Queue) planSome(ctx context.Context, model string) (planned bool, err error) {
	settings := q.planSettings(model)
	if err := q.catalog.View(ctx, func(tx *catalog.Tx) {
		planned = catalog.RecognitionPlan.Get(tx) == settings && !tx.HasStaleRecognition()
	}); err != nil || planned {
		return planned, err
	}
	err = q.catalog.Update(ctx, func(tx *catalog.Tx) {
		if catalog.RecognitionPlan.Get(tx) != settings {
			catalog.RecognitionPlan.Set(tx, settings)
			tx.MarkAllRecognition()
		}
		for _, id := range tx.TakeStaleRecognition(catalog.RecordingsPerStep) {
			planOf(tx, id, q.folders, model).store(tx, id)
		}
		planned = !tx.HasStaleRecognition()
	})
	return planned, err
}

// makeRoom stops the jobs that exceed the room, and those that keep a person's request waiting. The job of the lowest
// priority goes first, and then the one that loses least work. It returns the room that is left.
func makeRoom(active []*activeJob, due []catalog.RecognitionJob, room int) (free int) {
	active = slices.DeleteFunc(slices.Clone(active), func(a *activeJob) bool { return a.ctx.Err() != nil })
	slices.SortFunc(active, func(a, b *activeJob) int {
		return cmp.Or(cmp.Compare(a.Priority, b.Priority), b.started.Compare(a.started))
	})
	requested := len(slices.DeleteFunc(slices.Clone(due), func(j catalog.RecognitionJob) bool { return j.Priority <= namedSpeech }))
	for len(active) > room || len(active) > 0 && len(active)+requested > room && active[0].Priority <= namedSpeech {
		active[0].stop()
		active = active[1:]
	}
	return room - len(active)
}

// claim counts an attempt before it is made, since the process may not live to count it after.
func (q *Queue) claim(ctx context.Context, m mode, model string, active []*activeJob, free int) (claimed []*activeJob, err error) {
	now, busy := time.Now(), lists.Map(active, func(a *activeJob) int64 { return a.Recording })
	err = q.catalog.Update(ctx, func(tx *catalog.Tx) {
		due := tx.DueRecognitionJobs(now.UnixMilli(), m.above, len(active)+free+catalog.RecordingsPerStep)
		due = slices.DeleteFunc(due, func(j catalog.RecognitionJob) bool { return slices.Contains(busy, j.Recording) })
		for i := 0; i < len(due) && len(claimed) < free; i++ {
			p := planOf(tx, due[i].Recording, q.folders, model)
			untried := p.store(tx, due[i].Recording)
			queued := untried
			switch {
			case queued.Talk == 0 || queued.Priority <= m.above:
				continue
			case q.analysis.Offline(p.file.Path) || !q.workers.Reaches(p.file.Path):
				queued.NextTry = now.Add(longestWait).UnixMilli()
				tx.CallFor(catalog.Recognising)
			default:
				if queued.Attempts++; queued.Attempts > 1 {
					queued.NextTry = now.Add(backOff(queued.Attempts)).UnixMilli()
				}
				othersWait := i+1 < len(due) && due[i+1].Priority >= namedSpeech
				claimed = append(claimed, &activeJob{RecognitionJob: untried, plan: p, model: model, request: p.request(othersWait), started: now})
			}
			tx.PutRecognitionJob(queued)
		}
	})
	if err != nil {
		return nil, err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, a := range claimed {
		if len(q.active) == 0 {
			q.busySince = now
		}
		a.ctx, a.stop = context.WithCancel(ctx)
		q.active[a.Recording] = a
	}
	return claimed, nil
}
