package archive

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	namespkg "indexd/internal/names"

	"indexd/internal/catalog"
)

// names is who the speakers are, at one revision. It is read-only.
type names struct {
	revision int64
	matcher  namespkg.Matcher
	refs     map[int64]SpeakerRef
	// sorted holds the IDs in the order of the names.
	sorted []int64
}

func refOf(s catalog.Speaker) SpeakerRef { return SpeakerRef{s.ID, s.Name, s.Group} }

func (a *Archive) namesAt(tx *catalog.Tx) *names {
	revision := catalog.NamesRevision.Get(tx)
	if cached := a.names.Load(); cached != nil && cached.revision == revision {
		return cached
	}
	n := &names{revision: revision, refs: map[int64]SpeakerRef{}}
	list, keys := tx.Speakers(), map[int64]string{}
	for _, speaker := range list {
		keys[speaker.ID] = namespkg.SortKey(speaker.Name)
	}
	slices.SortStableFunc(list, func(a, b catalog.Speaker) int { return cmp.Compare(keys[a.ID], keys[b.ID]) })
	for _, speaker := range list {
		n.matcher.Add(speaker.ID, speaker.Name, speaker.Aliases)
		n.refs[speaker.ID], n.sorted = refOf(speaker), append(n.sorted, speaker.ID)
	}
	if tx.Err() == nil {
		a.names.Store(n)
	}
	return n
}

func (n *names) list(ids []int64) []SpeakerRef {
	return mapped(ids, func(id int64) SpeakerRef { return n.refs[id] })
}

// refTo is nil for nobody, and for a speaker who has just been deleted.
func refTo(refs map[int64]SpeakerRef, id int64) *SpeakerRef {
	if ref, found := refs[id]; found {
		return &ref
	}
	return nil
}

// cleanText tidies one line that a person typed.
func cleanText(what, text string, limit int) (string, error) {
	if err := checkText(what, text, limit); err != nil {
		return "", err
	}
	return namespkg.Tidy(text), nil
}

func checkText(what, text string, limit int) error {
	if length := utf8.RuneCountInString(text); length > limit {
		return refuse(ErrInvalid, "the %s has %d characters, and the limit is %d", what, length, limit)
	}
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }) {
		return refuse(ErrInvalid, "the %s %q holds characters that are not text", what, text)
	}
	return nil
}

func cleanName(name string) (string, error) {
	name, err := cleanText("name", name, MaxNameLength)
	number, isUnknown := strings.CutPrefix(strings.ToLower(name), "unknown-")
	_, notNumber := strconv.Atoi(number)
	switch {
	case err != nil:
		return "", err
	case name == "":
		return "", refuse(ErrInvalid, "a speaker needs a name")
	case isUnknown && notNumber == nil:
		return "", refuse(ErrInvalid, "%q is what a voice with no name is called: choose another name", name)
	}
	return name, nil
}

func putSpeaker(tx *catalog.Tx, s catalog.Speaker) int64 {
	s.UID = cmp.Or(s.UID, rand.Text())
	return tx.PutSpeaker(s, append(mapped(s.Aliases, namespkg.Key), namespkg.Key(s.Name)))
}

// lookUp finds the speakers who have a name or else an alias, in any letter case, and those whose
// names only resemble it.
func lookUp(tx *catalog.Tx, name string) (same, similar []catalog.Speaker) {
	similar = tx.SpeakersWithKey(namespkg.Key(name))
	spelled := func(other string) bool { return namespkg.Spelling(other) == namespkg.Spelling(name) }
	for _, fits := range []func(catalog.Speaker) bool{
		func(s catalog.Speaker) bool { return s.Name == namespkg.Tidy(name) },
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
	list := mapped(speakers, func(s catalog.Speaker) string { return fmt.Sprintf("%s (ID %d)", s.Name, s.ID) })
	err := refuse(kind, format, name, strings.Join(list, " or "))
	err.Offered = mapped(speakers, refOf)
	return err
}

// resolve finds who is meant. A speaker who is yet to be made has ID 0.
func resolve(tx *catalog.Tx, who Who) (catalog.Speaker, error) {
	if who.SpeakerID != 0 {
		return speakerWithID(tx, who.SpeakerID)
	}
	name, err := cleanName(who.Name)
	if err != nil || who.New {
		return catalog.Speaker{Name: name}, err
	}
	same, similar := lookUp(tx, name)
	switch {
	case len(same) == 1:
		return same[0], nil
	case len(same) > 1:
		return catalog.Speaker{}, offer(ErrConflict, same, "%q may be %s: choose one by ID", name)
	case len(similar) > 0 && namespkg.Key(name) != "":
		return catalog.Speaker{}, offer(ErrConflict, similar, "%q may be %s: use that name, or ask for a new speaker", name)
	}
	return catalog.Speaker{Name: name}, nil
}

func speakerWithID(tx *catalog.Tx, id int64) (catalog.Speaker, error) {
	speaker, found := tx.Speaker(id)
	if !found {
		return speaker, notFound("speaker", id)
	}
	return speaker, nil
}

// FindSpeaker finds the one speaker with this name or alias, or with this number as ID. It
// forgives no typo, because a command may go on to delete them.
func (a *Archive) FindSpeaker(ctx context.Context, nameOrID string) (SpeakerRef, error) {
	return read(ctx, a, func(tx *catalog.Tx) (SpeakerRef, error) {
		if err := checkText("name", nameOrID, MaxNameLength); err != nil {
			return SpeakerRef{}, err
		}
		same, similar := lookUp(tx, nameOrID)
		if len(same) == 0 && namespkg.Key(nameOrID) != "" {
			same = similar
		}
		id, _ := strconv.ParseInt(nameOrID, 10, 64)
		if numbered, found := tx.Speaker(id); found && !slices.ContainsFunc(same, func(s catalog.Speaker) bool { return s.ID == id }) {
			same = append(same, numbered)
		}
		if len(same) == 1 {
			return refOf(same[0]), nil
		}
		if len(same) > 1 {
			return SpeakerRef{}, offer(ErrConflict, same, "%q may be %s: choose one by ID", nameOrID)
		}
		for _, id := range pageOf(a.namesAt(tx).matcher.Match(nameOrID), Page{Limit: 5}) {
			speaker, _ := tx.Speaker(id)
			same = append(same, speaker)
		}
		if len(same) > 0 {
			return SpeakerRef{}, offer(ErrNotFound, same, "nobody is called %q; is it %s?", nameOrID)
		}
		return SpeakerRef{}, refuse(ErrNotFound, "nobody is called %q", nameOrID)
	})
}

// Complete lists the speakers whose name or alias may be what is being typed, the best first.
func (a *Archive) Complete(ctx context.Context, typed string, limit int) ([]SpeakerRef, error) {
	page := Page{Limit: limit}
	if err := cmp.Or(page.check(), checkText("name", typed, MaxNameLength)); err != nil {
		return nil, err
	}
	return read(ctx, a, func(tx *catalog.Tx) ([]SpeakerRef, error) {
		n := a.namesAt(tx)
		return n.list(pageOf(n.completing(typed), page)), nil
	})
}

// completing gives everyone when nothing is typed.
func (n *names) completing(typed string) []int64 {
	if strings.TrimSpace(typed) == "" {
		return n.sorted
	}
	return n.matcher.Complete(typed)
}
