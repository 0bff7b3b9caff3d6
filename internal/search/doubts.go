package search

import (
	"slices"

	"indexd/index"
	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/span"
)

// certainty is how well an airing's date serves a query.
type certainty int

const (
	// certain dates are known well enough, or do not matter to the query.
	certain certainty = iota
	guessed
	// imprecise dates are unknown, or too coarse to tell whether the airing belongs to the answer.
	imprecise
)

// certainty is the one rule for dates in searches, lists and reports.
func (p *plan) certainty(clock index.Clock) certainty {
	switch {
	case !clock.Vague() || !p.needsDates():
		return certain
	case !clock.Dated || p.window.Undecided(clock):
		return imprecise
	case p.byMonth && clock.Days > 31 && p.window.Period.Intersect(clock.Period()).Length() > 0:
		return imprecise
	case clock.Guessed:
		return guessed
	}
	return certain
}

func (p *plan) needsDates() bool { return p.byMonth || p.window != index.Always }

// counts reports whether airings of this certainty are part of the answer.
func (p *plan) counts(s certainty) bool { return s == certain || s == guessed && p.includeGuessed }

// windowFor gives the window that cuts an entry. Any part of an imprecise one may lie in the query's.
func (p *plan) windowFor(s certainty) index.Window {
	if s == imprecise {
		return index.Always
	}
	return p.window
}

// doubts adds up the entries that match a query, or may, by a date that is not certain.
type doubts struct{ guessed, imprecise amount }

func (d *doubts) note(s certainty, entry *index.Entry) {
	if s == certain {
		return
	}
	talk := entry.Talk
	if entry.Speaker == index.Unnamed {
		talk = 0 // The entry stands for a whole airing.
	}
	if s == guessed {
		d.guessed.add(entry.Airing, talk)
	} else {
		d.imprecise.add(entry.Airing, talk)
	}
}

func (p *plan) caveats(tx *catalog.Tx, d doubts) contract.Caveats {
	return contract.Caveats{
		Unknown: p.unknown, Imprecise: d.imprecise.show(tx),
		Guessed: d.guessed.show(tx), GuessedIncluded: p.includeGuessed || !p.needsDates(),
	}
}

// amount is talk time in milliseconds, and the airings that it is in.
type amount struct {
	talk    int64
	airings []int64
}

func (a *amount) add(airing int64, talk int32) {
	a.talk, a.airings = a.talk+int64(talk), append(a.airings, airing)
}

func (a *amount) distinct() []int64 {
	slices.Sort(a.airings)
	a.airings = slices.Compact(a.airings)
	return a.airings
}

func (a *amount) show(tx *catalog.Tx) contract.Affected {
	airings := a.distinct()
	affected := contract.Affected{Airings: len(airings), Seconds: span.Seconds(a.talk)}
	for _, id := range contract.PageOf(airings, contract.Page{Limit: 3}) {
		if airing, found := tx.Airing(id); found {
			affected.Examples = append(affected.Examples, airing.Paths[0])
		}
	}
	return affected
}
