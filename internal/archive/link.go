package archive

import (
	"cmp"
	"context"
	"encoding/binary"
	"maps"
	"slices"
	"sync"

	"indexd/internal/catalog"
	"indexd/speakers"
)

// Linking puts each new voice in the chain of the person that it sounds like, named or not, so that
// it never depends on the library. These bounds make its cost per voice constant.
const (
	// voicesPerLandmark is how many of the latest voices near a landmark are remembered.
	voicesPerLandmark = 4096
	// neighbours is how many voices that share landmarks with a new one are compared with it.
	neighbours = 96
	// witnesses is how many of a chain's voices stand for it.
	witnesses = 8
	// chainsTried is how many of the nearest voices' chains are weighed.
	chainsTried   = 4
	voicesPerLink = 128

	taskLinking = "linking voices"
)

type landmark struct {
	model  string
	number uint16
}

// linker remembers which voices lie near each landmark.
type linker struct {
	mu   sync.Mutex
	near map[landmark][]int64
}

func (l *linker) remember(model string, voice int64, landmarks []byte) {
	for pair := range slices.Chunk(landmarks, 2) {
		key := landmark{model, binary.BigEndian.Uint16(pair)}
		if voices := l.near[key]; len(voices) > voicesPerLandmark*5/4 {
			l.near[key] = slices.Clone(voices[len(voices)-voicesPerLandmark:])
		}
		l.near[key] = append(l.near[key], voice)
	}
}

// nearest ranks voices by the landmarks that they share with one. Its nearer landmarks count for more.
func (l *linker) nearest(model string, landmarks []int) []int64 {
	votes := map[int64]int{}
	for rank, number := range landmarks {
		for _, voice := range l.near[landmark{model, uint16(number)}] {
			votes[voice] += 2*len(landmarks) - rank
		}
	}
	type ballot struct {
		voice int64
		votes int
	}
	best := leaders[ballot]{n: neighbours, order: func(a, b ballot) int { return cmp.Or(b.votes-a.votes, cmp.Compare(b.voice, a.voice)) }}
	for voice, n := range votes {
		best.offer(ballot{voice, n})
	}
	return mapped(best.sorted(), func(b ballot) int64 { return b.voice })
}

// link links the voices that are new, and counts the chains that have changed.
func (a *Archive) link(ctx context.Context) error {
	defer a.board.finish(taskLinking)
	for more := true; more; {
		var err error
		if more, err = a.linkStep(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (a *Archive) linkStep(ctx context.Context) (more bool, err error) {
	l := &a.linker
	l.mu.Lock()
	defer l.mu.Unlock()
	step := linking{linker: l, chainOf: map[int64]int64{}, joined: map[int64]int64{}, members: map[int64][]catalog.Print{}}
	err = a.catalog.Read(ctx, func(tx *catalog.Tx) error {
		voices := tx.UnlinkedVoices(voicesPerLink)
		if more = len(voices) > 0 || tx.HasStaleChains(); len(voices) == voicesPerLink {
			a.board.show(taskLinking, int(voices[0]), int(tx.LastVoice()))
		}
		if l.near == nil && len(voices) > 0 {
			l.near = map[landmark][]int64{}
			tx.EachLandmarks(func(voice int64, model string, landmarks []byte) { l.remember(model, voice, landmarks) })
		}
		for _, voice := range voices {
			if err := step.link(tx, a.models, catalog.Print{Owner: voice, Print: tx.Voiceprint(voice)}); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && more {
		err = a.write(ctx, step.save)
	}
	if err != nil {
		l.near = nil
	}
	return more, err
}

// linking is one step's work, which is held in memory until it is saved.
type linking struct {
	*linker
	chainOf   map[int64]int64
	landmarks map[int64][]byte
	// joined leads from a chain to the one that it has become part of.
	joined map[int64]int64
	// members holds the witnesses of the chains that were looked at.
	members map[int64][]catalog.Print
}

func (s *linking) chain(tx *catalog.Tx, voice int64) int64 {
	chain, known := s.chainOf[voice]
	if !known {
		chain = tx.ChainOf(voice)
	}
	for s.joined[chain] != 0 {
		chain = s.joined[chain]
	}
	return chain
}

func (s *linking) witnesses(tx *catalog.Tx, chain int64) []catalog.Print {
	if s.members[chain] == nil {
		s.members[chain] = tx.ChainPrints(chain, witnesses)
	}
	return s.members[chain]
}

func (s *linking) link(tx *catalog.Tx, models *models, voice catalog.Print) error {
	chain := voice.Owner
	s.chainOf[voice.Owner] = chain
	if len(voice.Print) == 0 {
		return nil
	}
	model, err := models.get(voice.Print.Model())
	if err != nil {
		return err
	}
	landmarks, err := model.Landmarks(voice.Print)
	if err != nil {
		return err
	}
	matches, err := s.matches(tx, model, voice.Print, s.nearest(model.ID(), landmarks))
	if err != nil {
		return err
	}
	if len(matches) > 0 {
		chain = matches[0]
	}
	s.chainOf[voice.Owner] = chain
	members := s.witnesses(tx, chain)
	// The voice may bridge two chains of one person, such as in the studio and on the telephone.
	for _, other := range matches[min(1, len(matches)):] {
		score, err := likeness(model, append(slices.Clip(members), voice), s.witnesses(tx, other))
		if err != nil {
			return err
		}
		if score >= speakers.SamePersonScore {
			// The older chain stays, since it tends to be the longer.
			members = slices.Concat(members, s.witnesses(tx, other))
			s.joined[max(chain, other)] = min(chain, other)
			chain = min(chain, other)
		}
	}
	// A chain is found by its witnesses, and now and then by a later voice, which keeps it among the latest.
	if len(members) < witnesses || voice.Owner%8 == 0 {
		var packed []byte
		for _, number := range landmarks {
			packed = binary.BigEndian.AppendUint16(packed, uint16(number))
		}
		if s.landmarks == nil {
			s.landmarks = map[int64][]byte{}
		}
		s.landmarks[voice.Owner] = packed
		s.remember(model.ID(), voice.Owner, packed)
	}
	s.members[chain] = append(members, voice)[:min(witnesses, len(members)+1)]
	return nil
}

// matches lists the chains that a voice belongs in, the best first.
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
			chain := s.chain(tx, voice)
			scores[chain] = max(scores[chain], score)
		}
	}
	byScore := func(a, b int64) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b)) }
	chains := slices.SortedFunc(maps.Keys(scores), byScore)
	chains = chains[:min(chainsTried, len(chains))]
	for _, chain := range chains {
		var err error
		if scores[chain], err = likeness(model, []catalog.Print{{Print: print}}, s.witnesses(tx, chain)); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(chains, byScore)
	return slices.DeleteFunc(chains, func(chain int64) bool { return scores[chain] < speakers.SamePersonScore }), nil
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
	for voice := range s.chainOf {
		tx.Link(voice, s.chain(tx, voice), s.landmarks[voice])
	}
	for chain, into := range s.joined {
		for s.joined[into] != 0 {
			into = s.joined[into]
		}
		tx.JoinChains(chain, into)
	}
	tx.CountChains(2 * voicesPerLink)
}
