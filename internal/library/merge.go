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
	// Rejections are those that the merge cut or dropped, as they were.
	Rejections []cutRejection
}

type cutRejection struct {
	catalog.Correction
	Dropped bool
	// Audio is the recording's fingerprint. If its file has been edited since, the spans no longer apply.
	Audio string
}

// PreviewMerge says what Merge would do, and changes nothing.
func (l *Library) PreviewMerge(ctx context.Context, from, into int64) (preview *contract.MergePreview, err error) {
	err = l.catalog.Rehearse(ctx, func(tx *catalog.Tx) error {
		preview = &contract.MergePreview{}
		merged, _ := tx.Speaker(from)
		preview.From = *showSpeaker(tx, merged)
		undo, err := l.merge(tx, from, into)
		preview.Result, preview.Corrections, preview.Rejections = *showSpeaker(tx, undo.After), len(undo.Moved.Corrections), len(undo.Rejections)
		return err
	})
	return preview, err
}

// Merge gives all of one speaker's samples and corrections to another, and keeps the name as an alias.
func (l *Library) Merge(ctx context.Context, from, into int64) (*contract.Speaker, error) {
	if _, err := catalog.Change(ctx, l.catalog, func(tx *catalog.Tx) (mergeUndo, error) { return l.merge(tx, from, into) }); err != nil {
		return nil, err
	}
	if err := l.labeller.Settle(ctx, false); err != nil {
		return nil, err
	}
	return l.Speaker(ctx, into)
}

func (l *Library) merge(tx *catalog.Tx, from, into int64) (undo mergeUndo, err error) {
	if from == into {
		return undo, refusal.Invalid("a speaker cannot be merged with themselves")
	}
	if undo.Merged, err = roster.WithID(tx, from); err != nil {
		return undo, err
	}
	if undo.Before, err = roster.WithID(tx, into); err != nil {
		return undo, err
	}
	if undo.After, err = roster.Clean(withDetailsOf(undo.Before, undo.Merged)); err != nil {
		return undo, err
	}
	roster.Put(tx, undo.After)
	undo.Moved = tx.Belongings(from)
	for _, c := range label.SettleRejections(tx, from, into) {
		_, kept := tx.Correction(c.ID)
		recording, _ := tx.Recording(c.Recording)
		undo.Rejections = append(undo.Rejections, cutRejection{c, !kept, recording.Audio})
	}
	stored, err := json.Marshal(undo)
	if err != nil {
		return undo, err
	}
	tx.MoveBelongings(undo.Moved, from, into)
	tx.AddMerge(catalog.Merge{ID: from, UID: undo.Merged.UID, Name: undo.Merged.Name, Holder: into, Undo: stored})
	_, err = l.roster.Rebuild(tx, into)
	return undo, err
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
	for _, c := range undo.Rejections {
		// One that is missing for another reason has been undone or purged since.
		_, exists := tx.Correction(c.ID)
		if recording, found := tx.Recording(c.Recording); found && recording.Audio == c.Audio && (exists || c.Dropped) {
			tx.PutCorrection(c.Correction)
		}
	}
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
