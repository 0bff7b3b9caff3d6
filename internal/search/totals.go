package search

import (
	"cmp"
	"context"
	"slices"

	"indexd/index"
	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/refusal"
	"indexd/internal/span"
)

// tally adds up a row of the report, in milliseconds.
type tally struct {
	appearances     int
	talk, confirmed int64
}

// report adds up entries by a number that stands for their row: a speaker, an airing or a month.
type report struct {
	plan
	by             string
	rows           map[int64]*tally
	undatedTalk    int64
	undatedAirings map[int64]bool
}

// Totals adds up the talk time of a search by one of the By constants.
func (s *Searcher) Totals(ctx context.Context, query contract.Query, by string) (*contract.Totals, error) {
	by = cmp.Or(by, contract.BySpeaker)
	if !slices.Contains([]string{contract.BySpeaker, contract.ByGroup, contract.ByStation, contract.ByMonth}, by) {
		return nil, refusal.Invalid("cannot add up by %.40q: use speaker, group, station or month", by)
	}
	p, err := s.newPlan(ctx, query)
	if err != nil {
		return nil, err
	}
	var r report
	if err := s.each(ctx, p, func() { r = report{p, by, map[int64]*tally{}, 0, map[int64]bool{}} }, r.add); err != nil {
		return nil, err
	}
	totals := &contract.Totals{By: by, UndatedSeconds: span.Seconds(r.undatedTalk), UndatedAirings: len(r.undatedAirings)}
	var audio, unidentified int64
	airings := p.ofAirings()
	if err := s.each(ctx, airings, func() { audio, unidentified, totals.IndexedAirings = 0, 0, 0 }, func(tx *catalog.Tx, entry index.Entry) {
		if entry, covered := airings.cut(tx, entry, p.window); covered > 0 && !r.undated(entry.Clock) {
			audio, unidentified = audio+covered, unidentified+int64(entry.Talk)
			totals.IndexedAirings++
		}
	}); err != nil {
		return nil, err
	}
	totals.IndexedSeconds, totals.UnidentifiedSeconds = span.Seconds(audio), span.Seconds(unidentified)
	return totals, s.catalog.View(ctx, func(tx *catalog.Tx) {
		totals.Recordings = s.countFiles(tx)
		r.fill(tx, totals)
	})
}

// undated reports that the report depends on dates, and that this one will not do.
func (r *report) undated(clock index.Clock) bool {
	if r.by == contract.ByMonth && clock.Days > 31 && r.window.Period.Intersect(clock.Period()).Length() > 0 {
		return true
	}
	return (r.by == contract.ByMonth || r.window != index.Always) && (clock.Guessed || !clock.Dated || r.window.Undecided(clock))
}

func (r *report) add(tx *catalog.Tx, entry index.Entry) {
	undated, window := r.undated(entry.Clock), r.window
	if undated {
		window = index.Always
	}
	cut, _ := r.cut(tx, entry, window)
	switch {
	case int64(cut.Talk) < max(1, r.minTalk):
	case undated:
		r.undatedTalk += int64(cut.Talk)
		r.undatedAirings[entry.Airing] = true
	case r.by == contract.ByStation:
		r.count(entry.Airing, cut)
	case r.by != contract.ByMonth:
		r.count(entry.Speaker, cut)
	default:
		r.addByMonth(tx, entry, cut)
	}
}

func (r *report) addByMonth(tx *catalog.Tx, entry, cut index.Entry) {
	month, end := index.Month(entry.Clock.Wall(entry.Stretch.Start)), entry.Clock.Wall(entry.Stretch.End-1)
	if end < month.End {
		r.count(month.Start, cut)
		return
	}
	for ; month.Start <= end; month = index.Month(month.End) {
		if part, _ := r.cut(tx, entry, index.Window{Period: r.window.Period.Intersect(month), Hours: r.window.Hours}); part.Talk > 0 {
			r.count(month.Start, part)
		}
	}
}

func (r *report) count(row int64, entry index.Entry) {
	t := r.rows[row]
	if t == nil {
		t = &tally{}
		r.rows[row] = t
	}
	t.appearances, t.talk, t.confirmed = t.appearances+1, t.talk+int64(entry.Talk), t.confirmed+int64(entry.Confirmed)
}

// fill labels the rows, joins those of one label, and sorts them.
func (r *report) fill(tx *catalog.Tx, totals *contract.Totals) {
	var stations map[int64]string
	if r.by == contract.ByStation {
		stations = tx.AiringStations()
	}
	joined, all := map[contract.TotalsRow]tally{}, tally{}
	for key, t := range r.rows {
		var row contract.TotalsRow
		switch r.by {
		case contract.BySpeaker:
			row = contract.TotalsRow{Label: r.names.Refs[key].Name, SpeakerID: key}
		case contract.ByGroup:
			row.Label = r.names.Refs[key].Group
		case contract.ByStation:
			row.Label = stations[key]
		case contract.ByMonth:
			row.Label = index.MonthName(key)
		}
		joined[row], all = joined[row].plus(*t), all.plus(*t)
	}
	totals.Rows = make([]contract.TotalsRow, 0, len(joined))
	for row, t := range joined {
		row.Appearances, row.Seconds = t.appearances, span.Seconds(t.talk)
		row.ConfirmedSeconds, row.AutomaticSeconds = span.Seconds(t.confirmed), span.Seconds(t.talk-t.confirmed)
		totals.Rows = append(totals.Rows, row)
	}
	totals.ConfirmedSeconds, totals.AutomaticSeconds = span.Seconds(all.confirmed), span.Seconds(all.talk-all.confirmed)
	slices.SortFunc(totals.Rows, func(a, b contract.TotalsRow) int {
		if r.by != contract.ByMonth && a.Seconds != b.Seconds {
			return cmp.Compare(b.Seconds, a.Seconds)
		}
		return cmp.Or(cmp.Compare(a.Label, b.Label), cmp.Compare(a.SpeakerID, b.SpeakerID))
	})
}

func (t tally) plus(other tally) tally {
	return tally{t.appearances + other.appearances, t.talk + other.talk, t.confirmed + other.confirmed}
}
