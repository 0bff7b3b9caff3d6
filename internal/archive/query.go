package archive

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	namespkg "indexd/internal/names"

	"indexd/index"
	"indexd/internal/catalog"
	"indexd/internal/span"
)

// plan is a Query, checked and with its names resolved.
type plan struct {
	filter index.Filter
	// nobody is set when the query names someone who is not there.
	nobody  bool
	names   *names
	meant   []int64
	window  index.Window
	minTalk int64
	sort    string
}

func (a *Archive) newPlan(ctx context.Context, q Query) (p plan, err error) {
	for what, text := range map[string]string{"name": q.Speaker, "group": q.Group, "station": q.Station, "text": q.Text} {
		if err := checkText(what, text, MaxNameLength); err != nil {
			return p, err
		}
	}
	if !(q.MinSeconds >= 0 && q.MinSeconds < 1e9) {
		return p, refuse(ErrInvalid, "%g seconds is no talk time", q.MinSeconds)
	}
	p = plan{minTalk: span.Millis(q.MinSeconds), sort: cmp.Or(q.Sort, SortNewest)}
	if orders[p.sort] == nil {
		return p, refuse(ErrInvalid, "cannot sort by %.40q: use newest, oldest, longest, confidence or added", q.Sort)
	}
	if p.window, err = index.ParseWindow(q.From, q.To, q.TimeFrom, q.TimeTo); err != nil {
		return p, invalid(err)
	}
	if err := a.checkFolderFilter(ctx, q.Folder); err != nil {
		return p, err
	}
	if err := a.look(ctx, func(tx *catalog.Tx) { p.names = a.namesAt(tx) }); err != nil {
		return p, err
	}
	p.filter = index.Filter{Station: strings.TrimSpace(q.Station), Folder: q.Folder, Text: strings.TrimSpace(q.Text), ConfirmedOnly: q.ConfirmedOnly, Window: new(p.window)}
	chosen, named := p.names.sorted, q.SpeakerID != 0 || strings.TrimSpace(q.Speaker) != ""
	switch {
	case refTo(p.names.refs, q.SpeakerID) != nil:
		p.meant = []int64{q.SpeakerID}
	case q.SpeakerID == 0 && named:
		p.meant = p.names.matcher.Match(q.Speaker)
	}
	if named {
		chosen = p.meant
	}
	group := namespkg.Spelling(q.Group)
	if group != "" {
		chosen = slices.DeleteFunc(slices.Clone(chosen), func(id int64) bool { return namespkg.Spelling(p.names.refs[id].Group) != group })
	}
	if named || group != "" {
		p.filter.Speakers, p.nobody = chosen, len(chosen) == 0
	}
	return p, nil
}

// checkFolderFilter keeps a path that is relative, misspelt or reached by a link from passing for
// a folder in which nobody speaks.
func (a *Archive) checkFolderFilter(ctx context.Context, path string) error {
	if path == "" || slices.ContainsFunc(a.folders, func(f folder) bool {
		typed, watched := namespkg.PathKey(path), namespkg.PathKey(f.Path)
		return within(typed, watched) || within(watched, typed)
	}) {
		return nil
	}
	return a.withIndex(ctx, func(x *index.Index) error {
		if n, err := x.Count(ctx, index.Filter{Speakers: []int64{index.Unnamed}, Folder: path}); err != nil || n > 0 {
			return err
		}
		return refuse(ErrInvalid, "%.200q is in no watched folder: give its whole path, beginning as the status shows it", path)
	})
}

// ofAirings turns the plan to the entries that stand for whole airings.
func (p plan) ofAirings() plan {
	p.filter.Speakers, p.nobody, p.filter.ConfirmedOnly, p.minTalk = []int64{index.Unnamed}, false, false, 0
	return p
}

// turns gives an entry's turns, cut to a window and to the plan's other filters.
func (p plan) turns(tx *catalog.Tx, entry index.Entry, window index.Window) catalog.Turns {
	turns := tx.Appearance(entry.Recording, entry.Speaker).Within(window.Cut(nil, entry.Clock, span.Span{End: math.MaxInt32}))
	return slices.DeleteFunc(turns, func(turn catalog.Turn) bool { return p.filter.ConfirmedOnly && !turn.Confirmed })
}

// cut gives an entry the talk time that lies in a window, and says how much of its stretch does.
// Only an entry that straddles an edge needs its turns.
func (p plan) cut(tx *catalog.Tx, entry index.Entry, window index.Window) (_ index.Entry, covered int64) {
	covered = entry.Stretch.Length()
	if window != index.Always {
		var room [4]span.Span
		covered = window.Cut(room[:0], entry.Clock, entry.Stretch).Length()
	}
	switch {
	case covered == 0:
		entry.Talk, entry.Confirmed = 0, 0
	case covered < entry.Stretch.Length():
		entry = summed(entry, p.turns(tx, entry, window))
	case p.filter.ConfirmedOnly:
		entry.Talk, entry.Confidence = entry.Confirmed, certain
	}
	return entry, covered
}

