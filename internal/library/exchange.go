package library

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/input"
	"indexd/internal/refusal"
	"indexd/internal/roster"
	"indexd/internal/zipfile"
	"indexd/pipeline/audio"
	"indexd/speakers"
)

const (
	libraryVersion = 1
	taskImporting  = "importing speakers"
)

// A library file holds audio and no voiceprints, so it serves any model.
type libraryFile struct {
	Version  int             `json:"indexd_library"`
	Speakers []sharedSpeaker `json:"speakers"`
}

type sharedSpeaker struct {
	UID     string         `json:"uid"`
	Name    string         `json:"name"`
	Aliases []string       `json:"aliases"`
	Note    string         `json:"note"`
	Group   string         `json:"group"`
	Samples []sharedSample `json:"samples"`
}

type sharedSample struct {
	File   string `json:"file"`
	Source string `json:"source"`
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

// Export writes the enrolled speakers and their samples as a zip file.
func (l *Library) Export(ctx context.Context, w io.Writer) error {
	out := zip.NewWriter(w)
	manifest := libraryFile{Version: libraryVersion}
	var everyone []catalog.Speaker
	if err := l.catalog.View(ctx, func(tx *catalog.Tx) { everyone = tx.Speakers() }); err != nil {
		return err
	}
	for _, s := range everyone {
		shared := sharedSpeaker{s.UID, s.Name, s.Aliases, s.Note, s.Group, nil}
		var samples []catalog.Sample
		if err := l.catalog.View(ctx, func(tx *catalog.Tx) { samples = tx.UsableSamples(s.ID) }); err != nil {
			return err
		}
		for _, sample := range samples {
			name := fmt.Sprintf("samples/%d.wav", sample.ID)
			wav, err := l.SampleAudio(ctx, sample.ID)
			if err == nil {
				shared.Samples, err = append(shared.Samples, sharedSample{name, sample.Source}), addToZip(out, name, wav)
			}
			// A sample may have been removed meanwhile.
			if err != nil && !errors.Is(err, refusal.ErrNotFound) {
				return err
			}
		}
		if len(shared.Samples) > 0 {
			manifest.Speakers = append(manifest.Speakers, shared)
		}
	}
	text, err := json.Marshal(manifest)
	if err == nil {
		err = addToZip(out, contract.LibraryMember, text)
	}
	if err != nil {
		return err
	}
	return out.Close()
}

func addToZip(out *zip.Writer, name string, data []byte) error {
	file, err := zipfile.Add(out, name)
	if err == nil {
		_, err = file.Write(data)
	}
	return err
}

// Import adds what Export wrote. A speaker joins one who is here already if they came
// from the same archive, or have the same name and sound alike.
func (n *Enroller) Import(ctx context.Context, file io.ReaderAt, size int64) (*contract.Imported, error) {
	in, manifest, err := openLibrary(file, size)
	if err != nil {
		return nil, refusal.Invalid("this is not a speaker library that indexd can read: %v", err)
	}
	n.sampler.catchUp(ctx)
	defer n.progress.Finish(taskImporting)
	imported := &contract.Imported{Warnings: []string{}}
	for i, shared := range manifest.Speakers {
		n.progress.Show(taskImporting, i, len(manifest.Speakers))
		e := newEnrolling(contract.Enrolment{})
		for _, sample := range shared.Samples {
			if err := e.keepRefusal(n.importSample(ctx, in, e, shared, sample)); err != nil {
				return nil, err
			}
		}
		if e.Created {
			imported.Speakers++
		}
		imported.Samples += len(e.Samples)
		imported.Warnings = append(append(imported.Warnings, e.Warnings...), e.Refused...)
	}
	return imported, nil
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

func (n *Enroller) importSample(ctx context.Context, in *zip.Reader, e *enrolling, shared sharedSpeaker, sample sharedSample) error {
	speaker, err := roster.Clean(catalog.Speaker{UID: shared.UID, Name: shared.Name, Aliases: shared.Aliases, Note: shared.Note, Group: shared.Group})
	if err == nil {
		err = input.CheckText("uid", speaker.UID, contract.MaxNameLength)
	}
	if err != nil {
		return err
	}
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
		_, namesakes := roster.LookUp(tx, speaker.Name)
		for _, old := range tx.SamplesWithDigest(digestOf(p.wav)) {
			owner, _ := tx.Speaker(old.Speaker)
			if owner.UID == speaker.UID || slices.ContainsFunc(namesakes, func(s catalog.Speaker) bool { return s.ID == owner.ID }) {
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
	return n.addSample(ctx, e, p)
}

// adopt finds or makes the speaker to whom an imported sample belongs.
func adopt(tx *catalog.Tx, e *enrolling, speaker catalog.Speaker, p prepared) error {
	if same, found := tx.SpeakerWithUID(speaker.UID); found {
		e.SpeakerID = same.ID
		return nil
	}
	_, namesakes := roster.LookUp(tx, speaker.Name)
	for _, namesake := range namesakes {
		score := speakers.CandidateScore
		if own := tx.SpeakerPrints(namesake.ID)[p.model.ID()]; own != nil {
			var err error
			if score, err = p.model.Compare(own, p.prints[p.model.ID()]); err != nil {
				return err
			}
		}
		if score >= speakers.CandidateScore {
			e.SpeakerID = namesake.ID
			return nil
		}
	}
	if len(namesakes) > 0 {
		e.Warnings = append(e.Warnings, fmt.Sprintf("%s does not sound like the %s who was here (ID %d), so there are now two; if they are one person, merge them",
			speaker.Name, namesakes[0].Name, namesakes[0].ID))
	}
	e.SpeakerID, e.Created = roster.Put(tx, speaker), true
	return nil
}
