package index

import (
	"cmp"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"indexd/internal/span"
)

func TestEachGivesTheCurrentEntriesWhileRecordingsAreReplaced(t *testing.T) {
	x, err := Create(filepath.Join(t.TempDir(), "index"))
	if err != nil {
		t.Fatal(err)
	}
	defer x.Close()
	random, current := rand.New(rand.NewPCG(1, 2)), map[int64]Entry{}
	byRecording := func(a, b Entry) int { return cmp.Compare(a.Recording, b.Recording) }
	for round := range 12 {
		batch := map[int64][]Document{}
		// Large batches make lists that are cached, and small ones then delete from those.
		for range []int{1500, 1, 20}[round%3] {
			id := 1 + random.Int64N(3000)
			current[id] = Entry{
				Airing: id, Recording: id, Speaker: 1 + random.Int64N(2), Talk: random.Int32(), Stretch: span.Span{End: random.Int64()},
				Clock: Clock{Dated: true, Start: -random.Int64N(1e12), ShiftMinutes: -60},
			}
			batch[id] = []Document{{current[id], &Place{}}}
		}
		if err := x.Replace(t.Context(), batch, "", ""); err != nil {
			t.Fatal(err)
		}
		for _, speakers := range [][]int64{{1}, {2}, nil, {1}} {
			var got, want []Entry
			for _, entry := range current {
				if speakers == nil || entry.Speaker == speakers[0] {
					want = append(want, entry)
				}
			}
			if err := x.Each(t.Context(), Filter{Speakers: speakers}, func(entry Entry) { got = append(got, entry) }); err != nil {
				t.Fatal(err)
			}
			slices.SortFunc(got, byRecording)
			slices.SortFunc(want, byRecording)
			if !slices.Equal(got, want) {
				t.Fatalf("round %d, speakers %v: the %d entries are not the %d that were put", round, speakers, len(got), len(want))
			}
		}
	}
	if x.cache.size == 0 {
		t.Error("nothing was cached")
	}
}

func TestTheCacheStaysWithinItsBound(t *testing.T) {
	var c cache
	for segment := range uint64(20) {
		c.keep(listKey{segment: segment / 2, length: longestCached}, &list{})
		if c.size > cachedEntries || c.size != len(c.lists)*longestCached {
			t.Fatalf("%d lists count as %d entries", len(c.lists), c.size)
		}
	}
}
