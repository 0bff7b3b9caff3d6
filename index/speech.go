package index

import (
	"context"
	"encoding/binary"

	"github.com/blevesearch/bleve/v2"
	"github.com/cespare/xxhash/v2"
)

// Sayer is one speaker in one recording. The speaker may be Unnamed.
type Sayer struct{ Recording, Speaker int64 }

// Speech is all that a Sayer says, as transcript.Folder.Indexed writes it. It is a document apart from the entries, so
// that a repeat, a new date or a new confidence does not index the words again.
type Speech struct {
	Sayer
	Text []byte
}

// id is shorter than that of any entry, and equal only for equal speech.
func (s Speech) id() string {
	id := binary.AppendVarint(binary.AppendVarint(nil, s.Recording), s.Speaker)
	return string(binary.BigEndian.AppendUint64(id, xxhash.Sum64(s.Text)))
}

func (x *Index) replaceSpeech(ctx context.Context, batch *bleve.Batch, recordings map[int64][]Speech) error {
	for recording, speech := range recordings {
		missing, obsolete, err := x.compareSpeech(ctx, recording, speech)
		if err != nil {
			return err
		}
		for _, id := range obsolete {
			batch.Delete(id)
		}
		for id, s := range missing {
			fields := map[string]any{fieldRecording: idTerm(s.Recording), fieldSayer: idTerm(s.Speaker), fieldSaid: string(s.Text)}
			if err := batch.Index(id, fields); err != nil {
				return err
			}
		}
	}
	return nil
}

// compareSpeech gives, by ID, the speech of a recording that the index lacks, and what it should no longer have.
func (x *Index) compareSpeech(ctx context.Context, recording int64, speech []Speech) (missing map[string]Speech, obsolete []string, err error) {
	missing = map[string]Speech{}
	for _, s := range speech {
		missing[s.id()] = s
	}
	err = x.eachID(ctx, termQuery(fieldRecording, idTerm(recording)), func(id string) error {
		if _, wanted := missing[id]; !wanted {
			obsolete = append(obsolete, id)
		}
		delete(missing, id)
		return nil
	})
	return missing, obsolete, err
}
