package library

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/label"
	"indexd/internal/refusal"
	"indexd/internal/roster"
)

// mergeUndo is stored with a merge, as JSON.
type mergeUndo struct {
	// Merged is the speaker who went. Before and After are the speaker who stayed.
	Merged, Before, After catalog.Speaker
	Moved                 catalog.Belongings
}

// PreviewMerge says what Merge would do, and changes nothing.
func (l *Library) PreviewMerge(ctx context.Context, from, into int64) (preview *contract.MergePreview, err error) {
	err = l.catalog.Rehearse(ctx, func(tx *catalog.Tx) error {
		preview, err = l.merge(tx, from, into)
		return err
	})
	return preview, err
}

// Merge gives all of one speaker's samples and corrections to another, and keeps the name as an alias.
func (l *Library) Merge(ctx context.Context, from, into int64) (*contract.Speaker, error) {
	if _, err := catalog.Change(ctx, l.catalog, func(tx *catalog.Tx) (*contract.MergePreview, error) { return l.merge(tx, from, into) }); err != nil {
		return nil, err
	}
	if err := l.labeller.Settle(ctx, false); err != nil {
		return nil, err
	}
	return l.Speaker(ctx, into)
}

// merge returns what it did.
func (l *Library) merge(tx *catalog.Tx, from, into int64) (_ *contract.MergePreview, err error) {
	var undo mergeUndo
	if from == into {
		return nil, refusal.Invalid("a speaker cannot be merged with themselves")
	}
	if undo.Merged, err = roster.WithID(tx, from); err != nil {
		return nil, err
	}
	if undo.Before, err = roster.WithID(tx, into); err != nil {
		return nil, err
	}
	if undo.After, err = roster.Clean(withDetailsOf(undo.Before, undo.Merged)); err != nil {
		return nil, err
	}
	undo.Moved = tx.Belongings(from)
	stored, err := json.Marshal(undo)
	if err != nil {
		return nil, err
	}
	done := &contract.MergePreview{From: *showSpeaker(tx, undo.Merged)}
	roster.Put(tx, undo.After)
	tx.MoveBelongings(undo.Moved, from, into)
	done.Corrections, done.Rejections = label.Merge(tx, from, into)
	tx.AddMerge(catalog.Merge{ID: from, UID: undo.Merged.UID, Name: undo.Merged.Name, Holder: into, Undo: stored})
	_, err = l.roster.Rebuild(tx, into)
	done.Result = *showSpeaker(tx, undo.After)
	return done, err
}

// withDetailsOf adds to a speaker what is known of them under another entry. Nothing of theirs is replaced.
func withDetailsOf(s, other catalog.Speaker) catalog.Speaker {
	s.Aliases, s.Group = slices.Concat(s.Aliases, []string{other.Name}, other.Aliases), cmp.Or(s.Group, other.Group)
	if !strings.Contains(s.Note, other.Note) {
		s.Note += "\n" + other.Note
	}
	return s
}

// Unmerge brings back a speaker who was merged, with their ID, samples and corrections. What was
// added since the merge stays with the other speaker.
func (l *Library) Unmerge(ctx context.Context, id int64) (*contract.Speaker, error) {
	if _, err := catalog.Change(ctx, l.catalog, func(tx *catalog.Tx) (any, error) { return nil, l.unmerge(tx, id) }); err != nil {
		return nil, err
	}
	if err := l.labeller.Settle(ctx, false); err != nil {
		return nil, err
	}
	return l.Speaker(ctx, id)
}

func (l *Library) unmerge(tx *catalog.Tx, id int64) error {
	merge, found := tx.Merge(id)
	if !found {
		return refusal.NoSuch("merged speaker", id)
	}
	var undo mergeUndo
	if err := json.Unmarshal(merge.Undo, &undo); err != nil {
		return err
	}
	holder, _ := tx.Speaker(merge.Holder)
	if holder.ID != undo.Before.ID {
		return refusal.Conflict("%s was merged into %s (ID %d), who has since been merged too: undo that merge first", merge.Name, undo.Before.Name, undo.Before.ID)
	}
	tx.DeleteMerge(id)
	roster.Put(tx, undo.withoutMergedDetails(holder))
	roster.Put(tx, undo.Merged)
	label.Unmerge(tx, id, holder.ID, undo.Moved.Merges)
	tx.MoveBelongings(undo.Moved, holder.ID, id)
	_, holderErr := l.roster.Rebuild(tx, holder.ID)
	_, err := l.roster.Rebuild(tx, id)
	return cmp.Or(holderErr, err)
}

// withoutMergedDetails takes from a speaker what the merge added, unless a person has edited it since.
func (u mergeUndo) withoutMergedDetails(s catalog.Speaker) catalog.Speaker {
	s.Aliases = slices.DeleteFunc(s.Aliases, func(alias string) bool {
		return slices.Contains(u.After.Aliases, alias) && !slices.Contains(u.Before.Aliases, alias)
	})
	if s.Note == u.After.Note {
		s.Note = u.Before.Note
	}
	if s.Group == u.After.Group {
		s.Group = u.Before.Group
	}
	return s
}
