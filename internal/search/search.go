// Package search answers queries: appearances, lists of recordings and airtime totals. It also keeps
// the Bleve index in step with the catalog.
package search

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"math"
	"slices"

	"indexd/index"
	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/folders"
	"indexd/internal/input"
	"indexd/internal/lists"
	"indexd/internal/models"
	"indexd/internal/refusal"
	"indexd/internal/roster"
	"indexd/internal/span"
)

// Searcher has no state of its own.
type Searcher struct {
	catalog *catalog.Catalog
	index   *Index
	models  *models.Store
	roster  *roster.Roster
	folders folders.List
	// countFiles tells how much of the archive a report covers.
	countFiles func(*catalog.Tx) contract.Counts
}

// New makes a Searcher.
func New(c *catalog.Catalog, x *Index, store *models.Store, r *roster.Roster, watched folders.List, countFiles func(*catalog.Tx) contract.Counts) *Searcher {
	return &Searcher{catalog: c, index: x, models: store, roster: r, folders: watched, countFiles: countFiles}
}

// entriesPerPass bounds the memory of an export. A larger one goes over the index again.
const entriesPerPass = 250_000

// Page finds a page of hits. A name that nobody has gives no hits and no error.
func (s *Searcher) Page(ctx context.Context, query contract.Query) (*contract.Results, error) {
	p, err := s.newPlan(ctx, query)
	if err = cmp.Or(err, input.CheckPage(&query.Page)); err != nil {
		return nil, err
	}
	entries, total, err := s.findPage(ctx, p, query.Page)
	if err != nil {
		return nil, err
	}
	hits, err := s.hits(ctx, p, entries)
	return &contract.Results{Total: total, Hits: hits, Speakers: p.speakersMeant()}, err
}

// All is Page with every hit from query.Offset on (at most query.Limit, unless that is 0),
// read as they are needed. The Results hold the total and no hits.
func (s *Searcher) All(ctx context.Context, query contract.Query) (*contract.Results, iter.Seq2[contract.Hit, error], error) {
	if query.Offset < 0 || query.Limit < 0 {
		return nil, nil, refusal.Invalid("the limit and the offset cannot be negative")
	}
	p, err := s.newPlan(ctx, query)
	if err != nil {
		return nil, nil, err
	}
	perPass := entriesPerPass
	if query.Limit > 0 && query.Limit < entriesPerPass-query.Offset {
		perPass = query.Offset + query.Limit
	}
	firstPass, total, err := s.find(ctx, p, nil, perPass)
	if err != nil {
		return nil, nil, err
	}
	return &contract.Results{Total: total, Hits: []contract.Hit{}, Speakers: p.speakersMeant()}, func(yield func(contract.Hit, error) bool) {
		skip, left := query.Offset, cmp.Or(query.Limit, math.MaxInt)
		for entries := firstPass; ; {
			wanted := entries[min(skip, len(entries)):]
			wanted = wanted[:min(left, len(wanted))]
			skip, left = max(0, skip-len(entries)), left-len(wanted)
			if !s.yieldHits(ctx, p, wanted, yield) || left == 0 || len(entries) < perPass {
				return
			}
			var err error
			if entries, _, err = s.find(ctx, p, &entries[len(entries)-1], perPass); err != nil {
				yield(contract.Hit{}, err)
				return
			}
		}
	}, nil
}

// yieldHits holds no transaction while a slow reader takes its hits.
func (s *Searcher) yieldHits(ctx context.Context, p plan, entries []index.Entry, yield func(contract.Hit, error) bool) bool {
	for chunk := range slices.Chunk(entries, 256) {
		hits, err := s.hits(ctx, p, chunk)
		if err != nil {
			yield(contract.Hit{}, err)
			return false
		}
		for _, hit := range hits {
			if !yield(hit, nil) {
				return false
			}
		}
	}
	return true
}

// hits fills entries in from the catalog, and leaves out those that it has just lost.
func (s *Searcher) hits(ctx context.Context, p plan, entries []index.Entry) ([]contract.Hit, error) {
	hits, model := make([]contract.Hit, 0, len(entries)), s.models.CurrentID()
	err := s.catalog.View(ctx, func(tx *catalog.Tx) {
		for _, entry := range entries {
			airing, aired := tx.Airing(entry.Airing)
			speaker, known := p.names.Refs[entry.Speaker]
			turns := p.turns(tx, entry, p.window)
			if !aired || !known || len(turns) == 0 {
				continue
			}
			recording, _ := tx.Recording(airing.Recording)
			entry = summed(entry, turns)
			hits = append(hits, contract.Hit{
				Speaker: speaker.Name, SpeakerID: speaker.ID, Group: speaker.Group, Airing: airing.Show(recording.Duration),
				Confidence: float64(entry.Confidence) / catalog.Certain, Confirmed: entry.Confirmed == entry.Talk,
				OlderModel: recording.Model != model && entry.Confirmed < entry.Talk,
				Seconds:    span.Seconds(int64(entry.Talk)), ConfirmedSeconds: span.Seconds(int64(entry.Confirmed)), Turns: turns.Show(),
			})
		}
	})
	return hits, err
}

// Recordings lists the airings that pass a query's filters of date, station, folder and text, or
// only those of them whose audio is gone. The order is SortNewest, SortOldest or SortAdded.
func (s *Searcher) Recordings(ctx context.Context, query contract.Query, goneOnly bool) (*contract.RecordingList, error) {
	p, err := s.newPlan(ctx, query)
	if err = cmp.Or(err, input.CheckPage(&query.Page)); err != nil {
		return nil, err
	}
	p = p.ofAirings()
	p.filter.GoneOnly = goneOnly
	entries, total, err := s.findPage(ctx, p, query.Page)
	if err != nil {
		return nil, err
	}
	return catalog.Query(ctx, s.catalog, func(tx *catalog.Tx) (*contract.RecordingList, error) {
		list := &contract.RecordingList{Total: total, Airings: []contract.Airing{}}
		for _, entry := range entries {
			if airing, found := tx.Airing(entry.Airing); found {
				recording, _ := tx.Recording(airing.Recording)
				list.Airings = append(list.Airings, airing.Show(recording.Duration))
			}
		}
		return list, nil
	})
}

// Choices lists the stations, folders and groups.
func (s *Searcher) Choices(ctx context.Context) (*contract.Choices, error) {
	return catalog.Query(ctx, s.catalog, func(tx *catalog.Tx) (*contract.Choices, error) {
		groups := map[string]bool{}
		for _, speaker := range s.roster.Names(tx).Refs {
			groups[speaker.Group] = true
		}
		delete(groups, "")
		return &contract.Choices{
			Stations: append([]string{}, tx.Stations()...),
			Folders:  lists.Map(s.folders, func(f folders.Folder) string { return f.Path }),
			Groups:   append([]string{}, slices.Sorted(maps.Keys(groups))...),
		}, nil
	})
}
