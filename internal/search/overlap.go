package search

import (
	"math"
	"slices"

	"indexd/index"
	"indexd/internal/catalog"
	"indexd/internal/span"
)

// A logger starts each file before it ends the last, so that nothing is lost. Talk at one moment on one station
// counts once, in the file that began first. This goes speaker by speaker, so talk that only the later file's
// analysis found still counts.

// overlapOf measures what the earlier airings hold too of an entry's talk in part of its recording.
func overlapOf(tx *catalog.Tx, entry *index.Entry, earlier []catalog.Overlap, part span.Set, confirmedOnly bool) (overlap index.Overlap) {
	if len(earlier) == 0 {
		return overlap
	}
	var audio span.Span
	var talk, confirmed span.Set
	for _, other := range earlier {
		audio.End = max(audio.End, other.Duration-other.Lead)
		all, sure := spansOf(tx.Appearance(other.Recording, entry.Speaker), -other.Lead)
		talk, confirmed = talk.Union(all), confirmed.Union(sure)
	}
	own, ownConfirmed := spansOf(tx.Appearance(entry.Recording, entry.Speaker).Within(part), 0)
	overlap.Talk, overlap.Confirmed = int32(own.Intersect(talk).Length()), int32(ownConfirmed.Intersect(confirmed).Length())
	if confirmedOnly {
		overlap.Talk = overlap.Confirmed
	}
	if entry.Speaker == index.Unnamed {
		overlap.Audio = int32(part.Within(audio.Intersect(entry.Stretch)).Length())
	}
	if overlap != (index.Overlap{}) {
		overlap.With = index.Several
		if len(earlier) == 1 {
			overlap.With = earlier[0].Airing
		}
	}
	return overlap
}

// spansOf gives the time of all turns and of the confirmed ones, moved by some milliseconds.
func spansOf(turns catalog.Turns, shift int64) (all, confirmed span.Set) {
	for _, turn := range turns {
		moved := span.Span{Start: turn.Start + shift, End: turn.End + shift}
		if all = all.Append(moved); turn.Confirmed {
			confirmed = confirmed.Append(moved)
		}
	}
	return all, confirmed
}

// wholeRecording covers any recording.
var wholeRecording = span.Span{End: math.MaxInt32}

// overlap is an entry's overlap within a window. Only the chosen airings count,
// unless that is nil. The figures in the index serve unless the window or the choice cuts through the overlap.
func (p *plan) overlap(tx *catalog.Tx, entry *index.Entry, window index.Window, chosen map[int64]bool) index.Overlap {
	overlap, covered := entry.Overlap, lengthIn(entry, window)
	if covered == 0 || overlap.With != index.Several && chosen != nil && !chosen[overlap.With] {
		return index.Overlap{}
	}
	if covered < entry.Stretch.Length() || overlap.With == index.Several && chosen != nil {
		earlier := slices.DeleteFunc(tx.EarlierOverlaps(entry.Airing), func(o catalog.Overlap) bool { return chosen != nil && !chosen[o.Airing] })
		return overlapOf(tx, entry, earlier, window.Cut(nil, entry.Clock, wholeRecording), p.filter.ConfirmedOnly)
	}
	if p.filter.ConfirmedOnly {
		overlap.Talk = overlap.Confirmed
	}
	return overlap
}
