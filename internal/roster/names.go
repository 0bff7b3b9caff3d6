package roster

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/input"
	"indexd/internal/lists"
	"indexd/internal/names"
	"indexd/internal/refusal"
)

// Names is the speakers' names at one revision. It is read-only.
type Names struct {
	revision int64
	names.Matcher
	Refs Refs
	// Sorted holds the IDs in the order of the names.
	Sorted []int64
}

// Refs holds speakers by their IDs.
type Refs map[int64]contract.SpeakerRef

// Find returns nil for ID 0, and for a speaker who has just been deleted.
func (refs Refs) Find(id int64) *contract.SpeakerRef {
	if ref, found := refs[id]; found {
		return &ref
	}
	return nil
}

// Names returns the names as a transaction sees them.
func (r *Roster) Names(tx *catalog.Tx) *Names {
	revision := catalog.NamesRevision.Get(tx)
	if cached := r.names.Load(); cached != nil && cached.revision == revision {
		return cached
	}
	n := &Names{revision: revision, Refs: Refs{}}
	list, keys := tx.Speakers(), map[int64]string{}
	groups := map[string]string{}
	for i, speaker := range list {
		keys[speaker.ID] = names.SortKey(speaker.Name)
		// A catalog may hold several spellings of one group. The oldest speaker's is shown.
		spelling := names.Spelling(speaker.Group)
		groups[spelling] = cmp.Or(groups[spelling], speaker.Group)
		list[i].Group = groups[spelling]
	}
	slices.SortStableFunc(list, func(a, b catalog.Speaker) int { return cmp.Compare(keys[a.ID], keys[b.ID]) })
	for _, speaker := range list {
		n.Add(speaker.ID, speaker.Name, speaker.Aliases)
		n.Refs[speaker.ID], n.Sorted = speaker.Ref(), append(n.Sorted, speaker.ID)
	}
	if tx.Err() == nil {
		r.names.Store(n)
	}
	return n
}

func cleanName(name string) (string, error) {
	name, err := input.CleanLine("name", name, contract.MaxNameLength)
	number, isUnknown := strings.CutPrefix(strings.ToLower(name), "unknown-")
	_, notNumber := strconv.Atoi(number)
	switch {
	case err != nil:
		return "", err
	case name == "":
		return "", refusal.Invalid("a speaker needs a name")
	case isUnknown && notNumber == nil:
		return "", refusal.Invalid("%q is what a voice with no name is called: choose another name", name)
	}
	return name, nil
}

// Clean checks and tidies all that a person typed about a speaker.
func Clean(s catalog.Speaker) (_ catalog.Speaker, err error) {
	if s.Name, err = cleanName(s.Name); err != nil {
		return s, err
	}
	if s.Group, err = input.CleanLine("group", s.Group, contract.MaxNameLength); err != nil {
		return s, err
	}
	typed := s.Aliases
	s.Aliases, s.Note = nil, strings.TrimSpace(s.Note)
	for _, alias := range typed {
		if alias, err = input.CleanLine("alias", alias, contract.MaxNameLength); err != nil {
			return s, err
		}
		if alias != "" && alias != s.Name && !slices.Contains(s.Aliases, alias) {
			s.Aliases = append(s.Aliases, alias)
		}
		if len(s.Aliases) > contract.MaxAliases {
			return s, refusal.Invalid("a speaker can have %d aliases at most", contract.MaxAliases)
		}
	}
	return s, input.CheckText("note", s.Note, contract.MaxTextLength)
}

// Put adds a speaker if their ID is 0, and otherwise changes them.
func Put(tx *catalog.Tx, s catalog.Speaker) int64 {
	s.UID = cmp.Or(s.UID, rand.Text())
	// One group has one spelling, or the totals would show it twice.
	if s.Group != "" {
		for _, group := range tx.GroupsBesides(s.ID) {
			if names.Spelling(group) == names.Spelling(s.Group) {
				s.Group = group
			}
		}
	}
	return tx.PutSpeaker(s, append(lists.Map(s.Aliases, names.Key), names.Key(s.Name)))
}

