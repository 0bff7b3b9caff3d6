package index

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/blevesearch/bleve/v2/index/scorch"
)

// terms lists all that the index's files know of what is said, deleted or not.
func terms(t *testing.T, x *Index) (all []string) {
	t.Helper()
	dictionary, err := x.bleve.FieldDict(fieldSaid)
	check(t, err)
	defer dictionary.Close()
	for entry, err := dictionary.Next(); entry != nil && err == nil; entry, err = dictionary.Next() {
		all = append(all, entry.Term)
	}
	return all
}

func TestScrubLeavesNoFileWithDeletedWords(t *testing.T) {
	for _, batches := range []int{0, 25} {
		x := newIndex(t)
		put := func(speech map[int64][]Speech) { check(t, x.Replace(t.Context(), Contents{Speech: speech}, "", "")) }
		says := func(recording int64, text string) []Speech {
			return []Speech{{Sayer{Recording: recording}, []byte(text)}}
		}
		put(map[int64][]Speech{1: says(1, "secret"), 2: says(2, "public")})
		for i := range int64(batches) {
			put(map[int64][]Speech{3 + i: says(3+i, "public")})
		}
		put(map[int64][]Speech{1: nil})
		if batches == 0 && !slices.Contains(terms(t, x), "secret") {
			t.Fatal("Bleve now erases by itself, so Scrub may go")
		}
		advanced, err := x.bleve.Advanced()
		check(t, err)
		holding, err := filesWithDeletions(advanced.(*scorch.Scorch))
		check(t, err)
		check(t, x.Scrub(t.Context()))
		files, err := filepath.Glob(filepath.Join(x.dir, "store", "*.zap"))
		check(t, err)
		if got := fmt.Sprint(terms(t, x)); got != "[public]" || slices.ContainsFunc(holding, func(file string) bool { return slices.Contains(files, file) }) {
			t.Errorf("after %d more batches, the terms are %s, and of %q there are still %q", batches, got, holding, files)
		}
	}
}
