// Package library is the speakers and their samples: enrolling, editing, merging and deleting them,
// and exchanging them with other archives.
package library

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/input"
	"indexd/internal/label"
	"indexd/internal/lists"
	"indexd/internal/refusal"
	"indexd/internal/roster"
	"indexd/internal/span"
)

// Library shows and changes the speakers who exist. An Enroller adds samples to them.
type Library struct {
	catalog  *catalog.Catalog
	roster   *roster.Roster
	labeller *label.Labeller
}

// New makes a Library.
func New(c *catalog.Catalog, r *roster.Roster, labeller *label.Labeller) *Library {
	return &Library{catalog: c, roster: r, labeller: labeller}
}

// Find finds the one speaker with this name or alias, or with this number as ID.
func (l *Library) Find(ctx context.Context, nameOrID string) (contract.SpeakerRef, error) {
	return catalog.Query(ctx, l.catalog, func(tx *catalog.Tx) (contract.SpeakerRef, error) { return l.roster.Find(tx, nameOrID) })
}

// Speakers lists everyone, or those who may be meant by a name that is being typed, the best first.
func (l *Library) Speakers(ctx context.Context, name string, page contract.Page) (*contract.SpeakerList, error) {
	if err := cmp.Or(input.CheckPage(&page), input.CheckText("name", name, contract.MaxNameLength)); err != nil {
		return nil, err
	}
	return catalog.Query(ctx, l.catalog, func(tx *catalog.Tx) (*contract.SpeakerList, error) {
		everyone := l.roster.Names(tx)
		ids := everyone.Sorted
		if strings.TrimSpace(name) != "" {
			ids = everyone.Complete(name)
		}
		return &contract.SpeakerList{Total: len(ids), Speakers: lists.Map(contract.PageOf(ids, page), func(id int64) contract.Speaker {
			row, _ := tx.Speaker(id)
			speaker := showSpeaker(tx, row)
			speaker.Samples = nil
			return *speaker
		})}, nil
	})
}

// Speaker shows a speaker with their samples. The ID of one who was merged gives the one who stayed.
func (l *Library) Speaker(ctx context.Context, id int64) (*contract.Speaker, error) {
	return catalog.Query(ctx, l.catalog, func(tx *catalog.Tx) (*contract.Speaker, error) {
		row, err := roster.WithID(tx, tx.CurrentSpeaker(id))
		return showSpeaker(tx, row), err
	})
}

func showSpeaker(tx *catalog.Tx, row catalog.Speaker) *contract.Speaker {
	speaker := &contract.Speaker{
		SpeakerRef: row.Ref(), Aliases: append([]string{}, row.Aliases...), Note: row.Note,
		Recordings: row.Recordings, Seconds: span.Seconds(row.Talk), Version: versionOf(row),
	}
	for _, merge := range tx.MergesInto(row.ID) {
		speaker.Merged = append(speaker.Merged, contract.SpeakerRef{ID: merge.ID, Name: merge.Name})
	}
	var talk int64
	for _, sample := range tx.Samples(row.ID) {
		if speaker.Samples = append(speaker.Samples, showSample(sample)); !sample.Withdrawn {
			speaker.SampleCount++
			talk += usedTalk(sample)
		}
	}
	speaker.SampleSeconds = span.Seconds(talk)
	return speaker
}

// versionOf changes with all that Edit can change.
func versionOf(s catalog.Speaker) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", s.Name, s.Aliases, s.Note, s.Group)))
}

// Edit renames a speaker, or changes their aliases, note or group.
func (l *Library) Edit(ctx context.Context, id int64, edit contract.SpeakerEdit) (*contract.Speaker, error) {
	return catalog.Change(ctx, l.catalog, func(tx *catalog.Tx) (*contract.Speaker, error) {
		row, err := roster.WithID(tx, id)
		if err != nil {
			return nil, err
		}
		if edit.Version != "" && edit.Version != versionOf(row) {
			return nil, refusal.Conflict("%s was changed after you opened them, so your edit is not saved: load them again, and repeat it", row.Name)
		}
		setIfGiven(&row.Name, edit.Name)
		setIfGiven(&row.Aliases, edit.Aliases)
		setIfGiven(&row.Note, edit.Note)
		setIfGiven(&row.Group, edit.Group)
		if row, err = roster.Clean(row); err != nil {
			return nil, err
		}
		row, _ = tx.Speaker(roster.Put(tx, row))
		return showSpeaker(tx, row), nil
	})
}

func setIfGiven[T any](field, given *T) {
	if given != nil {
		*field = *given
	}
}

// Delete deletes a speaker, and erases their samples and voiceprints from the disk.
func (l *Library) Delete(ctx context.Context, id int64) error {
	if _, err := catalog.Change(ctx, l.catalog, func(tx *catalog.Tx) (any, error) {
		if _, err := roster.WithID(tx, id); err != nil {
			return nil, err
		}
		label.DropCancelled(tx, id)
		tx.DeleteSpeaker(id)
		return nil, nil
	}); err != nil {
		return err
	}
	return l.labeller.Settle(ctx, false)
}

// usedTalk is a sample's talk time, less the parts that are left out.
func usedTalk(s catalog.Sample) int64 {
	if s.Withdrawn {
		return s.Talk
	}
	return max(0, s.Talk-s.LeftOut.Length())
}

func showSample(s catalog.Sample) contract.Sample {
	return contract.Sample{
		ID: s.ID, SpeakerID: s.Speaker, Source: s.Source, RecordingID: s.Recording, Seconds: span.Seconds(usedTalk(s)),
		Added: time.UnixMilli(s.Added), HasAudio: s.Digest != "", Withdrawn: s.Withdrawn,
	}
}

// SampleAudio is a sample as a WAV file, without the parts that are left out.
func (l *Library) SampleAudio(ctx context.Context, id int64) ([]byte, error) {
	return catalog.Query(ctx, l.catalog, func(tx *catalog.Tx) ([]byte, error) {
		sample, found := tx.Sample(id)
		switch {
		case !found:
			return nil, refusal.NoSuch("sample", id)
		case sample.Digest == "":
			return nil, refusal.Offline("the audio of sample %d will be fetched when %s is back", id, sample.Source)
		}
		return usedAudio(tx, sample), nil
	})
}

// RemoveSample erases a sample, and rebuilds the speaker from the rest.
func (l *Library) RemoveSample(ctx context.Context, id int64) error {
	_, err := catalog.Change(ctx, l.catalog, func(tx *catalog.Tx) (any, error) {
		sample, found := tx.Sample(id)
		if !found {
			return nil, refusal.NoSuch("sample", id)
		}
		return nil, l.roster.RemoveSample(tx, sample)
	})
	return err
}