// each visits the entries that a plan's filter finds. It calls start first, and again if it has to start over.
func (a *Archive) each(ctx context.Context, p plan, start func(), visit func(*catalog.Tx, index.Entry)) error {
	return a.withIndex(ctx, func(x *index.Index) error {
		if start(); p.nobody {
			return nil
		}
		return a.catalog.Read(ctx, func(tx *catalog.Tx) error {
			return x.Each(ctx, p.filter, func(entry index.Entry) { visit(tx, entry) })
		})
	})
}

// orders are total, so that pages neither repeat nor skip.
var orders = map[string]func(a, b index.Entry) int{
	SortNewest: newestFirst,
	SortOldest: func(a, b index.Entry) int {
		return cmp.Or(first(a.Clock.Dated, b.Clock.Dated), cmp.Compare(a.Clock.Start, b.Clock.Start), cmp.Compare(a.Airing, b.Airing), asHeard(a, b))
	},
	SortLongest: func(a, b index.Entry) int { return cmp.Or(cmp.Compare(b.Talk, a.Talk), newestFirst(a, b)) },
	SortConfidence: func(a, b index.Entry) int {
		return cmp.Or(cmp.Compare(b.Confidence, a.Confidence), cmp.Compare(b.Talk, a.Talk), newestFirst(a, b))
	},
	SortAdded: func(a, b index.Entry) int { return cmp.Or(cmp.Compare(b.Airing, a.Airing), asHeard(a, b)) },
}

func newestFirst(a, b index.Entry) int {
	return cmp.Or(first(a.Clock.Dated, b.Clock.Dated), cmp.Compare(b.Clock.Start, a.Clock.Start), cmp.Compare(a.Airing, b.Airing), asHeard(a, b))
}

func asHeard(a, b index.Entry) int {
	return cmp.Or(cmp.Compare(a.Stretch.Start, b.Stretch.Start), cmp.Compare(a.Speaker, b.Speaker))
}

// leaders keeps the first n of all that it is offered.
type leaders[T any] struct {
	n     int
	order func(a, b T) int
	kept  []T
	full  bool
}

func (l *leaders[T]) offer(item T) {
	if l.full && l.order(item, l.kept[l.n-1]) >= 0 {
		return
	}
	if l.kept = append(l.kept, item); len(l.kept) >= 2*l.n {
		l.kept, l.full = l.sorted(), true
	}
}

func (l *leaders[T]) sorted() []T {
	slices.SortFunc(l.kept, l.order)
	return l.kept[:min(l.n, len(l.kept))]
}

// find gives the first n entries that match, or the n after a given one, and counts all that match.
func (a *Archive) find(ctx context.Context, p plan, after *index.Entry, n int) (entries []index.Entry, total int, err error) {
	var best leaders[index.Entry]
	err = a.each(ctx, p, func() { best, total = leaders[index.Entry]{n: n, order: orders[p.sort]}, 0 }, func(tx *catalog.Tx, entry index.Entry) {
		if int64(entry.Talk) < p.minTalk {
			return
		}
		entry, covered := p.cut(tx, entry, p.window)
		if covered == 0 || entry.Speaker != index.Unnamed && int64(entry.Talk) < max(1, p.minTalk) {
			return
		}
		if total++; after == nil || best.order(entry, *after) > 0 {
			best.offer(entry)
		}
	})
	return best.sorted(), total, err
}

// findPage is find for one page. Where many match and no turn need be looked at, the index counts
// them, and only the months that the page reaches are read.
func (a *Archive) findPage(ctx context.Context, p plan, page Page) (entries []index.Entry, total int, err error) {
	const many = 5000
	var months []string
	if !p.nobody && p.window == index.Always && p.minTalk == 0 && (p.sort == SortNewest || p.sort == SortOldest) {
		err = a.withIndex(ctx, func(x *index.Index) (err error) {
			if total, err = x.Count(ctx, p.filter); err == nil && total > many {
				months, err = x.Months(p.sort == SortNewest)
			}
			return err
		})
	}
	if len(months) == 0 && err == nil {
		entries, total, err = a.find(ctx, p, nil, page.Offset+page.Limit)
	}
	for ; len(months) > 0 && len(entries) < page.Offset+page.Limit && err == nil; months = months[1:] {
		var more []index.Entry
		p.filter.Month = months[0]
		more, _, err = a.find(ctx, p, nil, page.Offset+page.Limit-len(entries))
		entries = append(entries, more...)
	}
	return pageOf(entries, page), total, err
}
