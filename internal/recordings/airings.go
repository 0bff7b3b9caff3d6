package recordings

import (
	"cmp"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"indexd/internal/airdate"
	"indexd/internal/catalog"
	"indexd/internal/label"
	"indexd/internal/lists"
	"indexd/internal/names"
)

// SameDate reports that one date lies within the other, as 1984-06-02 does in 1984, and 1984 in 1980s.
func SameDate(a, b string) bool {
	a, b = strings.TrimSuffix(a, "0s"), strings.TrimSuffix(b, "0s")
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}

// airedFile is a file with the broadcast that it stands for, once corrections are applied.
type airedFile struct {
	catalog.File
	aired catalog.Broadcast
}

func (f airedFile) precision() airdate.Precision { return airdate.PrecisionOf(f.aired.Aired) }

// undated reports a date that indexd guessed. One that a person gave as approximate still tells a repeat.
func (f airedFile) undated() bool {
	return f.aired.Guessed && f.aired.Source != string(airdate.FromCorrection)
}

// Regroup sorts a recording's files into airings: one for each station and date.
func Regroup(tx *catalog.Tx, id int64) {
	recording, found := tx.Recording(id)
	if !found {
		return
	}
	old, groups := tx.Airings(id), groupFiles(airedFiles(tx.Files(id)))
	saveAirings(tx, recording, groups, old)
	if len(old) > 0 && len(groups) == 0 {
		label.Relabel(tx, id)
	}
}

// RegroupEach is Regroup for a set of recordings, in the order of their IDs.
func RegroupEach(tx *catalog.Tx, ids map[int64]bool) {
	for _, id := range slices.Sorted(maps.Keys(ids)) {
		Regroup(tx, id)
	}
}

// RegroupFile is Regroup after one file was added, stored again or marked as gone. For a file that is dated to the
// day or better it reads only the airings that may change, so a jingle's 20,000th airing costs no more than its first.
func RegroupFile(tx *catalog.Tx, file catalog.File) {
	recording, found := tx.Recording(file.Recording)
	airing, listed := tx.Airing(file.Airing)
	date := cmp.Or(file.FixedAired, file.Aired)
	exact := (file.FixedAired != "" || !file.Guessed) && airdate.PrecisionOf(date) >= airdate.Day
	// A file that leaves its airing, or brings a correction along, may move the files of any other.
	stays := listed && airing.Recording == file.Recording && airing.Station == file.Station && airing.Aired == date
	isNew := file.Airing == 0 && file.FixedAired == ""
	var files []airedFile
	if found && exact && (stays || isNew) {
		files = airedFiles(tx.FilesAround(file))
	}
	// The file may also be excluded, or take another date from a corrected copy.
	if !slices.ContainsFunc(files, func(f airedFile) bool { return f.Path == file.Path && f.State == file.State && f.aired.Aired == date }) {
		Regroup(tx, file.Recording)
		return
	}
	var old []catalog.Airing
	for _, id := range slices.Compact(slices.Sorted(slices.Values(lists.Map(files, func(f airedFile) int64 { return f.Airing })))) {
		if airing, found := tx.Airing(id); found {
			old = append(old, airing)
		}
	}
	saveAirings(tx, recording, groupFiles(files), old)
}

// groupFiles makes a group for each airing. The files must come with the best dates first, since a file with a vaguer
// date may be a copy of one before it:
//
//   - A guess cannot show that there was a repeat, so it joins any airing of its station.
//   - A day joins an airing of that day.
//   - A month, a year or a decade has room for a repeat. It joins an airing in that period only if one of that
//     airing's files has the same name.
func groupFiles(files []airedFile) (groups [][]airedFile) {
	type key struct{ station, date, name string }
	known := map[key]int{}
	for _, file := range files {
		station, date := file.Station, file.aired.Aired
		name := names.Stem(file.Path)
		if file.undated() {
			date = ""
		}
		i, found := known[key{station, date, name}]
		if !found {
			i, found = known[key{station, date, ""}]
		}
		if !found {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], file)
		keys := []key{{station, "", ""}}
		if !found {
			keys = append(keys, key{station, date, ""}, key{station, dayOf(date), ""})
		}
		for _, period := range airdate.PeriodsAround(date) {
			keys = append(keys, key{station, period, name})
		}
		for _, k := range keys {
			if _, taken := known[k]; !taken {
				known[k] = i
			}
		}
	}
	return groups
}

