package review

import (
	"cmp"
	"context"
	"encoding/binary"
	"maps"
	"slices"
	"sync"

	"indexd/internal/catalog"
	"indexd/internal/lists"
	"indexd/internal/models"
	"indexd/internal/progress"
	"indexd/speakers"
)

// Linking puts each new voice in the group of the person that it sounds like, named or not, so that
// it never depends on the library. A voice is compared only with voices that are near the same
// voices of the model's cohort. These bounds make its cost per voice constant.
const (
	// voicesPerCohortVoice is how many of the latest voices near each cohort voice are remembered.
	voicesPerCohortVoice = 4096
	// neighbours is how many of the remembered voices are compared with a new one.
	neighbours = 96
	// representatives is how many of a group's voices stand for it.
	representatives = 8
	// groupsTried is how many of the best neighbours' groups are scored.
	groupsTried   = 4
	voicesPerLink = 128
)

// TaskLinking names the work in the status.
const TaskLinking = "linking voices"

type cohortVoice struct {
	model  string
	number uint16
}

// Linker links voices into groups.
type Linker struct {
	catalog  *catalog.Catalog
	models   *models.Store
	progress *progress.Tracker

	mu sync.Mutex
	// near holds the voices near each cohort voice. It is read from the catalog when first needed.
	near map[cohortVoice][]int64
}

// NewLinker makes a Linker.
func NewLinker(c *catalog.Catalog, store *models.Store, p *progress.Tracker) *Linker {
	return &Linker{catalog: c, models: store, progress: p}
}

func (l *Linker) remember(model string, voice int64, nearestCohort []byte) {
	for pair := range slices.Chunk(nearestCohort, 2) {
		key := cohortVoice{model, binary.BigEndian.Uint16(pair)}
		if voices := l.near[key]; len(voices) > voicesPerCohortVoice*5/4 {
			l.near[key] = slices.Clone(voices[len(voices)-voicesPerCohortVoice:])
		}
		l.near[key] = append(l.near[key], voice)
	}
}

// nearest ranks the remembered voices by the nearest cohort voices that they share with a new one.
// The nearer a cohort voice is to the new one, the more it counts.
func (l *Linker) nearest(model string, nearestCohort []int) []int64 {
	votes := map[int64]int{}
	for rank, number := range nearestCohort {
		for _, voice := range l.near[cohortVoice{model, uint16(number)}] {
			votes[voice] += 2*len(nearestCohort) - rank
		}
	}
	type ballot struct {
		voice int64
		votes int
	}
	best := lists.Top[ballot]{N: neighbours, Order: func(a, b ballot) int { return cmp.Or(b.votes-a.votes, cmp.Compare(b.voice, a.voice)) }}
	for voice, n := range votes {
		best.Add(ballot{voice, n})
	}
	return lists.Map(best.Sorted(), func(b ballot) int64 { return b.voice })
}

