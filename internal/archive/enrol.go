package archive

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"indexd/internal/catalog"
	"indexd/speakers"
)

const taskEnrolling = "enrolling clips"

// Enroll adds samples. It fails if every clip is refused; otherwise Enrolled.Refused lists them.
func (a *Archive) Enroll(ctx context.Context, enrolment Enrolment) (*Enrolled, error) {
	if len(enrolment.Clips) == 0 || len(enrolment.Clips) > MaxClips {
		return nil, refuse(ErrInvalid, "give from 1 to %d clips to enrol", MaxClips)
	}
	e := newEnrolling(enrolment)
	if err := a.enrollAll(ctx, []*enrolling{e}); err != nil {
		return nil, err
	}
	if e.taken == 0 {
		return nil, &Error{Kind: e.refusal.Kind, Message: strings.Join(e.Refused, "; "), Offered: e.refusal.Offered}
	}
	return &e.Enrolled, nil
}

// enrolling is an enrolment under way.
type enrolling struct {
	Enrolment
	Enrolled
	taken   int
	refusal *Error
}

func newEnrolling(enrolment Enrolment) *enrolling {
	return &enrolling{Enrolment: enrolment, Enrolled: Enrolled{
		Speaker: SpeakerRef{Name: enrolment.Name}, Samples: []Sample{}, Warnings: []string{}, Refused: []string{}, Decisions: []int64{},
	}}
}

// absorb notes a refusal, and passes any other error on.
func (e *enrolling) absorb(err error) error {
	refusal, refused := errors.AsType[*Error](err)
	if !refused {
		return err
	}
	e.refusal, e.Refused = refusal, append(e.Refused, refusal.Message)
	return nil
}

// enrollAll hears several clips at once, and stores each by itself, in order. If it is cut short,
// the same request finishes the job, because a clip is not enrolled twice.
func (a *Archive) enrollAll(ctx context.Context, enrolments []*enrolling) error {
	type task struct {
		*enrolling
		clip     Clip
		prepared prepared
		err      error
	}
	a.prepareLibrary(ctx)
	var tasks []task
	for _, e := range enrolments {
		speaker, err := read(ctx, a, func(tx *catalog.Tx) (catalog.Speaker, error) { return resolve(tx, e.Who) })
		if err != nil {
			if err := e.absorb(err); err != nil {
				return err
			}
			continue
		}
		e.Speaker = refOf(speaker)
		for _, clip := range e.Clips {
			tasks = append(tasks, task{enrolling: e, clip: clip})
		}
	}
	defer a.board.finish(taskEnrolling)
	defer a.linkDue.raise()
	defer a.relabelDue.raise()
	done := 0
	for chunk := range slices.Chunk(tasks, 2*runtime.GOMAXPROCS(0)) {
		a.board.show(taskEnrolling, done, len(tasks))
		var hearing sync.WaitGroup
		for i := range chunk {
			hearing.Go(func() { chunk[i].prepared, chunk[i].err = a.prepareClip(ctx, chunk[i].clip, chunk[i].Speaker.ID) })
		}
		hearing.Wait()
		for i, t := range chunk {
			// A person who has heard a few words of a voice knows who it is, though they make no sample.
			if t.clip.VoiceID != 0 && t.clip.Start+t.clip.End > 0 && len(t.prepared.spans) > 0 && errors.Is(t.err, ErrInvalid) {
				t.prepared.warnings, t.err = []string{t.err.Error() + "; the voice is named, and gives no sample"}, nil
			}
			if t.err == nil {
				t.err = a.addSample(ctx, t.enrolling, t.prepared)
			}
			if err := t.absorb(t.err); err != nil {
				return err
			}
			chunk[i], done = task{}, done+1
		}
	}
	a.publish(ctx)
	return nil
}

func (a *Archive) prepareClip(ctx context.Context, clip Clip, speaker int64) (p prepared, err error) {
	// A panic on this goroutine would end the daemon.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the analysis of a clip broke down: %v", cause)
		}
	}()
	h, err := a.hear(ctx, clip, speaker)
	if err != nil {
		return p, err
	}
	return a.prepare(ctx, h)
}

// addSample stores one clip, and makes the speaker if it is their first.
func (a *Archive) addSample(ctx context.Context, e *enrolling, p prepared) error {
	outcome := e.Enrolled
	err := a.catalog.Write(ctx, func(tx *catalog.Tx) error {
		speaker, err := resolve(tx, e.Who)
		if err != nil {
			return err
		}
		if speaker.ID == 0 {
			speaker.ID, outcome.Created = putSpeaker(tx, speaker), true
		}
		outcome.Speaker = refOf(speaker)
		sample := catalog.Sample{Speaker: speaker.ID, Source: sourceName(p.name), Added: time.Now().UnixMilli(), Recording: p.recording.ID, Spans: p.spans}
		if p.recording.ID != 0 {
			if _, err := listedRecording(tx, p.recording.ID); err != nil {
				return err
			}
			d, err := a.decide(tx, catalog.Decision{
				Recording: p.recording.ID, Analysis: p.recording.Analysis, Action: Assign, Speaker: speaker.ID, Spans: p.named, Whose: p.whose,
			})
			if err != nil {
				return err
			}
			sample.Decision, outcome.Decisions = d.ID, append(outcome.Decisions, d.ID)
		}
		if len(p.prints) == 0 {
			return nil
		}
		if hasSample(tx, sample, digestOf(p.wav)) {
			p.warnings = nil
			p.warn("it is already a sample of %s", speaker.Name)
			return nil
		}
		if err := a.pointOutLikeness(tx, &p, speaker); err != nil {
			return err
		}
		sample, err = a.putSample(tx, sample, p)
		outcome.Samples = append(outcome.Samples, showSample(sample))
		return err
	})
	if err == nil {
		outcome.Warnings = append(outcome.Warnings, p.warnings...)
		e.Enrolled, e.Who, e.taken = outcome, Who{SpeakerID: outcome.Speaker.ID}, e.taken+1
	}
	return err
}

func sourceName(path string) string {
	return fmt.Sprintf("%.*s", MaxNameLength, strings.ToValidUTF8(filepath.Base(path), "?"))
}

func hasSample(tx *catalog.Tx, sample catalog.Sample, digest string) bool {
	return slices.ContainsFunc(tx.Samples(sample.Speaker), func(old catalog.Sample) bool {
		return digest != "" && old.Digest == digest || sample.Recording != 0 && old.Recording == sample.Recording && slices.Equal(old.Spans, sample.Spans)
	})
}

// pointOutLikeness warns of a clip that sounds like someone else, or unlike its speaker.
func (a *Archive) pointOutLikeness(tx *catalog.Tx, p *prepared, speaker catalog.Speaker) error {
	model := p.model.ID()
	best := speakers.Candidate{Score: speakers.SamePersonScore}
	for id, other := range a.libraryAt(tx).speakers {
		if other.prints[model] == nil {
			continue
		}
		score, err := p.model.Compare(p.prints[model], other.prints[model])
		switch {
		case err != nil:
			return err
		case id == speaker.ID && score < speakers.OtherPersonScore:
			p.warn("it does not sound like the other samples of %s; if it is someone else, remove it", speaker.Name)
		case id != speaker.ID && score >= best.Score:
			best = speakers.Candidate{Speaker: id, Score: score}
		}
	}
	if other, found := tx.Speaker(best.Speaker); found {
		p.warn("it sounds like %s (ID %d); if they are one person, merge them", other.Name, other.ID)
	}
	return nil
}
