package search

import (
	"fmt"
	"slices"
	"strings"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/lists"
	"indexd/internal/names"
)

func (p plan) unknownSpeaker(q contract.Query) string {
	switch {
	case len(p.meant) > 0:
		return ""
	case q.SpeakerID != 0:
		return fmt.Sprintf("there is no speaker %d", q.SpeakerID)
	}
	return unknown("speaker", q.Speaker, p.ofSpeakers(func(s contract.SpeakerRef) string { return s.Name }))
}

func (p plan) unknownGroup(group string) string {
	return unknown("group", group, p.ofSpeakers(func(s contract.SpeakerRef) string { return s.Group }))
}

func (p plan) ofSpeakers(field func(contract.SpeakerRef) string) func() []string {
	return func() []string {
		return lists.Map(p.names.Sorted, func(id int64) string { return field(p.names.Refs[id]) })
	}
}

// unknownStation accepts a station that has a folder but no recordings yet.
func (s *Searcher) unknownStation(tx *catalog.Tx, station string) string {
	return unknown("station", station, func() []string {
		stations := tx.Stations()
		for _, folder := range s.folders {
			stations = append(stations, folder.Station)
		}
		return stations
	})
}

// unknown says that a name is not among the known ones, and what it may mean. It is empty if the name is known or
// was not given. Most queries give none, so the names are listed only on demand.
func unknown(what, typed string, list func() []string) string {
	spelling := names.Spelling(typed)
	if spelling == "" {
		return ""
	}
	known := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(list()))), func(name string) bool { return name == "" })
	if slices.ContainsFunc(known, func(name string) bool { return names.Spelling(name) == spelling }) {
		return ""
	}
	const few = 8
	message := fmt.Sprintf("no %s is called %q", what, names.Tidy(typed))
	if near := names.Near(typed, known); len(near) > 0 {
		return fmt.Sprintf("%s: it may be %s", message, strings.Join(near, " or "))
	} else if len(known) > 0 && len(known) <= few {
		return fmt.Sprintf("%s: the %ss are %s", message, what, strings.Join(known, ", "))
	}
	return message
}
