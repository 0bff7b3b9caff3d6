package library

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/refusal"
	"indexd/internal/zipfile"
)

const libraryVersion = 1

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

// Export writes every speaker, with their samples, as a zip file.
func (l *Library) Export(ctx context.Context, w io.Writer) error {
	manifest := libraryFile{Version: libraryVersion}
	var everyone []catalog.Speaker
	var created int64
	if err := l.catalog.View(ctx, func(tx *catalog.Tx) { everyone, created = tx.Speakers(), catalog.Created.Get(tx) }); err != nil {
		return err
	}
	out := zipfile.NewWriter(w, created)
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
		manifest.Speakers = append(manifest.Speakers, shared)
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
