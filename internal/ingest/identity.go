package ingest

import (
	"cmp"
	"math"
	"slices"

	"indexd/internal/align"
	"indexd/internal/catalog"
	"indexd/internal/label"
	"indexd/internal/lists"
	"indexd/internal/recordings"
	"indexd/internal/span"
)

// sameLength is by how many milliseconds a lossy copy may differ, through its codec's padding.
const sameLength = 1000

// formerFiles lists the files that this one may have been elsewhere: those of the same audio, of audio
// that it has grown from, and of the same bytes that were read in another way.
func (r *arrival) formerFiles(tx *catalog.Tx) (files []catalog.File) {
	fingerprint := r.Result.Fingerprint
	if known, found := tx.Audio(fingerprint.Sum); found {
		files = tx.FilesAiredLike(known.Recording, r.row)
	} else {
		files = slices.DeleteFunc(tx.FilesLike(r.Path, r.row.Stamp), func(old catalog.File) bool { return !r.hasBytesOf(old) })
	}
	for _, known := range tx.AudioWithOpening(fingerprint.Opening) {
		if known.Sum != fingerprint.Sum && fingerprint.Extends(known.Stem) {
			files = append(files, tx.FilesAiredLike(known.Recording, r.row)...)
		}
	}
	return slices.DeleteFunc(files, func(old catalog.File) bool { return !mayHaveBeen(r.row, old) })
}

// hasBytesOf reports that this file is an old one, unchanged. If its audio differs, it was read in another way.
func (r *arrival) hasBytesOf(old catalog.File) bool {
	if old.Digest == "" {
		return old.Stamp == r.row.Stamp && (old.Changed == 0 || old.Changed == r.row.Changed || old.Path != r.Path)
	}
	return old.Stamp == r.row.Stamp && old.Digest == r.row.Digest
}

// mayHaveBeen tells a move from a repeat: a file that is moved keeps its time or its airing.
func mayHaveBeen(file, old catalog.File) bool {
	return file.Stamp == old.Stamp || file.Path == old.Path && file.Audio == old.Audio ||
		file.Station == old.Station && (old.Guessed || !file.Guessed && recordings.SameDate(file.Aired, old.Aired))
}

// place finds the recording that a file holds, or makes one, and puts the file in the catalog.
func place(tx *catalog.Tx, r *arrival, again bool) error {
	known, isKnown := tx.Audio(r.row.Audio)
	if !isKnown && r.Result.Analysis == nil {
		return errOutdated
	}
	former := r.predecessor(tx)
	if replaced, found := tx.FileAt(r.Path); found && replaced.ID != former.ID {
		markGone(tx, r.Path)
	}
	displaced := r.displaced[former.ID]
	if displaced {
		// This may be a backup of a file that was then edited, and the edit needs the row to find its corrections.
		// So the row stays as a copy of this file, and goes without trace if its path holds something else.
		former.Broadcast = r.row.Broadcast
		tx.PutFile(former.File)
	} else {
		tx.DeleteFile(former.ID)
	}
	r.row.Airing, r.row.FixedAired, r.row.FixedTitle = former.Airing, former.FixedAired, former.FixedTitle
	if former.earlier {
		// An airing's corrections may be held by any of its files, and this one may now leave the others.
		for _, other := range tx.Files(former.Recording) {
			if other.Airing == former.Airing {
				r.row.FixedAired, r.row.FixedTitle = cmp.Or(r.row.FixedAired, other.FixedAired), cmp.Or(r.row.FixedTitle, other.FixedTitle)
			}
		}
	}

	id, fresh := known.Recording, again && r.Result.Analysis != nil
	if !isKnown {
		id, fresh = r.recordingOfNewAudio(tx, former)
	}
	wasShown := tx.HasAirings(id)
	if fresh {
		id = r.putAnalysis(tx, id)
	}
	if !isKnown {
		tx.AddAudio(catalog.Audio{Sum: r.row.Audio, Opening: r.Result.Fingerprint.Opening, Stem: r.Result.Fingerprint.Stem, Recording: id})
	}
	r.row.Recording = id
	tx.PutFile(r.row)
	carried := former.earlier && (fresh || former.Recording != id)
	if carried {
		r.carry(tx, former, id)
		recordings.Regroup(tx, former.Recording)
	}
	// One more airing of a jingle must not cost as much as all the others.
	if !fresh && !carried && !displaced && wasShown {
		recordings.RegroupFile(tx, r.row)
		return r.versions.missed
	}
	recordings.Regroup(tx, id)
	label.Relabel(tx, id)
	return r.versions.missed
}

// predecessor is the row that a file had before it was moved, retagged or changed.
type predecessor struct {
	catalog.File
	// earlier is set if its recording had other audio: before an edit, or read in another way.
	// Then audio describes that, and moved says where it lies now.
	earlier bool
	audio   align.Earlier
	moved   align.Map
	// grown is set if audio was only added to its end.
	grown bool
}

// predecessor is empty if the file is new.
func (r *arrival) predecessor(tx *catalog.Tx) predecessor {
	known, _ := tx.Audio(r.row.Audio)
	for _, old := range r.formerRows(tx) {
		if old.Recording == known.Recording {
			return predecessor{File: old}
		}
		if moved, same := r.follows(tx, old); same {
			return predecessor{old, true, earlierAudio(tx, old.Recording), moved, r.extends(tx, old)}
		}
	}
	return predecessor{}
}

