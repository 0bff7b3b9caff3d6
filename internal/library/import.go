package library

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/input"
	"indexd/internal/names"
	"indexd/internal/refusal"
	"indexd/internal/roster"
	"indexd/pipeline/audio"
	"indexd/speakers"
)

const taskImporting = "importing speakers"

// Import adds what Export wrote. A speaker joins one who is here already if they came
// from the same archive, or have the same name and are not known to sound different. The one who
// is here gains the aliases, the note and the group that they lack.
func (n *Enroller) Import(ctx context.Context, file io.ReaderAt, size int64) (*contract.Imported, error) {
	in, manifest, err := openLibrary(file, size)
	if err != nil {
		return nil, refusal.Invalid("this is not a speaker library that indexd can read: %v", err)
	}
	n.sampler.catchUp(ctx)
	defer n.progress.Finish(taskImporting)
	imported := &contract.Imported{Warnings: []string{}}
	sameFile := map[string]bool{}
	for _, shared := range manifest.Speakers {
		sameFile[shared.UID] = true
	}
	for i, shared := range manifest.Speakers {
		n.progress.Show(taskImporting, i, len(manifest.Speakers))
		e := &importing{newEnrolling(contract.Enrolment{}), sameFile}
		if err := e.keepRefusal(n.importSpeaker(ctx, in, e, shared)); err != nil {
			return nil, err
		}
		if e.Created {
			imported.Speakers++
		}
		imported.Samples += len(e.Samples)
		imported.Warnings = append(append(imported.Warnings, e.Warnings...), e.Refused...)
	}
	return imported, nil
}

// importing is the import of one speaker. sameFile has the UIDs of all who are in the file.
type importing struct {
	*enrolling
	sameFile map[string]bool
}

func openLibrary(file io.ReaderAt, size int64) (in *zip.Reader, manifest libraryFile, err error) {
	if in, err = zip.NewReader(file, size); err != nil {
		return nil, manifest, err
	}
	text, err := readFromZip(in, contract.LibraryMember, contract.MaxAnnotationBytes)
	if err == nil {
		err = json.Unmarshal(text, &manifest)
	}
	if err == nil && manifest.Version != libraryVersion {
		err = fmt.Errorf("its version is %d, and this program knows %d", manifest.Version, libraryVersion)
	}
	return in, manifest, err
}

func (n *Enroller) importSpeaker(ctx context.Context, in *zip.Reader, e *importing, shared sharedSpeaker) error {
	speaker, err := roster.Clean(catalog.Speaker{UID: shared.UID, Name: shared.Name, Aliases: shared.Aliases, Note: shared.Note, Group: shared.Group})
	if err = cmp.Or(err, input.CheckText("uid", speaker.UID, contract.MaxNameLength)); err != nil {
		return err
	}
	for _, sample := range shared.Samples {
		if err := e.keepRefusal(n.importSample(ctx, in, e, speaker, sample)); err != nil {
			return err
		}
	}
	_, err = catalog.Change(ctx, n.catalog, func(tx *catalog.Tx) (any, error) {
		if e.SpeakerID == 0 {
			if err := adopt(tx, e, speaker, prepared{}); err != nil {
				return nil, err
			}
		}
		here, err := roster.WithID(tx, e.SpeakerID)
		if err == nil {
			here, err = roster.Clean(withDetailsOf(here, speaker))
		}
		if err != nil {
			return nil, err
		}
		if speaker.Group != "" && names.Spelling(here.Group) != names.Spelling(speaker.Group) {
			e.Warnings = append(e.Warnings, fmt.Sprintf("%s stays in the group %q, though the file says %q", here.Name, here.Group, speaker.Group))
		}
		return roster.Put(tx, here), nil
	})
	return err
}

func (n *Enroller) importSample(ctx context.Context, in *zip.Reader, e *importing, speaker catalog.Speaker, sample sharedSample) (err error) {
	p := prepared{loaded: loaded{name: sourceName(sample.Source)}}
	if p.wav, err = readFromZip(in, sample.File, audio.WAVHeaderSize+contract.MaxClipSeconds*audio.Rate*audio.WAVSampleSize); err != nil {
		return refusal.Invalid("a sample of %s is damaged: %v", speaker.Name, err)
	}
	if !isOwnWAV(p.wav) {
		return refusal.Invalid("a sample of %s is not a 16 kHz, 16-bit mono WAV file as indexd writes them", speaker.Name)
	}
	// A sample that is here under the same name is not analysed again.
	var here bool
	if err := n.catalog.View(ctx, func(tx *catalog.Tx) {
		_, owners := roster.LookUp(tx, speaker.Name)
		if same, found := tx.SpeakerWithUID(speaker.UID); found {
			owners = append(owners, same)
		}
		digest := digestOf(p.wav)
		for _, owner := range owners {
			if slices.ContainsFunc(tx.Samples(owner.ID), func(old catalog.Sample) bool {
				return old.Digest == digest || len(old.LeftOut) > 0 && digestOf(usedAudio(tx, old)) == digest
			}) {
				here, e.SpeakerID = true, owner.ID
			}
		}
	}); err != nil || here {
		return err
	}
	if p, err = n.sampler.prepare(ctx, p.loaded); err != nil {
		return err
	}
	if e.SpeakerID == 0 {
		if err := n.catalog.Write(ctx, func(tx *catalog.Tx) error { return adopt(tx, e, speaker, p) }); err != nil {
			return err
		}
	}
	return n.addSample(ctx, e.enrolling, p)
}

// adopt finds or makes the speaker whom an imported one stands for. p is their first sample, or empty.
func adopt(tx *catalog.Tx, e *importing, speaker catalog.Speaker, p prepared) error {
	if same, found := tx.SpeakerWithUID(speaker.UID); found {
		e.SpeakerID = same.ID
		return nil
	}
	_, namesakes := roster.LookUp(tx, speaker.Name)
	// Two speakers of the same file are two people, whatever their names.
	namesakes = slices.DeleteFunc(namesakes, func(s catalog.Speaker) bool { return e.sameFile[s.UID] })
	for _, namesake := range namesakes {
		if differs, err := p.soundsUnlike(tx.SpeakerPrints(namesake.ID)); err != nil || !differs {
			e.SpeakerID = namesake.ID
			return err
		}
	}
	if len(namesakes) > 0 {
		e.Warnings = append(e.Warnings, fmt.Sprintf("%s does not sound like the %s who was here (ID %d), so there are now two; if they are one person, merge them",
			speaker.Name, namesakes[0].Name, namesakes[0].ID))
	}
	e.SpeakerID, e.Created = roster.Put(tx, speaker), true
	return nil
}

// soundsUnlike is false if either side has no voiceprint.
func (p prepared) soundsUnlike(prints map[string]speakers.Voiceprint) (bool, error) {
	if p.model == nil || prints[p.model.ID()] == nil {
		return false, nil
	}
	score, err := p.model.Compare(prints[p.model.ID()], p.prints[p.model.ID()])
	return score < speakers.CandidateScore, err
}

func readFromZip(in *zip.Reader, name string, limit int64) ([]byte, error) {
	file, err := in.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	// The zip reader fails if a file holds more than its stated size.
	if info, err := file.Stat(); err != nil || info.Size() > limit || info.Size() < 0 {
		return nil, fmt.Errorf("%s is larger than the limit of %d MB", name, limit>>20)
	}
	return io.ReadAll(file)
}