// Link links the voices that are new, and counts the groups that have changed.
func (l *Linker) Link(ctx context.Context) error {
	defer l.progress.Finish(TaskLinking)
	for more := true; more; {
		var err error
		if more, err = l.linkStep(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (l *Linker) linkStep(ctx context.Context) (more bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	step := linking{
		Linker: l, nearestCohort: map[int64][]byte{},
		groupOf: map[int64]int64{}, joined: map[int64]int64{}, members: map[int64][]catalog.Print{},
	}
	err = l.catalog.Read(ctx, func(tx *catalog.Tx) error {
		voices := tx.UnlinkedVoices(voicesPerLink)
		if more = len(voices) > 0 || tx.HasStaleVoiceGroups(); len(voices) == voicesPerLink {
			l.progress.Show(TaskLinking, int(voices[0]), int(tx.LastVoice()))
		}
		if l.near == nil && len(voices) > 0 {
			l.near = map[cohortVoice][]int64{}
			tx.EachNearestCohort(func(voice int64, model string, nearestCohort []byte) { l.remember(model, voice, nearestCohort) })
		}
		for _, voice := range voices {
			if err := step.link(tx, catalog.Print{Owner: voice, Print: tx.Voiceprint(voice)}); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && more {
		err = l.catalog.Update(ctx, step.save)
	}
	if err != nil {
		l.near = nil
	}
	return more, err
}

// Count counts some of the groups that have changed, such as by a correction, and links nothing.
func (l *Linker) Count(ctx context.Context) error {
	var stale bool
	if err := l.catalog.View(ctx, func(tx *catalog.Tx) { stale = tx.HasStaleVoiceGroups() }); err != nil || !stale {
		return err
	}
	return l.catalog.Update(ctx, func(tx *catalog.Tx) { tx.CountVoiceGroups(2 * voicesPerLink) })
}

// linking is one step's work, which is held in memory until it is saved.
type linking struct {
	*Linker
	groupOf       map[int64]int64
	nearestCohort map[int64][]byte
	// joined leads from a group to the one that it has become part of.
	joined map[int64]int64
	// members holds the representatives of the groups that were looked at.
	members map[int64][]catalog.Print
}

func (s *linking) group(tx *catalog.Tx, voice int64) int64 {
	group, known := s.groupOf[voice]
	if !known {
		group = tx.VoiceGroupOf(voice)
	}
	for s.joined[group] != 0 {
		group = s.joined[group]
	}
	return group
}

func (s *linking) representativesOf(tx *catalog.Tx, group int64) []catalog.Print {
	if s.members[group] == nil {
		s.members[group] = tx.VoiceGroupPrints(group, representatives)
	}
	return s.members[group]
}

func (s *linking) link(tx *catalog.Tx, voice catalog.Print) error {
	group := voice.Owner
	s.groupOf[voice.Owner] = group
	if len(voice.Print) == 0 {
		return nil
	}
	model, err := s.models.Get(voice.Print.Model())
	if err != nil {
		return err
	}
	nearestCohort, err := model.Landmarks(voice.Print)
	if err != nil {
		return err
	}
	matches, err := s.matches(tx, model, voice.Print, s.nearest(model.ID(), nearestCohort))
	if err != nil {
		return err
	}
	if len(matches) > 0 {
		group = matches[0]
	}
	s.groupOf[voice.Owner] = group
	members := s.representativesOf(tx, group)
	// The voice may bridge two groups of one person, such as in the studio and on the telephone.
	for _, other := range matches[min(1, len(matches)):] {
		score, err := likeness(model, append(slices.Clip(members), voice), s.representativesOf(tx, other))
		if err != nil {
			return err
		}
		if score >= speakers.SamePersonScore {
			// The older group stays, since it tends to be the longer.
			members = slices.Concat(members, s.representativesOf(tx, other))
			s.joined[max(group, other)] = min(group, other)
			group = min(group, other)
		}
	}
	// A group is found by its representatives, and now and then by a later voice, which keeps it among the latest.
	if len(members) < representatives || voice.Owner%8 == 0 {
		var packed []byte
		for _, number := range nearestCohort {
			packed = binary.BigEndian.AppendUint16(packed, uint16(number))
		}
		s.nearestCohort[voice.Owner] = packed
		s.remember(model.ID(), voice.Owner, packed)
	}
	s.members[group] = append(members, voice)[:min(representatives, len(members)+1)]
	return nil
}

// matches lists the groups that a voice belongs in, the best first.
func (s *linking) matches(tx *catalog.Tx, model *speakers.Model, print speakers.Voiceprint, near []int64) ([]int64, error) {
	scores := map[int64]float64{}
	for _, voice := range near {
		other := tx.Voiceprint(voice)
		if other == nil {
			continue
		}
		score, err := model.Compare(print, other)
		if err != nil {
			return nil, err
		}
		if score >= speakers.CandidateScore {
			group := s.group(tx, voice)
			scores[group] = max(scores[group], score)
		}
	}
	byScore := func(a, b int64) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b)) }
	groups := slices.SortedFunc(maps.Keys(scores), byScore)
	groups = groups[:min(groupsTried, len(groups))]
	for _, group := range groups {
		var err error
		if scores[group], err = likeness(model, []catalog.Print{{Print: print}}, s.representativesOf(tx, group)); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(groups, byScore)
	return slices.DeleteFunc(groups, func(group int64) bool { return scores[group] < speakers.SamePersonScore }), nil
}

// likeness is the mean score between two groups of voices, so that one chance resemblance links nothing.
func likeness(model *speakers.Model, a, b []catalog.Print) (mean float64, err error) {
	for _, x := range a {
		for _, y := range b {
			score, err := model.Compare(x.Print, y.Print)
			if err != nil {
				return 0, err
			}
			mean += score / float64(len(a)*len(b))
		}
	}
	return mean, nil
}

func (s *linking) save(tx *catalog.Tx) {
	for voice := range s.groupOf {
		tx.Link(voice, s.group(tx, voice), s.nearestCohort[voice])
	}
	for group, into := range s.joined {
		for s.joined[into] != 0 {
			into = s.joined[into]
		}
		tx.JoinVoiceGroups(group, into)
	}
	tx.CountVoiceGroups(2 * voicesPerLink)
}
