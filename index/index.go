// Package index keeps in Bleve an entry for each speaker in each airing, and what they say in each recording. All of
// it is derived from the catalog, so a damaged index is deleted and rebuilt.
package index

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/index/scorch"
)

// ErrDamaged means that the index must be rebuilt.
var ErrDamaged = errors.New("the search index is damaged")

var stampKey = []byte("stamp")

func init() {
	// On a full disk Bleve retries a write at once and for ever, so make it pause between tries.
	scorch.RegistryAsyncErrorCallbacks["pause"] = func(error, string) { time.Sleep(time.Second) }
}

func config() map[string]any {
	return map[string]any{"bolt_timeout": "1s", "asyncErrorCallbackName": "pause"}
}

// Index is safe for concurrent searches beside one Replace.
type Index struct {
	bleve bleve.Index
	dir   string
	cache cache
}

// Create makes an empty index, in place of any that is there.
func Create(dir string) (*Index, error) {
	if err := os.RemoveAll(dir); err != nil {
		return nil, err
	}
	fields, err := newMapping()
	if err != nil {
		return nil, err
	}
	index, err := bleve.NewUsing(dir, fields, scorch.Name, scorch.Name, config())
	if err != nil {
		return nil, fmt.Errorf("creating the search index: %w", err)
	}
	return &Index{bleve: index, dir: dir}, nil
}

// Open opens an index if it is undamaged and matches the catalog: stamp must be one of the two
// that the last Replace was given.
func Open(dir, stamp string) (x *Index, err error) {
	defer func() {
		if err != nil && x != nil {
			x, err = nil, errors.Join(err, x.Close())
		}
	}()
	defer guard(&err)()
	index, err := bleve.OpenUsing(dir, config())
	if err != nil {
		return nil, err
	}
	x = &Index{bleve: index, dir: dir}
	stored, err := index.GetInternal(stampKey)
	if err != nil {
		return x, err
	}
	if parts := strings.Split(string(stored), " "); len(parts) != 3 || parts[0] != mappingVersion || parts[1] != stamp && parts[2] != stamp {
		return x, errors.New("it has another mapping version, or does not match the catalog")
	}
	return x, x.Verify()
}

// Close releases the index.
func (x *Index) Close() error { return x.bleve.Close() }

// guard turns a panic over damaged bytes, or a fault in a mapped file, into ErrDamaged.
// Use it as defer guard(&err)().
func guard(err *error) func() {
	before := debug.SetPanicOnFault(true)
	return func() {
		debug.SetPanicOnFault(before)
		if cause := recover(); cause != nil {
			*err = fmt.Errorf("%w: %v", ErrDamaged, cause)
		}
	}
}

// Verify checks the checksum at the end of each segment file, which Bleve writes but never reads.
func (x *Index) Verify() error {
	store := filepath.Join(x.dir, "store")
	files, err := os.ReadDir(store)
	if err != nil {
		return err
	}
	for _, file := range files {
		if filepath.Ext(file.Name()) != ".zap" {
			continue
		}
		// A merge may have deleted the file by now.
		if err := verifySegment(filepath.Join(store, file.Name())); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	return nil
}

// segmentVersion is the version of the file format that Bleve writes.
const segmentVersion = 17

// verifySegment skips a file that does not end with the version and a checksum. A merge is still
// writing such a file, or else Bleve itself refuses to open it.
func verifySegment(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	var footer struct{ Version, Checksum uint32 }
	size, footerSize := info.Size(), int64(binary.Size(footer))
	if size < footerSize {
		return nil
	}
	if err := binary.Read(io.NewSectionReader(file, size-footerSize, footerSize), binary.BigEndian, &footer); err != nil || footer.Version != segmentVersion {
		return err
	}
	sum := crc32.NewIEEE()
	if _, err := io.CopyN(sum, file, size-crc32.Size); err != nil {
		return err
	}
	if sum.Sum32() != footer.Checksum {
		return fmt.Errorf("%w: %s has the wrong checksum", ErrDamaged, path)
	}
	return nil
}

// Contents are all the documents of some airings, and all the speech of some recordings, by their IDs.
type Contents struct {
	Airings map[int64][]Document
	Speech  map[int64][]Speech
}

// Replace makes these the only contents of their airings and recordings, atomically. A stamp names a state of
// the index: the catalog holds the old one, and stores the new one afterwards. Open accepts both,
// so a crash in between needs no rebuild.
func (x *Index) Replace(ctx context.Context, contents Contents, oldStamp, newStamp string) error {
	batch := x.bleve.NewBatch()
	var added, removed []Entry
	if err := x.replaceSpeech(ctx, batch, contents.Speech); err != nil {
		return err
	}
	for airing, documents := range contents.Airings {
		missing, obsolete, err := x.compare(ctx, airing, documents)
		if err != nil {
			return err
		}
		for id, entry := range obsolete {
			batch.Delete(id)
			removed = append(removed, entry)
		}
		fields := map[*Place]map[string]any{}
		for id, doc := range missing {
			if fields[doc.Place] == nil {
				fields[doc.Place] = placeFields(doc.Place)
			}
			setEntryFields(fields[doc.Place], doc.Entry)
			if err := batch.Index(id, fields[doc.Place]); err != nil {
				return err
			}
			added = append(added, doc.Entry)
		}
	}
	batch.SetInternal(stampKey, []byte(mappingVersion+" "+oldStamp+" "+newStamp))

	x.cache.writing.Lock()
	defer x.cache.writing.Unlock()
	if err := x.bleve.Batch(batch); err != nil {
		// Searches may or may not see a batch that failed, so all lists that it touches are dropped.
		x.cache.update(nil, append(removed, added...))
		return fmt.Errorf("writing the search index: %w", err)
	}
	x.cache.update(added, removed)
	return nil
}

// Differing counts the airings and recordings whose contents are not these.
func (x *Index) Differing(ctx context.Context, contents Contents) (differing int, err error) {
	for recording, speech := range contents.Speech {
		missing, obsolete, err := x.compareSpeech(ctx, recording, speech)
		if err != nil {
			return 0, err
		}
		differing += min(1, len(missing)+len(obsolete))
	}
	for airing, documents := range contents.Airings {
		missing, obsolete, err := x.compare(ctx, airing, documents)
		if err != nil {
			return 0, err
		}
		differing += min(1, len(missing)+len(obsolete))
	}
	return differing, nil
}

// compare gives, by ID, the documents of an airing that the index lacks, and the entries that it should no longer have.
func (x *Index) compare(ctx context.Context, airing int64, documents []Document) (missing map[string]Document, obsolete map[string]Entry, err error) {
	missing, obsolete = make(map[string]Document, len(documents)), map[string]Entry{}
	for _, doc := range documents {
		missing[doc.id()] = doc
	}
	err = x.eachID(ctx, termQuery(fieldAiring, idTerm(airing)), func(id string) error {
		if _, wanted := missing[id]; wanted {
			delete(missing, id)
			return nil
		}
		var entry Entry
		err := entry.parseID(id)
		obsolete[id] = entry
		return err
	})
	return missing, obsolete, err
}
