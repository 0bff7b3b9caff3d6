package archive

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"math"
	"slices"

	"indexd/index"
	"indexd/internal/catalog"
	"indexd/internal/span"
	"indexd/internal/timeline"
)

// entriesPerPass bounds the memory of an export. A larger one goes over the index again.
const entriesPerPass = 250_000

// Search finds a page of hits. A name that nobody has gives no hits and no error.
func (a *Archive) Search(ctx context.Context, query Query) (*Results, error) {
	p, err := a.newPlan(ctx, query)
	if err = cmp.Or(err, query.check()); err != nil {
		return nil, err
	}
	entries, total, err := a.findPage(ctx, p, query.Page)
	if err != nil {
		return nil, err
	}
	hits, err := a.hits(ctx, p, entries)
	return &Results{Total: total, Hits: hits, Speakers: p.names.list(p.meant)}, err
}

// SearchAll is Search with every hit from query.Offset on (at most query.Limit, unless that is 0),
// read as they are needed. The Results hold the total and no hits.
func (a *Archive) SearchAll(ctx context.Context, query Query) (*Results, iter.Seq2[Hit, error], error) {
	if query.Offset < 0 || query.Limit < 0 {
		return nil, nil, refuse(ErrInvalid, "the limit and the offset cannot be negative")
	}
	p, err := a.newPlan(ctx, query)
	if err != nil {
		return nil, nil, err
	}
	perPass := entriesPerPass
	if query.Limit > 0 && query.Limit < entriesPerPass-query.Offset {
		perPass = query.Offset + query.Limit
	}
	firstPass, total, err := a.find(ctx, p, nil, perPass)
	if err != nil {
		return nil, nil, err
	}
	return &Results{Total: total, Hits: []Hit{}, Speakers: p.names.list(p.meant)}, func(yield func(Hit, error) bool) {
		skip, left := query.Offset, cmp.Or(query.Limit, math.MaxInt)
		for entries := firstPass; ; {
			wanted := entries[min(skip, len(entries)):]
			wanted = wanted[:min(left, len(wanted))]
			skip, left = max(0, skip-len(entries)), left-len(wanted)
			if !a.yieldHits(ctx, p, wanted, yield) || left == 0 || len(entries) < perPass {
				return
			}
			var err error
			if entries, _, err = a.find(ctx, p, &entries[len(entries)-1], perPass); err != nil {
				yield(Hit{}, err)
				return
			}
		}
	}, nil
}

// yieldHits holds no transaction while a slow reader takes its hits.
func (a *Archive) yieldHits(ctx context.Context, p plan, entries []index.Entry, yield func(Hit, error) bool) bool {
	for chunk := range slices.Chunk(entries, 256) {
		hits, err := a.hits(ctx, p, chunk)
		if err != nil {
			yield(Hit{}, err)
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

// hits fills entries in from the catalog, and leaves out those that have just ceased to be.
func (a *Archive) hits(ctx context.Context, p plan, entries []index.Entry) ([]Hit, error) {
	hits, model := make([]Hit, 0, len(entries)), a.models.currentID()
	err := a.look(ctx, func(tx *catalog.Tx) {
		for _, entry := range entries {
			airing, aired := tx.Airing(entry.Airing)
			speaker, known := p.names.refs[entry.Speaker]
			turns := p.turns(tx, entry, p.window)
			if !aired || !known || len(turns) == 0 {
				continue
			}
			recording, _ := tx.Recording(airing.Recording)
			entry = summed(entry, turns)
			hits = append(hits, Hit{
				Speaker: speaker.Name, SpeakerID: speaker.ID, Group: speaker.Group, Airing: showAiring(airing, recording.Duration),
				Confidence: float64(entry.Confidence) / certain, Confirmed: entry.Confirmed == entry.Talk,
				OlderModel: recording.Model != model && entry.Confirmed < entry.Talk,
				Seconds:    span.Seconds(int64(entry.Talk)), ConfirmedSeconds: span.Seconds(int64(entry.Confirmed)), Turns: showTurns(turns),
			})
		}
	})
	return hits, err
}

func airingWithID(tx *catalog.Tx, id int64) (Airing, bool) {
	row, found := tx.Airing(id)
	if !found {
		return Airing{}, false
	}
	recording, _ := tx.Recording(row.Recording)
	return showAiring(row, recording.Duration), true
}

func showTurn(t catalog.Turn) timeline.Turn {
	return timeline.Turn{Span: timeline.Span{Start: span.Seconds(t.Start), End: span.Seconds(t.End)}, VoiceID: t.Voice, Confirmed: t.Confirmed, Narrow: t.Narrow, MusicBed: t.MusicBed}
}

func showTurns(turns catalog.Turns) []timeline.Turn { return mapped(turns, showTurn) }

// Recordings lists the airings that pass a query's filters of date, station, folder and text, or
// only those of them whose audio is gone. The order is SortNewest, SortOldest or SortAdded.
func (a *Archive) Recordings(ctx context.Context, query Query, goneOnly bool) (*RecordingList, error) {
	p, err := a.newPlan(ctx, query)
	if err = cmp.Or(err, query.check()); err != nil {
		return nil, err
	}
	p = p.ofAirings()
	p.filter.GoneOnly = goneOnly
	entries, total, err := a.findPage(ctx, p, query.Page)
	if err != nil {
		return nil, err
	}
	return read(ctx, a, func(tx *catalog.Tx) (*RecordingList, error) {
		list := &RecordingList{Total: total, Airings: []Airing{}}
		for _, entry := range entries {
			if airing, found := airingWithID(tx, entry.Airing); found {
				list.Airings = append(list.Airings, airing)
			}
		}
		return list, nil
	})
}

// Choices lists the stations, folders and groups.
func (a *Archive) Choices(ctx context.Context) (*Choices, error) {
	return read(ctx, a, func(tx *catalog.Tx) (*Choices, error) {
		groups := map[string]bool{}
		for _, speaker := range a.namesAt(tx).refs {
			groups[speaker.Group] = true
		}
		delete(groups, "")
		return &Choices{
			Stations: append([]string{}, tx.Stations()...),
			Folders:  mapped(a.folders, func(f folder) string { return f.Path }),
			Groups:   append([]string{}, slices.Sorted(maps.Keys(groups))...),
		}, nil
	})
}
