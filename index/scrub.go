package index

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/blevesearch/bleve/v2/index/scorch"
	segment "github.com/blevesearch/scorch_segment_api/v2"

	"indexd/internal/wait"
)

// Scrub removes what has been deleted from the index's files. Bleve only marks a document as deleted, until some later
// merge rewrites its file. Searches and changes go on meanwhile, but not another Scrub.
func (x *Index) Scrub(ctx context.Context) error {
	advanced, err := x.bleve.Advanced()
	if err != nil {
		return err
	}
	engine := advanced.(*scorch.Scorch)
	files, err := filesWithDeletions(engine)
	if err != nil || len(files) == 0 {
		return err
	}
	// A merge that began before the deletion makes one more such file. Ours waits for it.
	mergeErr := engine.ForceMerge(ctx, nil)
	more, err := filesWithDeletions(engine)
	files, err = append(files, more...), errors.Join(mergeErr, err)
	for ; err == nil && ctx.Err() == nil && len(files) > 0; wait.For(ctx, 10*time.Millisecond) {
		// Bleve merges nothing unless there are two files, and deletes an old file only after a later change.
		if err := x.bleve.Index("spacer", struct{}{}); err != nil {
			return err
		}
		if more, err = filesWithDeletions(engine); slices.ContainsFunc(files, func(file string) bool { return slices.Contains(more, file) }) {
			err = engine.ForceMerge(ctx, nil)
		}
		files = slices.DeleteFunc(files, func(file string) bool {
			_, err := os.Stat(file)
			return os.IsNotExist(err)
		})
	}
	return cmp.Or(ctx.Err(), err)
}

func filesWithDeletions(engine *scorch.Scorch) (files []string, err error) {
	reader, err := engine.Reader()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	for _, s := range reader.(*scorch.IndexSnapshot).Segments() {
		if file, stored := s.Segment().(segment.PersistedSegment); stored && s.Deleted() != nil && !s.Deleted().IsEmpty() {
			files = append(files, file.Path())
		}
	}
	return files, nil
}