// formerRows lists the rows that this file may have had, the likeliest first.
func (r *arrival) formerRows(tx *catalog.Tx) (files []catalog.File) {
	if len(r.vanished) > 0 {
		files = slices.DeleteFunc(r.formerFiles(tx), func(old catalog.File) bool { return !r.vanished[old.ID] })
	}
	rank := func(old catalog.File) int {
		sameTime := old.Stamp == r.row.Stamp
		return slices.Index([]bool{old.Path == r.Path, sameTime && old.Aired == r.row.Aired, sameTime, old.Audio == r.row.Audio, true}, true)
	}
	slices.SortStableFunc(files, func(a, b catalog.File) int { return cmp.Compare(rank(a), rank(b)) })
	if inPlace, found := tx.FileAt(r.Path); found {
		return slices.Insert(files, 0, inPlace)
	}
	// An editor may take a file away for a while, or leave it unreadable, before it saves the new version.
	gone := tx.GoneFilesAt(r.Path)
	return append(files, gone[:min(1, len(gone))]...)
}

// follows reports that this file is a later version of an old one, and says where the old audio lies in it.
func (r *arrival) follows(tx *catalog.Tx, old catalog.File) (moved align.Map, same bool) {
	audio := earlierAudio(tx, old.Recording)
	unmoved := align.Unmoved(audio.Duration)
	if r.extends(tx, old) {
		return unmoved, true
	}
	found := r.versions.find(audio, r.readsMoreOf(old))
	// Heavy processing hides single seconds from the alignment, but not the rise and fall of the whole.
	if !found.Shifts() && r.versions.duration > audio.Duration-sameLength && startsAlike(audio.Loudness, r.versions.loudness) {
		return unmoved, true
	}
	return found.Map, found.mostly || r.hasBytesOf(old)
}

// extends reports that audio was appended to an old file. One of under two seconds has no stem to tell by.
func (r *arrival) extends(tx *catalog.Tx, old catalog.File) bool {
	known, found := tx.Audio(old.Audio)
	return found && (r.Result.Fingerprint.Extends(known.Stem) || known.Stem == "" && r.Size > old.Size)
}

// readsMoreOf reports that this file is an old one, of which no fewer tracks and channels are read.
func (r *arrival) readsMoreOf(old catalog.File) bool {
	return r.hasBytesOf(old) && (r.row.Track == 0 || r.row.Track == old.Track) && (r.row.Channel == 0 || r.row.Channel == old.Channel)
}

// recordingOfNewAudio finds the recording that unknown audio belongs to, or 0, and says whether this
// file's analysis is to be the recording's. The predecessor's row is already deleted.
func (r *arrival) recordingOfNewAudio(tx *catalog.Tx, former predecessor) (id int64, fresh bool) {
	if recording, _ := tx.Recording(former.Recording); former.earlier && r.hasBytesOf(former.File) && former.Audio == recording.Audio {
		// The copies are likely to read in the new way too. One that does not will become a recording of its own.
		tx.ForgetAudio(former.Audio)
		for _, other := range recordings.PresentFiles(tx, recording) {
			if _, queued := tx.JobAt(other.Path); !queued && other.Audio == former.Audio {
				tx.AddJob(other.Path, other.Stamp, catalog.Backlog)
			}
		}
		return recording.ID, true
	}
	if id, fresh = r.otherEncoding(tx); id == 0 && former.earlier && !tx.HasFiles(former.Recording) {
		tx.DeleteAudio(former.Recording)
		return former.Recording, true
	}
	return id, fresh
}

// otherEncoding finds the recording of which this file is a master or an access copy: one with a file of
// the same stem, date and length, that sounds the same. The larger file's analysis is the one kept.
func (r *arrival) otherEncoding(tx *catalog.Tx) (recording int64, better bool) {
	analysis := r.Result.Analysis
	for _, other := range tx.PossibleCopies(r.row, span.Millis(analysis.Duration), sameLength) {
		if (other.Guessed || r.row.Guessed || recordings.SameDate(other.Aired, r.row.Aired)) && startsAlike(tx.Outline(other.Recording).Loudness, analysis.Loudness) {
			return other.Recording, !slices.ContainsFunc(tx.Files(other.Recording), func(f catalog.File) bool { return f.Size >= r.Size })
		}
	}
	return 0, true
}

// startsAlike reports that two loudness outlines rise and fall together for as long as both last,
// whatever their gain. Every half minute must, so that a regional opt-out tells two programmes apart.
func startsAlike(a, b []byte) bool {
	const block, fewest = 30, 8
	// The last second may be only part of one.
	n := min(len(a), len(b)) - 1
	if n < fewest {
		return n > 0 && slices.EqualFunc(a[:n], b[:n], func(x, y byte) bool { return max(x, y)-min(x, y) <= 1 })
	}
	x, y := amplitudes(a[:n]), amplitudes(b[:n])
	for start := 0; start < n; start += block {
		end := min(start+block, n)
		var sum, power, mismatch float64
		first := max(0, end-block)
		for i := first; i < end; i++ {
			sum, power, mismatch = sum+x[i], power+x[i]*x[i], mismatch+(x[i]-y[i])*(x[i]-y[i])
		}
		seconds := float64(end - first)
		variation := power - sum*sum/seconds
		// The second term allows for rounding to whole decibels, and the third for a codec's noise in silence.
		if mismatch > 0.2*variation+0.006*power+1e-4*seconds {
			return false
		}
	}
	return true
}

// amplitudes turns decibels into amplitudes with a mean of 1.
func amplitudes(decibels []byte) []float64 {
	values, mean := lists.Map(decibels, func(db byte) float64 { return math.Pow(10, float64(db)/20) }), 0.0
	for _, value := range values {
		mean += value / float64(len(values))
	}
	return lists.Map(values, func(value float64) float64 { return value / mean })
}
