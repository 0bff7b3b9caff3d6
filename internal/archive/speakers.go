package archive

import (
	"cmp"
	"context"
	"slices"
	"strings"

	namespkg "indexd/internal/names"

	"indexd/internal/catalog"
	"indexd/internal/span"
)

// Speakers lists everyone, or those whom Complete would offer for name.
func (a *Archive) Speakers(ctx context.Context, name string, page Page) (*SpeakerList, error) {
	if err := cmp.Or(page.check(), checkText("name", name, MaxNameLength)); err != nil {
		return nil, err
	}
	return read(ctx, a, func(tx *catalog.Tx) (*SpeakerList, error) {
		ids := a.namesAt(tx).completing(name)
		return &SpeakerList{Total: len(ids), Speakers: mapped(pageOf(ids, page), func(id int64) Speaker {
			row, _ := tx.Speaker(id)
			speaker := showSpeaker(tx, row)
			speaker.Samples = nil
			return *speaker
		})}, nil
	})
}

// Speaker shows a speaker with their samples.
func (a *Archive) Speaker(ctx context.Context, id int64) (*Speaker, error) {
	return read(ctx, a, func(tx *catalog.Tx) (*Speaker, error) {
		row, err := speakerWithID(tx, id)
		return showSpeaker(tx, row), err
	})
}

func showSpeaker(tx *catalog.Tx, row catalog.Speaker) *Speaker {
	speaker := &Speaker{
		SpeakerRef: refOf(row), Aliases: append([]string{}, row.Aliases...), Note: row.Note,
		Recordings: row.Recordings, Seconds: span.Seconds(row.Talk),
	}
	var talk int64
	for _, sample := range tx.Samples(row.ID) {
		if speaker.Samples = append(speaker.Samples, showSample(sample)); !sample.Withdrawn {
			speaker.SampleCount++
			talk += sample.Talk
		}
	}
	speaker.SampleSeconds = span.Seconds(talk)
	return speaker
}

// EditSpeaker renames a speaker, or changes their aliases, note or group.
func (a *Archive) EditSpeaker(ctx context.Context, id int64, edit SpeakerEdit) (*Speaker, error) {
	return change(ctx, a, func(tx *catalog.Tx) (*Speaker, error) {
		row, err := speakerWithID(tx, id)
		if err != nil {
			return nil, err
		}
		setIfGiven(&row.Name, edit.Name)
		setIfGiven(&row.Aliases, edit.Aliases)
		setIfGiven(&row.Note, edit.Note)
		setIfGiven(&row.Group, edit.Group)
		if row, err = cleanSpeaker(row); err != nil {
			return nil, err
		}
		// One group has one spelling, or the totals would show it twice.
		for _, group := range tx.GroupsBesides(id) {
			if namespkg.Spelling(group) == namespkg.Spelling(row.Group) {
				row.Group = group
			}
		}
		putSpeaker(tx, row)
		return showSpeaker(tx, row), nil
	})
}

func setIfGiven[T any](field, given *T) {
	if given != nil {
		*field = *given
	}
}

func cleanSpeaker(s catalog.Speaker) (_ catalog.Speaker, err error) {
	if s.Name, err = cleanName(s.Name); err != nil {
		return s, err
	}
	if s.Group, err = cleanText("group", s.Group, MaxNameLength); err != nil {
		return s, err
	}
	typed := s.Aliases
	s.Aliases, s.Note = nil, strings.TrimSpace(s.Note)
	for _, alias := range typed {
		if alias, err = cleanText("alias", alias, MaxNameLength); err != nil {
			return s, err
		}
		if alias != "" && alias != s.Name && !slices.Contains(s.Aliases, alias) {
			s.Aliases = append(s.Aliases, alias)
		}
		if len(s.Aliases) > MaxAliases {
			return s, refuse(ErrInvalid, "a speaker can have %d aliases at most", MaxAliases)
		}
	}
	return s, checkText("note", s.Note, MaxTextLength)
}

// MergeSpeakers gives all of one speaker's samples and decisions to another, and keeps the name as an alias.
func (a *Archive) MergeSpeakers(ctx context.Context, from, into int64) (*Speaker, error) {
	if from == into {
		return nil, refuse(ErrInvalid, "a speaker cannot be merged with themselves")
	}
	if _, err := change(ctx, a, func(tx *catalog.Tx) (any, error) { return nil, a.merge(tx, from, into) }); err != nil {
		return nil, err
	}
	if err := a.settle(ctx, false); err != nil {
		return nil, err
	}
	return a.Speaker(ctx, into)
}

func (a *Archive) merge(tx *catalog.Tx, from, into int64) error {
	old, oldErr := speakerWithID(tx, from)
	kept, err := speakerWithID(tx, into)
	if err = cmp.Or(oldErr, err); err != nil {
		return err
	}
	kept.Aliases, kept.Group = slices.Concat(kept.Aliases, []string{old.Name}, old.Aliases), cmp.Or(kept.Group, old.Group)
	if !strings.Contains(kept.Note, old.Note) {
		kept.Note += "\n" + old.Note
	}
	if kept, err = cleanSpeaker(kept); err != nil {
		return err
	}
	putSpeaker(tx, kept)
	tx.MarkLabelsOf(from)
	tx.MoveSpeaker(from, into)
	eraseSpeaker(tx, from)
	for _, sample := range tx.Samples(into) {
		if err := a.reviewSamples(tx, sample.Recording); err != nil {
			return err
		}
	}
	// The other's scores stand in until the voices are scored again, even if the voiceprint is the same.
	tx.MarkUnscored(into)
	_, err = a.rebuildSpeaker(tx, into)
	return err
}

// DeleteSpeaker erases a speaker, with their samples and models, from the disk.
func (a *Archive) DeleteSpeaker(ctx context.Context, id int64) error {
	if _, err := change(ctx, a, func(tx *catalog.Tx) (any, error) {
		if _, err := speakerWithID(tx, id); err != nil {
			return nil, err
		}
		eraseSpeaker(tx, id)
		return nil, nil
	}); err != nil {
		return err
	}
	return a.settle(ctx, false)
}

func eraseSpeaker(tx *catalog.Tx, id int64) {
	tx.MarkLabelsOf(id)
	tx.DeleteSpeaker(id)
	countEnrolled(tx)
	markErased(tx)
}