// saveAirings makes the groups the airings in place of the old ones.
func saveAirings(tx *catalog.Tx, recording catalog.Recording, groups [][]airedFile, old []catalog.Airing) {
	unclaimed, before := map[int64]catalog.Airing{}, make([]catalog.Airing, len(groups))
	for _, airing := range old {
		unclaimed[airing.ID] = airing
	}
	// Links name an airing by its ID. That stays with the file that gives the date, and not with a copy that moves.
	for _, leaders := range []int{1, math.MaxInt} {
		for i, group := range groups {
			for _, file := range group[:min(leaders, len(group))] {
				if airing, found := unclaimed[file.Airing]; found && before[i].ID == 0 {
					before[i] = airing
					delete(unclaimed, airing.ID)
				}
			}
		}
	}
	now := make([]catalog.Airing, len(groups))
	for i, group := range groups {
		airing := airingOf(recording, group)
		airing.ID, airing.Added = before[i].ID, cmp.Or(before[i].Added, time.Now().UnixMilli())
		if !reflect.DeepEqual(airing, before[i]) {
			airing.ID = tx.PutAiring(airing)
		}
		saveGroup(tx, group, airing.ID)
		now[i] = airing
	}
	for id := range unclaimed {
		tx.DeleteAiring(id)
	}
	// A voice group counts the days on which it is heard.
	if !maps.Equal(daysOf(old), daysOf(now)) {
		tx.MarkVoiceGroups(recording.ID)
	}
}

// dayOf drops the time of day from a date.
func dayOf(date string) string { return date[:min(len(date), len(time.DateOnly))] }

func daysOf(airings []catalog.Airing) map[string]bool {
	days := map[string]bool{}
	for _, airing := range airings {
		days[dayOf(airing.Aired)] = true
	}
	return days
}

// airedFiles lists the files that are not excluded, those with the best dates first.
func airedFiles(files []catalog.File) (list []airedFile) {
	// A copy has the same wrong date as the file that was corrected.
	corrected := map[[2]string]string{}
	for _, file := range files {
		if key := [2]string{file.Station, file.Aired}; corrected[key] == "" {
			corrected[key] = file.FixedAired
		}
	}
	for _, file := range files {
		if file.State == catalog.Excluded {
			continue
		}
		aired, fixed := file.Broadcast, file.FixedAired
		if fixed == "" && !file.Guessed {
			fixed = corrected[[2]string{file.Station, file.Aired}]
		}
		if fixed != "" {
			aired.Source = string(airdate.FromCorrection)
			aired.Aired, aired.Guessed = strings.CutPrefix(fixed, airdate.CircaPrefix)
		}
		list = append(list, airedFile{file, aired})
	}
	slices.SortFunc(list, func(a, b airedFile) int {
		return cmp.Or(lists.TrueFirst(!a.undated(), !b.undated()), cmp.Compare(b.precision(), a.precision()), cmp.Compare(a.aired.Aired, b.aired.Aired),
			lists.TrueFirst(!a.aired.Guessed, !b.aired.Guessed), lists.TrueFirst(a.FixedAired != "", b.FixedAired != ""), cmp.Compare(a.Path, b.Path))
	})
	return list
}

// bestFirst orders a recording's files: those that are there, the one that was analysed, the largest.
func bestFirst(recording catalog.Recording) func(a, b catalog.File) int {
	return func(a, b catalog.File) int {
		return cmp.Or(lists.TrueFirst(a.State == catalog.Present, b.State == catalog.Present), lists.TrueFirst(a.Audio == recording.Audio, b.Audio == recording.Audio),
			cmp.Compare(b.Size, a.Size), cmp.Compare(a.Path, b.Path))
	}
}

// airingOf sums up a group, and puts its best file first.
func airingOf(recording catalog.Recording, group []airedFile) catalog.Airing {
	airing := catalog.Airing{Recording: recording.ID, Broadcast: group[0].aired}
	order := bestFirst(recording)
	slices.SortFunc(group, func(a, b airedFile) int { return order(a.File, b.File) })
	airing.Gone = group[0].State == catalog.Gone
	var title, fixedTitle string
	listed := map[string]bool{}
	for _, file := range group {
		if file.State == group[0].State && !listed[file.Path] {
			airing.Paths, listed[file.Path] = append(airing.Paths, file.Path), true
		}
		title, fixedTitle = cmp.Or(title, file.Title), cmp.Or(fixedTitle, file.FixedTitle)
	}
	airing.Title = cmp.Or(fixedTitle, title)
	return airing
}

// saveGroup ties files to their airing. The row of a copy that has gone is deleted while another
// copy remains, unless only that row gives the date. Its corrected date and title pass to the best file.
func saveGroup(tx *catalog.Tx, group []airedFile, airing int64) {
	best := &group[0]
	before := best.File
	for _, file := range group[1:] {
		dateKept := file.undated() || file.FixedAired != "" || !best.undated() && best.precision() >= file.precision()
		if file.State == catalog.Gone && best.State == catalog.Present && dateKept {
			best.FixedAired, best.FixedTitle = cmp.Or(best.FixedAired, file.FixedAired), cmp.Or(best.FixedTitle, file.FixedTitle)
			tx.DeleteFile(file.ID)
		} else if file.Airing != airing {
			file.Airing = airing
			tx.PutFile(file.File)
		}
	}
	if best.Airing = airing; best.File != before {
		tx.PutFile(best.File)
	}
}
