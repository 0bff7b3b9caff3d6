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
	by   string
	rows map[int64]*tally
	doubts
	// undated is all that is left out for its date, also by a guess that lies outside the period.
	undated     amount
	overlapTalk int64
	// chosen holds the airings that pass the filters of folder and text. It is nil if that does not matter.
	chosen map[int64]bool
}

// Totals adds up the talk time of a search by one of the By constants. It refuses a speaker, a group or a station
// that does not exist, since someone might publish the zero.
func (s *Searcher) Totals(ctx context.Context, query contract.Query, by string) (*contract.Totals, error) {
	by = cmp.Or(by, contract.BySpeaker)
	if !slices.Contains([]string{contract.BySpeaker, contract.ByGroup, contract.ByStation, contract.ByMonth}, by) {
		return nil, refusal.Invalid("cannot add up by %.40q: use speaker, group, station or month", by)
	}
	query.Said = "" // A report is of talk time, whatever is said in it.
	p, err := s.newPlan(ctx, query, contract.ExcludeGuessed)
	if err != nil {
		return nil, err
	}
	if p.unknown != "" {
		return nil, refusal.Invalid("%s", p.unknown)
	}
	p.byMonth = by == contract.ByMonth
	totals := &contract.Totals{By: by, Speakers: p.speakersMeant()}
	chosen, err := s.measureAudio(ctx, p.ofAirings(), totals)
	if err != nil {
		return nil, err
	}
	var r report
	if err := s.each(ctx, p, func() { r = report{plan: p, by: by, rows: map[int64]*tally{}, chosen: chosen} }, r.add); err != nil {
		return nil, err
	}
	totals.UndatedSeconds, totals.UndatedAirings = span.Seconds(r.undated.talk), len(r.undated.distinct())
	totals.OverlapSeconds = span.Seconds(r.overlapTalk)
	return totals, s.catalog.View(ctx, func(tx *catalog.Tx) {
		totals.Recordings, totals.Caveats = s.countFiles(tx), p.caveats(tx, r.doubts)
		r.fill(tx, totals)
	})
}

// measureAudio adds up the audio that a report covers. If some of it overlaps, and the filters may part two airings
// of one station, it returns the airings that pass.
func (s *Searcher) measureAudio(ctx context.Context, p plan, totals *contract.Totals) (chosen map[int64]bool, err error) {
	var audio, unidentified int64
	var airings []int64
	var overlapping []index.Entry
	parts := p.filter.Folder != "" || p.filter.Text != "" || len(p.filter.Airings) > 0
	start := func() { audio, unidentified, totals.IndexedAirings, airings, overlapping = 0, 0, 0, nil, nil }
	if err := s.each(ctx, p, start, func(tx *catalog.Tx, entry index.Entry) {
		if parts {
			airings = append(airings, entry.Airing)
		}
		if !p.counts(p.certainty(entry.Clock)) {
			return
		}
		if entry.Overlap.With != 0 {
			overlapping = append(overlapping, entry)
		}
		if covered := p.cut(tx, &entry, p.window); covered > 0 {
			audio, unidentified = audio+covered, unidentified+int64(entry.Talk)
			totals.IndexedAirings++
		}
	}); err != nil {
		return nil, err
	}
	if parts && len(overlapping) > 0 {
		chosen = make(map[int64]bool, len(airings))
		for _, airing := range airings {
			chosen[airing] = true
		}
	}
	err = s.catalog.View(ctx, func(tx *catalog.Tx) {
		for i := range overlapping {
			overlap := p.overlap(tx, &overlapping[i], p.window, chosen)
			audio, unidentified = audio-int64(overlap.Audio), unidentified-int64(overlap.Talk)
		}
	})
	totals.IndexedSeconds, totals.UnidentifiedSeconds = span.Seconds(audio), span.Seconds(unidentified)
	return chosen, err
}

// part is the talk of an entry in a window, less what an earlier airing holds too.
func (r *report) part(tx *catalog.Tx, entry *index.Entry, window index.Window) (part index.Entry) {
	part = *entry
	if r.cut(tx, &part, window); entry.Overlap.With != 0 {
		part.Overlap = r.overlap(tx, entry, window, r.chosen)
		part.Talk, part.Confirmed = part.Talk-part.Overlap.Talk, part.Confirmed-part.Overlap.Confirmed
	}
	return part
}

// enough applies the least talk time to the whole appearance, as a search does.
func (r *report) enough(part *index.Entry) bool {
	return int64(part.Talk+part.Overlap.Talk) >= max(1, r.minTalk)
}

func (r *report) add(tx *catalog.Tx, entry index.Entry) {
	dated := r.certainty(entry.Clock)
	counts := r.counts(dated)
	if !counts {
		if whole := r.part(tx, &entry, index.Always); r.enough(&whole) {
			r.undated.add(entry.Airing, whole.Talk)
		}
	}
	part := r.part(tx, &entry, r.windowFor(dated))
	if !r.enough(&part) {
		return
	}
	if r.note(dated, &part); !counts {
		return
	}
	r.overlapTalk += int64(part.Overlap.Talk)
	switch r.by {
	case contract.ByStation:
		r.count(entry.Airing, &part)
	case contract.ByMonth:
		r.addByMonth(tx, &entry, &part)
	default:
		r.count(entry.Speaker, &part)
	}
}

func (r *report) addByMonth(tx *catalog.Tx, entry, whole *index.Entry) {
	month, end := index.Month(entry.Clock.Wall(entry.Stretch.Start)), entry.Clock.Wall(entry.Stretch.End-1)
	if end < month.End {
		r.count(month.Start, whole)
		return
	}
	for ; month.Start <= end; month = index.Month(month.End) {
		if part := r.part(tx, entry, index.Window{Period: r.window.Period.Intersect(month), Hours: r.window.Hours}); part.Talk+part.Overlap.Talk > 0 {
			r.count(month.Start, &part)
		}
	}
}

// turnEdges is by how many milliseconds two analyses of the same speech may differ.
const turnEdges = 1000

func (r *report) count(row int64, entry *index.Entry) {
	t := r.rows[row]
	if t == nil {
		t = &tally{}
		r.rows[row] = t
	}
	t.talk, t.confirmed = t.talk+int64(entry.Talk), t.confirmed+int64(entry.Confirmed)
	// An appearance that an earlier airing holds whole has been counted there.
	if entry.Overlap.Talk == 0 || entry.Talk > turnEdges {
		t.appearances++
	}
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
