package recordings

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"

	"indexd/internal/airdate"
	"indexd/internal/catalog"
	"indexd/internal/label"
	"indexd/internal/lists"
)

// SameDate reports that one date lies within the other, as 1984-06-02 does in 1984.
func SameDate(a, b string) bool { return strings.HasPrefix(a, b) || strings.HasPrefix(b, a) }

// airedFile is a file with the broadcast that it stands for, once corrections are applied.
type airedFile struct {
	catalog.File
	aired catalog.Broadcast
}

// Regroup sorts a recording's files into airings: one for each station and date. A file whose date
// is a guess joins any airing of its station, since a guess cannot show that there was a repeat.
func Regroup(tx *catalog.Tx, id int64) {
	recording, found := tx.Recording(id)
	if !found {
		return
	}
	var groups [][]airedFile
	for _, file := range airedFiles(tx.Files(id)) {
		i := slices.IndexFunc(groups, func(group []airedFile) bool {
			return group[0].Station == file.Station && (file.aired.Guessed || SameDate(group[0].aired.Aired, file.aired.Aired))
		})
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], file)
	}
	old := tx.Airings(id)
	changed, wasListed := false, len(old) > 0
	for _, group := range groups {
		airing := airingOf(recording, group)
		var before catalog.Airing
		if i := slices.IndexFunc(old, func(o catalog.Airing) bool {
			return slices.ContainsFunc(group, func(f airedFile) bool { return f.Airing == o.ID })
		}); i >= 0 {
			before = old[i]
			old = slices.Delete(old, i, i+1)
		}
		airing.ID, airing.Added = before.ID, cmp.Or(before.Added, time.Now().UnixMilli())
		if !reflect.DeepEqual(airing, before) {
			airing.ID, changed = tx.PutAiring(airing), true
		}
		saveGroup(tx, group, airing.ID)
	}
	for _, airing := range old {
		tx.DeleteAiring(airing.ID)
		changed = true
	}
	if changed {
		tx.MarkEntries(id)
		tx.MarkVoiceGroups(id)
	}
	if wasListed && len(groups) == 0 {
		label.Relabel(tx, id)
	}
}

// airedFiles lists the files that are not excluded, those with the best dates first.
func airedFiles(files []catalog.File) (list []airedFile) {
	for _, file := range files {
		if file.State == catalog.Excluded {
			continue
		}
		aired, fixed := file.Broadcast, file.FixedAired
		for _, other := range files {
			// A copy has the same wrong date as the file that was corrected.
			if fixed == "" && !file.Guessed && other.Station == file.Station && other.Aired == file.Aired {
				fixed = other.FixedAired
			}
		}
		if fixed != "" {
			aired.Aired, aired.Source, aired.Guessed = fixed, string(airdate.FromCorrection), false
		}
		list = append(list, airedFile{file, aired})
	}
	slices.SortFunc(list, func(a, b airedFile) int {
		return cmp.Or(lists.TrueFirst(!a.aired.Guessed, !b.aired.Guessed), cmp.Compare(len(b.aired.Aired), len(a.aired.Aired)),
			cmp.Compare(a.aired.Aired, b.aired.Aired), lists.TrueFirst(a.FixedAired != "", b.FixedAired != ""), cmp.Compare(a.Path, b.Path))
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
	for _, file := range group {
		if file.State == group[0].State && !slices.Contains(airing.Paths, file.Path) {
			airing.Paths = append(airing.Paths, file.Path)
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
		dateKept := file.aired.Guessed || file.FixedAired != "" || !best.aired.Guessed && len(best.aired.Aired) >= len(file.aired.Aired)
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

// RegroupFile is Regroup after one file was added, stored again or marked as gone.
func RegroupFile(tx *catalog.Tx, file catalog.File) { Regroup(tx, file.Recording) }
