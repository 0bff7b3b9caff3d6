package index

import (
	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/search/query"

	"indexd/internal/lists"
	"indexd/internal/names"
)

// longestRecording bounds how long before a period a recording that reaches into it can start.
const longestRecording = 25 * day

// Filter selects entries. Its zero value selects those of every named speaker.
type Filter struct {
	Speakers, Airings     []int64
	Station, Folder, Text string
	// ConfirmedOnly selects the entries of which a person has confirmed some part.
	GoneOnly, ConfirmedOnly bool
	// Everyone adds the entries of Unnamed, if no Speakers are given.
	Everyone bool
	// Window only narrows the search: entries outside it may be found too, and those with a vague clock always are.
	Window *Window
	// Month is one of the values that Months returns.
	Month string
}

func termQuery(field, text string) query.Query {
	q := bleve.NewTermQuery(text)
	q.SetField(field)
	return q
}

func trueQuery(field string) query.Query { return boolQuery(field, true) }

func boolQuery(field string, value bool) query.Query {
	q := bleve.NewBoolFieldQuery(value)
	q.SetField(field)
	return q
}

func anyOf(field string, ids []int64) query.Query {
	if len(ids) == 1 {
		return termQuery(field, idTerm(ids[0]))
	}
	return query.NewDisjunctionQuery(lists.Map(ids, func(id int64) query.Query { return termQuery(field, idTerm(id)) }))
}

func (f Filter) query() query.Query {
	all := []query.Query{trueQuery(fieldNamed)}
	if len(f.Speakers) > 0 {
		all[0] = anyOf(fieldSpeaker, f.Speakers)
	} else if f.Everyone {
		all[0] = bleve.NewDisjunctionQuery(all[0], boolQuery(fieldNamed, false))
	}
	if len(f.Airings) > 0 {
		all = append(all, anyOf(fieldAiring, f.Airings))
	}
	if f.Station != "" {
		all = append(all, termQuery(fieldStation, stationTerm(f.Station)))
	}
	if f.Folder != "" {
		all = append(all, termQuery(fieldFolder, names.PathKey(f.Folder)))
	}
	words := names.Words(f.Text)
	if f.Text != "" && len(words) == 0 {
		return bleve.NewMatchNoneQuery()
	}
	for _, word := range words {
		prefix := bleve.NewPrefixQuery(word)
		prefix.SetField(fieldWord)
		all = append(all, prefix)
	}
	if f.GoneOnly {
		all = append(all, trueQuery(fieldGone))
	}
	if f.ConfirmedOnly {
		all = append(all, trueQuery(fieldConfirmed))
	}
	if f.Month != "" {
		all = append(all, termQuery(fieldMonth, f.Month))
	}
	// For one speaker and a long period, reading all their entries is faster than filtering them by month.
	if f.Window != nil && f.Window.Period != Always.Period && (len(f.Speakers) != 1 || f.Window.Period.Length() <= 2*366*day) {
		all = append(all, bleve.NewDisjunctionQuery(monthsQuery(*f.Window), trueQuery(fieldVague)))
	}
	if len(all) == 1 {
		return all[0]
	}
	return bleve.NewConjunctionQuery(all...)
}

func monthsQuery(w Window) query.Query {
	// These sort before and after every month, and leave out noMonth.
	first, last := "0", "a"
	if w.Period.Start != Always.Period.Start {
		first = MonthName(w.Period.Start - longestRecording)
	}
	if w.Period.End != Always.Period.End {
		last = MonthName(w.Period.End - 1)
	}
	months := bleve.NewTermRangeInclusiveQuery(first, last, new(true), new(true))
	months.SetField(fieldMonth)
	return months
}