// LookUp finds the speakers who have a name or else an alias, in any letter case, and those whose
// names only resemble it.
func LookUp(tx *catalog.Tx, name string) (same, similar []catalog.Speaker) {
	similar = tx.SpeakersWithKey(names.Key(name))
	spelled := func(other string) bool { return names.Spelling(other) == names.Spelling(name) }
	for _, fits := range []func(catalog.Speaker) bool{
		func(s catalog.Speaker) bool { return s.Name == names.Tidy(name) },
		func(s catalog.Speaker) bool { return spelled(s.Name) },
		func(s catalog.Speaker) bool { return slices.ContainsFunc(s.Aliases, spelled) },
	} {
		if same = slices.DeleteFunc(slices.Clone(similar), func(s catalog.Speaker) bool { return !fits(s) }); len(same) > 0 {
			break
		}
	}
	return same, similar
}

func offer(kind error, speakers []catalog.Speaker, format string, name string) error {
	list := lists.Map(speakers, func(s catalog.Speaker) string { return fmt.Sprintf("%s (ID %d)", s.Name, s.ID) })
	err := refusal.New(kind, format, name, strings.Join(list, " or "))
	err.Offered = lists.Map(speakers, catalog.Speaker.Ref)
	return err
}

// Resolve finds who is meant. A speaker who is yet to be made has ID 0.
func Resolve(tx *catalog.Tx, who contract.Who) (catalog.Speaker, error) {
	if who.SpeakerID != 0 {
		return WithID(tx, who.SpeakerID)
	}
	name, err := cleanName(who.Name)
	if err != nil || who.New {
		return catalog.Speaker{Name: name}, err
	}
	same, similar := LookUp(tx, name)
	switch {
	case len(same) == 1:
		return same[0], nil
	case len(same) > 1:
		return catalog.Speaker{}, offer(refusal.ErrConflict, same, "%q may be %s: choose one by ID", name)
	case len(similar) > 0 && names.Key(name) != "":
		return catalog.Speaker{}, offer(refusal.ErrConflict, similar, "%q may be %s: use that name, or ask for a new speaker", name)
	}
	return catalog.Speaker{Name: name}, nil
}

// WithID refuses an ID that no speaker has.
func WithID(tx *catalog.Tx, id int64) (catalog.Speaker, error) {
	speaker, found := tx.Speaker(id)
	if !found {
		return speaker, refusal.NoSuch("speaker", id)
	}
	return speaker, nil
}

// Find finds the one speaker with this name or alias, or with this number as ID. It allows no typo,
// because a command may go on to delete them.
func (r *Roster) Find(tx *catalog.Tx, nameOrID string) (contract.SpeakerRef, error) {
	if err := input.CheckText("name", nameOrID, contract.MaxNameLength); err != nil {
		return contract.SpeakerRef{}, err
	}
	same, similar := LookUp(tx, nameOrID)
	if len(same) == 0 && names.Key(nameOrID) != "" {
		same = similar
	}
	id, _ := strconv.ParseInt(nameOrID, 10, 64)
	if numbered, found := tx.Speaker(id); found && !slices.ContainsFunc(same, func(s catalog.Speaker) bool { return s.ID == id }) {
		same = append(same, numbered)
	}
	if len(same) == 1 {
		return same[0].Ref(), nil
	}
	if len(same) > 1 {
		return contract.SpeakerRef{}, offer(refusal.ErrConflict, same, "%q may be %s: choose one by ID", nameOrID)
	}
	for _, id := range contract.PageOf(r.Names(tx).Match(nameOrID), contract.Page{Limit: 5}) {
		speaker, _ := tx.Speaker(id)
		same = append(same, speaker)
	}
	if len(same) > 0 {
		return contract.SpeakerRef{}, offer(refusal.ErrNotFound, same, "no speaker is called %q; is it %s?", nameOrID)
	}
	return contract.SpeakerRef{}, refusal.NotFound("no speaker is called %q", nameOrID)
}
