package search

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"indexd/index"
	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/folders"
	"indexd/internal/input"
	"indexd/internal/lists"
	"indexd/internal/names"
	"indexd/internal/refusal"
	"indexd/internal/roster"
	"indexd/internal/span"
	"indexd/internal/transcript"
)

// plan is a Query, checked and with its names resolved.
type plan struct {
	filter index.Filter
	// noMatch is set when no speaker has the name and the group that are asked for.
	noMatch bool
	// unknown says which name of the query does not exist.
	unknown string
	names   *roster.Names
	meant   []int64
	window  index.Window
	// includeGuessed trusts guessed dates. byMonth is set if the answer needs every entry's month.
	includeGuessed, byMonth bool
	minTalk                 int64
	sort                    string
	// words is nil unless the query is for words.
	words *wordSearch
	// withText gives the turns of any other search their words.
	withText bool
}

// newPlan is the one place where a query becomes a filter of the index. Searches, lists, totals and
// exports all start here, so a rule about which folders a query may cover belongs here.
// rule is that for guessed dates, if the query has none.
func (s *Searcher) newPlan(ctx context.Context, q contract.Query, rule string) (p plan, err error) {
	for what, text := range map[string]string{"name": q.Speaker, "group": q.Group, "station": q.Station, "text": q.Text, "search for words": q.Said} {
		if err := input.CheckText(what, text, contract.MaxNameLength); err != nil {
			return p, err
		}
	}
	if !(q.MinSeconds >= 0 && q.MinSeconds < 1e9) {
		return p, refusal.Invalid("%g seconds is no talk time", q.MinSeconds)
	}
	p = plan{minTalk: span.Millis(q.MinSeconds), sort: cmp.Or(q.Sort, contract.SortNewest)}
	if orders[p.sort] == nil {
		return p, refusal.Invalid("cannot sort by %.40q: use newest, oldest, longest, confidence or added", q.Sort)
	}
	if rule = cmp.Or(q.Guessed, rule); rule != contract.IncludeGuessed && rule != contract.ExcludeGuessed {
		return p, refusal.Invalid("guessed must be include or exclude, not %.40q", rule)
	}
	p.includeGuessed = rule == contract.IncludeGuessed
	if p.window, err = index.ParseWindow(q.From, q.To, q.TimeFrom, q.TimeTo); err != nil {
		return p, refusal.AsInvalid(err)
	}
	if err := s.checkFolderFilter(ctx, q.Folder); err != nil {
		return p, err
	}
	var said transcript.Query
	if strings.TrimSpace(q.Said) != "" {
		if said, err = transcript.ParseQuery(q.Said); err != nil {
			return p, refusal.AsInvalid(err)
		}
	}
	p.filter = index.Filter{Station: strings.TrimSpace(q.Station), Folder: q.Folder, Text: strings.TrimSpace(q.Text), ConfirmedOnly: q.ConfirmedOnly, Window: new(p.window)}
	err = s.catalog.View(ctx, func(tx *catalog.Tx) {
		p.names, q.SpeakerID = s.roster.Names(tx), tx.CurrentSpeaker(q.SpeakerID)
		p.chooseSpeakers(q)
		p.unknown = cmp.Or(p.unknownSpeaker(q), p.unknownGroup(q.Group), s.unknownStation(tx, p.filter.Station))
		if p.filter.Airings = airingsOfFile(tx, p.filter.Text); len(p.filter.Airings) > 0 {
			p.filter.Text = ""
		}
	})
	if err == nil && said != nil {
		err = s.planWords(ctx, &p, said)
	}
	return p, err
}

// airingsOfFile lists the airings of the files that have this whole name, or this end of a path. Its words alone
// would find others too: those of 2024-03-05.wav are also in 2024-05-03.wav.
func airingsOfFile(tx *catalog.Tx, name string) (airings []int64) {
	if name == "" {
		return nil
	}
	for _, file := range tx.FilesEndingIn(name) {
		airings = append(airings, file.Airing)
	}
	return airings
}

func (p *plan) chooseSpeakers(q contract.Query) {
	chosen, named := p.names.Sorted, q.SpeakerID != 0 || strings.TrimSpace(q.Speaker) != ""
	switch {
	case p.names.Refs.Find(q.SpeakerID) != nil:
		p.meant = []int64{q.SpeakerID}
	case q.SpeakerID == 0 && named:
		p.meant = p.names.Match(q.Speaker)
	}
	if named {
		chosen = p.meant
	}
	group := names.Spelling(q.Group)
	if group != "" {
		chosen = slices.DeleteFunc(slices.Clone(chosen), func(id int64) bool { return names.Spelling(p.names.Refs[id].Group) != group })
	}
	if named || group != "" {
		p.filter.Speakers, p.noMatch = chosen, len(chosen) == 0
	}
}

// checkFolderFilter refuses a path that is relative, misspelt or reached by a link. Otherwise it
// would look like a folder with no hits.
func (s *Searcher) checkFolderFilter(ctx context.Context, path string) error {
	if path == "" || slices.ContainsFunc(s.folders, func(f folders.Folder) bool {
		typed, watched := names.PathKey(path), names.PathKey(f.Path)
		if _, err := os.Stat(path); err != nil {
			return typed == watched
		}
		return folders.Within(typed, watched) || folders.Within(watched, typed)
	}) {
		return nil
	}
	return s.index.use(ctx, func(x *index.Index) error {
		if n, err := x.Count(ctx, index.Filter{Speakers: []int64{index.Unnamed}, Folder: path}); err != nil || n > 0 {
			return err
		}
		return refusal.Invalid("%.200q is in no watched folder: give its whole path, beginning as the status shows it", path)
	})
}

func (p plan) speakersMeant() []contract.SpeakerRef {
	return lists.Map(p.meant, func(id int64) contract.SpeakerRef { return p.names.Refs[id] })
}

// ofAirings turns the plan to the entries that stand for whole airings.
func (p plan) ofAirings() plan {
	p.filter.Speakers, p.noMatch, p.filter.ConfirmedOnly, p.minTalk = []int64{index.Unnamed}, false, false, 0
	return p
}

// turns gives an entry's turns, cut to a window and to the plan's other filters.
func (p plan) turns(tx *catalog.Tx, entry index.Entry, window index.Window) catalog.Turns {
	turns := tx.Appearance(entry.Recording, entry.Speaker).Within(window.Cut(nil, entry.Clock, wholeRecording))
	return slices.DeleteFunc(turns, func(turn catalog.Turn) bool { return p.filter.ConfirmedOnly && !turn.Confirmed })
}

// lengthIn is how much of an entry's stretch lies in a window.
func lengthIn(entry *index.Entry, window index.Window) int64 {
	if window == index.Always {
		return entry.Stretch.Length()
	}
	var room [4]span.Span
	return window.Cut(room[:0], entry.Clock, entry.Stretch).Length()
}

// cut leaves an entry the talk time that lies in a window, and says how much of its stretch does.
// Only an entry that straddles an edge needs its turns.
func (p *plan) cut(tx *catalog.Tx, entry *index.Entry, window index.Window) int64 {
	covered := lengthIn(entry, window)
	switch {
	case covered == 0:
		entry.Talk, entry.Confirmed = 0, 0
	case covered < entry.Stretch.Length():
		*entry = summed(*entry, p.turns(tx, *entry, window))
	case p.filter.ConfirmedOnly:
		entry.Talk, entry.Confidence = entry.Confirmed, catalog.Certain
	}
	return covered
}
