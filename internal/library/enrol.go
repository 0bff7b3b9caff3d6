package library

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/label"
	"indexd/internal/lists"
	"indexd/internal/parallel"
	"indexd/internal/progress"
	"indexd/internal/refusal"
	"indexd/internal/roster"
	"indexd/internal/samplefiles"
	"indexd/speakers"
)

const taskEnrolling = "enrolling clips"

// Enroller adds samples to speakers, from clips, folders and library files.
type Enroller struct {
	catalog  *catalog.Catalog
	roster   *roster.Roster
	labeller *label.Labeller
	sampler  *Sampler
	progress *progress.Tracker
}

// NewEnroller makes an Enroller.
func NewEnroller(c *catalog.Catalog, r *roster.Roster, labeller *label.Labeller, sampler *Sampler, p *progress.Tracker) *Enroller {
	return &Enroller{catalog: c, roster: r, labeller: labeller, sampler: sampler, progress: p}
}

// Enroll adds samples. It fails if every clip is refused; otherwise Enrolled.Refused lists them.
func (n *Enroller) Enroll(ctx context.Context, enrolment contract.Enrolment) (*contract.Enrolled, error) {
	if len(enrolment.Clips) == 0 || len(enrolment.Clips) > contract.MaxClips {
		return nil, refusal.Invalid("give from 1 to %d clips to enrol", contract.MaxClips)
	}
	e := newEnrolling(enrolment)
	if err := n.enrollAll(ctx, []*enrolling{e}); err != nil {
		return nil, err
	}
	if e.taken == 0 {
		return nil, &refusal.Error{Kind: e.lastRefusal.Kind, Message: strings.Join(e.Refused, "; "), Offered: e.lastRefusal.Offered}
	}
	return &e.Enrolled, nil
}

// EnrollTree enrols a folder that has a sub-folder for each speaker, named after them.
func (n *Enroller) EnrollTree(ctx context.Context, dir string) ([]contract.Enrolled, error) {
	clips, err := samplefiles.InTree(dir)
	if err != nil {
		return nil, err
	}
	return n.enrollByName(ctx, clips, nil)
}

// EnrollAnnotated enrols the names in an annotation, or in all those below a folder.
func (n *Enroller) EnrollAnnotated(ctx context.Context, path string) ([]contract.Enrolled, error) {
	clips, refused, err := samplefiles.Annotated(path)
	if err != nil {
		return nil, err
	}
	return n.enrollByName(ctx, clips, refused)
}

func (n *Enroller) enrollByName(ctx context.Context, clips samplefiles.Clips, refused []string) ([]contract.Enrolled, error) {
	enrolments := lists.Map(slices.Sorted(maps.Keys(clips)), func(name string) *enrolling {
		return newEnrolling(contract.Enrolment{Who: contract.Who{Name: name}, Clips: clips[name]})
	})
	if err := n.enrollAll(ctx, enrolments); err != nil {
		return nil, err
	}
	if len(refused) > 0 {
		enrolments = append(enrolments, newEnrolling(contract.Enrolment{}))
		enrolments[len(enrolments)-1].Refused = refused
	}
	return lists.Map(enrolments, func(e *enrolling) contract.Enrolled { return e.Enrolled }), nil
}

// enrolling is an enrolment under way.
type enrolling struct {
	contract.Enrolment
	contract.Enrolled
	taken       int
	lastRefusal *refusal.Error
}

func newEnrolling(enrolment contract.Enrolment) *enrolling {
	return &enrolling{Enrolment: enrolment, Enrolled: contract.Enrolled{
		Speaker: contract.SpeakerRef{Name: enrolment.Name}, Samples: []contract.Sample{}, Warnings: []string{}, Refused: []string{}, Decisions: []int64{},
	}}
}

// keepRefusal adds a refusal to the result, and returns any other error.
func (e *enrolling) keepRefusal(err error) error {
	refused, ok := errors.AsType[*refusal.Error](err)
	if !ok {
		return err
	}
	e.lastRefusal, e.Refused = refused, append(e.Refused, refused.Message)
	return nil
}

