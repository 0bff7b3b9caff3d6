// Package index keeps speaker/time entries in Bleve. All of it is derived from
// the catalog, so a damaged index is thrown away.
package index

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/index/scorch"
)

// ErrDamaged is an index that must be rebuilt.
var ErrDamaged = errors.New("the search index is damaged")

var stampKey = []byte("stamp")

func init() {
	// On a full disk Bleve tries again at once, for ever.
	scorch.RegistryAsyncErrorCallbacks["pause"] = func(error, string) { time.Sleep(time.Second) }
}

func config() map[string]any {
	return map[string]any{"bolt_timeout": "1s", "asyncErrorCallbackName": "pause"}
}

// Index is safe for concurrent searches beside one Replace.
type Index struct {
	bleve bleve.Index
	cache cache
}

// Create makes an empty index, in place of any that is there.
func Create(dir string) (*Index, error) {
	if err := os.RemoveAll(dir); err != nil {
		return nil, err
	}
	index, err := bleve.NewUsing(dir, bleve.NewIndexMapping(), scorch.Name, scorch.Name, config())
	if err != nil {
		return nil, fmt.Errorf("creating the search index: %w", err)
	}
	return &Index{bleve: index}, nil
}

// Open opens an index if it is whole and in step with the catalog: stamp must be one of the two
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
	x = &Index{bleve: index}
	stored, err := index.GetInternal(stampKey)
	if err != nil {
		return x, err
	}
	if parts := strings.Split(string(stored), " "); len(parts) != 3 || parts[0] != mappingVersion || parts[1] != stamp && parts[2] != stamp {
		return x, errors.New("it is of another mapping, or out of step with the catalog")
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

// Verify checks the sum that ends each segment file, which Bleve writes but never reads.
func (x *Index) Verify() error {
	reader, err := x.reader()
	if err != nil {
		return err
	}
	defer reader.Close()
	for _, snapshot := range reader.Segments() {
		if segment, ok := snapshot.Segment().(interface{ Path() string }); ok {
			// A merge may have replaced the file by now.
			if err := verifySegment(segment.Path()); err != nil && !errors.Is(err, os.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}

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
	sum := crc32.NewIEEE()
	if _, err := io.CopyN(sum, file, info.Size()-crc32.Size); err != nil {
		return err
	}
	var stored uint32
	if err := binary.Read(file, binary.BigEndian, &stored); err != nil || stored != sum.Sum32() {
		return fmt.Errorf("%w: %s has the wrong checksum", ErrDamaged, path)
	}
	return nil
}

func (x *Index) reader() (*scorch.IndexSnapshot, error) {
	advanced, err := x.bleve.Advanced()
	if err != nil {
		return nil, err
	}
	reader, err := advanced.Reader()
	if err != nil {
		return nil, err
	}
	snapshot, ok := reader.(*scorch.IndexSnapshot)
	if !ok {
		return nil, errors.Join(ErrDamaged, reader.Close())
	}
	return snapshot, nil
}

// Replace makes these the documents of their recordings, in one step. The catalog holds the old
// stamp, and takes the new one afterwards.
func (x *Index) Replace(ctx context.Context, recordings map[int64][]Document, oldStamp, newStamp string) error {
	batch := x.bleve.NewBatch()
	if _, err := x.compare(ctx, recordings, batch); err != nil {
		return err
	}
	batch.SetInternal(stampKey, []byte(mappingVersion+" "+oldStamp+" "+newStamp))
	if err := x.bleve.Batch(batch); err != nil {
		return fmt.Errorf("writing the search index: %w", err)
	}
	return nil
}

// Differing counts the recordings whose documents are not these.
func (x *Index) Differing(ctx context.Context, recordings map[int64][]Document) (int, error) {
	return x.compare(ctx, recordings, x.bleve.NewBatch())
}

// compare adds the differences to the batch.
func (x *Index) compare(ctx context.Context, recordings map[int64][]Document, batch *bleve.Batch) (differing int, err error) {
	for recording, documents := range recordings {
		size := batch.Size()
		surplus := map[string]bool{}
		if err := x.eachKey(ctx, termQuery(fieldRecording, idTerm(recording)), func(key string) error {
			surplus[key] = true
			return nil
		}); err != nil {
			return 0, err
		}
		terms := map[*Place][]term{}
		for _, doc := range documents {
			key := doc.key()
			if surplus[key] {
				delete(surplus, key)
				continue
			}
			if terms[doc.Place] == nil {
				terms[doc.Place] = doc.Place.terms()
			}
			if err := batch.IndexAdvanced(doc.build(key, terms[doc.Place])); err != nil {
				return 0, err
			}
		}
		for key := range surplus {
			batch.Delete(key)
		}
		if batch.Size() != size {
			differing++
		}
	}
	return differing, nil
}

// Size is the number of entries.
func (x *Index) Size() (int, error) {
	size, err := x.bleve.DocCount()
	return int(size), err
}
