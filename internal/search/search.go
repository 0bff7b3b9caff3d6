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
	"time"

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
	"indexd/internal/timeline"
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

// Page finds a page of hits. A name that nobody has gives no hits and no error, and the Caveats say so.
func (s *Searcher) Page(ctx context.Context, query contract.Query) (*contract.Results, error) {
	p, err := s.newPlan(ctx, query, contract.IncludeGuessed)
	if err = cmp.Or(err, input.CheckPage(&query.Page)); err != nil {
		return nil, err
	}
	page, err := s.findPage(ctx, p, query.Page)
	if err != nil {
		return nil, err
	}
	results, err := s.results(ctx, p, page)
	if err != nil {
		return nil, err
	}
	results.Hits, err = s.hits(ctx, p, page.entries)
	return results, err
}

// results has all but the hits.
func (s *Searcher) results(ctx context.Context, p plan, f found) (*contract.Results, error) {
	return catalog.Query(ctx, s.catalog, func(tx *catalog.Tx) (*contract.Results, error) {
		results := &contract.Results{Total: f.total, Hits: []contract.Hit{}, Speakers: p.speakersMeant(), Caveats: p.caveats(tx, f.doubts)}
		if p.words != nil {
			results.Words = new(contract.CoverageOf(f.coverage.talk, f.coverage.talk-f.coverage.transcribed))
		}
		return results, nil
	})
}

// All is Page with every hit from query.Offset on (at most query.Limit, unless that is 0),
// read as they are needed. The Results hold the total and no hits. withText gives every turn its words.
func (s *Searcher) All(ctx context.Context, query contract.Query, withText bool) (*contract.Results, iter.Seq2[contract.Hit, error], error) {
	if query.Offset < 0 || query.Limit < 0 {
		return nil, nil, refusal.Invalid("the limit and the offset cannot be negative")
	}
	p, err := s.newPlan(ctx, query, contract.IncludeGuessed)
	if err != nil {
		return nil, nil, err
	}
	p.withText = withText
	perPass := entriesPerPass
	if query.Limit > 0 && query.Limit < entriesPerPass-query.Offset {
		perPass = query.Offset + query.Limit
	}
	firstPass, err := s.find(ctx, p, nil, perPass)
	if err != nil {
		return nil, nil, err
	}
	results, err := s.results(ctx, p, firstPass)
	if err != nil {
		return nil, nil, err
	}
	return results, func(yield func(contract.Hit, error) bool) {
		skip, left := query.Offset, cmp.Or(query.Limit, math.MaxInt)
		for entries := firstPass.entries; ; {
			wanted := entries[min(skip, len(entries)):]
			wanted = wanted[:min(left, len(wanted))]
			skip, left = max(0, skip-len(entries)), left-len(wanted)
			if !s.yieldHits(ctx, p, wanted, yield) || left == 0 || len(entries) < perPass {
				return
			}
			pass, err := s.find(ctx, p, &entries[len(entries)-1], perPass)
			if err != nil {
				yield(contract.Hit{}, err)
				return
			}
			entries = pass.entries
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
			shown := p.show(tx, entry, turns)
			if !aired || !known && entry.Speaker != index.Unnamed || len(shown) == 0 {
				continue
			}
			recording, _ := tx.Recording(airing.Recording)
			entry = summed(entry, turns)
			hits = append(hits, contract.Hit{
				Speaker: speaker.Name, SpeakerID: speaker.ID, Group: speaker.Group, Airing: airing.Show(recording.Duration),
				Confidence: float64(entry.Confidence) / catalog.Certain, Confirmed: known && entry.Confirmed == entry.Talk,
				OlderModel: known && recording.Model != model && entry.Confirmed < entry.Talk,
				Seconds:    span.Seconds(int64(entry.Talk)), ConfirmedSeconds: span.Seconds(int64(entry.Confirmed)), Turns: shown,
				Named: time.UnixMilli(entry.Named).UTC().Format(time.RFC3339),
			})
		}
	})
	return hits, err
}

// show gives a hit its turns, or the passages that stand in their place.
func (p *plan) show(tx *catalog.Tx, entry index.Entry, turns catalog.Turns) []timeline.Turn {
	switch {
	case p.words != nil:
		return p.passages(tx, &entry, p.window)
	case p.withText && len(turns) > 0 && tx.MayHaveWords(entry.Recording):
		return withText(tx, entry, turns)
	}
	return turns.Show()
}

// Recordings lists the airings that pass a query's filters of date, station, folder and text, or
// only those of them whose audio is gone. The order is SortNewest, SortOldest or SortAdded.
func (s *Searcher) Recordings(ctx context.Context, query contract.Query, goneOnly bool) (*contract.RecordingList, error) {
	query.Said = ""
	p, err := s.newPlan(ctx, query, contract.IncludeGuessed)
	if err = cmp.Or(err, input.CheckPage(&query.Page)); err != nil {
		return nil, err
	}
	p = p.ofAirings()
	p.filter.GoneOnly = goneOnly
	page, err := s.findPage(ctx, p, query.Page)
	if err != nil {
		return nil, err
	}
	return catalog.Query(ctx, s.catalog, func(tx *catalog.Tx) (*contract.RecordingList, error) {
		list := &contract.RecordingList{Total: page.total, Airings: []contract.Airing{}, Caveats: p.caveats(tx, page.doubts)}
		for _, entry := range page.entries {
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
			Words:    tx.HasWords(),
		}, nil
	})
}