// enrollAll prepares several clips at once, and stores each by itself, in order. If it is cut short,
// the same request finishes the job, because a clip is not enrolled twice.
func (n *Enroller) enrollAll(ctx context.Context, enrolments []*enrolling) error {
	type task struct {
		*enrolling
		clip     contract.Clip
		prepared prepared
		err      error
	}
	n.sampler.catchUp(ctx)
	var tasks []task
	for _, e := range enrolments {
		speaker, err := catalog.Query(ctx, n.catalog, func(tx *catalog.Tx) (catalog.Speaker, error) { return roster.Resolve(tx, e.Who) })
		if err != nil {
			if err := e.keepRefusal(err); err != nil {
				return err
			}
			continue
		}
		e.Speaker = speaker.Ref()
		for _, clip := range e.Clips {
			tasks = append(tasks, task{enrolling: e, clip: clip})
		}
	}
	defer n.progress.Finish(taskEnrolling)
	done := 0
	for chunk := range slices.Chunk(tasks, 2*parallel.Cores) {
		n.progress.Show(taskEnrolling, done, len(tasks))
		if err := parallel.Each(ctx, len(chunk), 0, func(ctx context.Context, i int) error {
			chunk[i].prepared, chunk[i].err = n.sampler.prepareClip(ctx, chunk[i].clip, chunk[i].Speaker.ID)
			return nil
		}); err != nil {
			return err
		}
		for i, t := range chunk {
			// A few words of a voice are too short for a sample, but the user has said who it is.
			if t.clip.VoiceID != 0 && t.clip.Start+t.clip.End > 0 && len(t.prepared.spans) > 0 && errors.Is(t.err, refusal.ErrInvalid) {
				t.prepared.warnings, t.err = []string{t.err.Error() + "; the voice is named, and gives no sample"}, nil
			}
			if t.err == nil {
				t.err = n.addSample(ctx, t.enrolling, t.prepared)
			}
			if err := t.keepRefusal(t.err); err != nil {
				return err
			}
			chunk[i], done = task{}, done+1
		}
	}
	_ = n.catalog.Publish(ctx) // The samples are stored. The status shows a failure.
	return nil
}

// addSample stores one clip, and makes the speaker if it is their first.
func (n *Enroller) addSample(ctx context.Context, e *enrolling, p prepared) error {
	outcome := e.Enrolled
	err := n.catalog.Write(ctx, func(tx *catalog.Tx) error {
		speaker, err := roster.Resolve(tx, e.Who)
		if err != nil {
			return err
		}
		if speaker.ID == 0 {
			speaker.ID, outcome.Created = roster.Put(tx, speaker), true
		}
		outcome.Speaker = speaker.Ref()
		sample := catalog.Sample{Speaker: speaker.ID, Source: sourceName(p.name), Added: time.Now().UnixMilli(), Recording: p.recording.ID, Spans: p.spans}
		if p.recording.ID != 0 {
			if _, _, err := tx.ShownRecording(p.recording.ID); err != nil {
				return err
			}
			c, err := n.labeller.Save(tx, catalog.Correction{
				Recording: p.recording.ID, Analysis: p.recording.Analysis, Action: contract.Assign, Speaker: speaker.ID,
				Spans: p.named, Scope: p.scope, Whose: p.whose,
			}, p.voice)
			if err != nil {
				return err
			}
			sample.Correction, outcome.Decisions = c.ID, append(outcome.Decisions, c.ID)
		}
		if len(p.prints) == 0 {
			return nil
		}
		if hasSample(tx, sample, digestOf(p.wav)) {
			p.warnings = nil
			p.warn("it is already a sample of %s", speaker.Name)
			return nil
		}
		if err := n.warnOfLikeness(tx, &p, speaker); err != nil {
			return err
		}
		sample, err = n.sampler.putSample(tx, sample, p)
		// A turn of it may have been corrected while the clip was prepared.
		if sample.Recording != 0 {
			tx.MarkLabels(sample.Recording)
		}
		outcome.Samples = append(outcome.Samples, showSample(sample))
		return err
	})
	if err == nil {
		outcome.Warnings = append(outcome.Warnings, p.warnings...)
		e.Enrolled, e.Who, e.taken = outcome, contract.Who{SpeakerID: outcome.Speaker.ID}, e.taken+1
	}
	return err
}

func sourceName(path string) string {
	return fmt.Sprintf("%.*s", contract.MaxNameLength, strings.ToValidUTF8(filepath.Base(path), "?"))
}

func hasSample(tx *catalog.Tx, sample catalog.Sample, digest string) bool {
	return slices.ContainsFunc(tx.Samples(sample.Speaker), func(old catalog.Sample) bool {
		return digest != "" && old.Digest == digest || sample.Recording != 0 && old.Recording == sample.Recording && slices.Equal(old.Spans, sample.Spans)
	})
}

// warnOfLikeness warns of a clip that sounds like someone else, or unlike its speaker.
func (n *Enroller) warnOfLikeness(tx *catalog.Tx, p *prepared, speaker catalog.Speaker) error {
	model := p.model.ID()
	best := speakers.Candidate{Score: speakers.SamePersonScore}
	for id, other := range n.roster.Voiceprints(tx).Speakers {
		if other.Prints[model] == nil {
			continue
		}
		score, err := p.model.Compare(p.prints[model], other.Prints[model])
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
