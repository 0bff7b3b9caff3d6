package ingest

import (
	"cmp"
	"math"
	"slices"

	"indexd/internal/catalog"
	"indexd/internal/label"
	"indexd/internal/lists"
	"indexd/internal/recordings"
	"indexd/internal/span"
)

// sameLength is by how many milliseconds a lossy copy may differ, through its codec's padding.
const sameLength = 1000

// formerFiles lists the files of the same audio, and of audio that this one has grown from.
func formerFiles(tx *catalog.Tx, file Analysed) (files []catalog.File) {
	fingerprint := file.Result.Fingerprint
	if known, found := tx.Audio(fingerprint.Sum); found {
		files = tx.Files(known.Recording)
	}
	for _, known := range tx.AudioWithOpening(fingerprint.Opening) {
		if known.Sum != fingerprint.Sum && fingerprint.Extends(known.Stem) {
			files = append(files, tx.Files(known.Recording)...)
		}
	}
	return files
}

// mayHaveBeen tells a move from a repeat: a file that is moved keeps its time or its airing.
func mayHaveBeen(file, old catalog.File) bool {
	return file.Stamp == old.Stamp || file.Path == old.Path && file.Audio == old.Audio ||
		file.Station == old.Station && (old.Guessed || !file.Guessed && recordings.SameDate(file.Aired, old.Aired))
}

// place finds the recording that a file holds, or makes one, and puts the file in the catalog.
func place(tx *catalog.Tx, r arrival, again bool) error {
	known, isKnown := tx.Audio(r.row.Audio)
	if !isKnown && r.Result.Analysis == nil {
		return errOutdated
	}
	id, touched := known.Recording, []int64{}
	former, earlier := r.formerRow(tx)
	if replaced, found := tx.FileAt(r.Path); found && replaced.ID != former.ID {
		replaced.State = catalog.Gone
		tx.PutFile(replaced)
		touched = append(touched, replaced.Recording)
	}
	tx.DeleteFile(former.ID)
	r.row.Airing, r.row.FixedAired, r.row.FixedTitle = former.Airing, former.FixedAired, former.FixedTitle

	fresh := again && r.Result.Analysis != nil
	if !isKnown {
		if id, fresh = r.otherEncoding(tx); id == 0 && earlier && !hasCopyOf(tx, former) {
			id = former.Recording
			tx.DeleteAudio(id)
		}
	}
	if fresh {
		id = r.putAnalysis(tx, id)
	}
	if !isKnown {
		tx.AddAudio(catalog.Audio{Sum: r.row.Audio, Opening: r.Result.Fingerprint.Opening, Stem: r.Result.Fingerprint.Stem, Recording: id})
	}
	r.row.Recording = id
	tx.PutFile(r.row)
	if earlier && former.Recording != id {
		inherit(tx, former.Recording, id)
		touched = append(touched, former.Recording)
	}
	for _, recording := range slices.Compact(append(touched, id)) {
		recordings.Regroup(tx, recording)
	}
	label.Relabel(tx, id)
	return nil
}

// formerRow finds the row that this file had before it was moved, retagged or changed, if any.
// It is earlier if that was other audio: the start of this, or this in another encoding.
func (r arrival) formerRow(tx *catalog.Tx) (former catalog.File, earlier bool) {
	inPlace, found := tx.FileAt(r.Path)
	if found && inPlace.Audio == r.row.Audio {
		return inPlace, false
	}
	if found && r.continues(tx, inPlace) {
		return inPlace, true
	}
	rank := func(old catalog.File) int {
		return slices.Index([]bool{old.Path == r.Path, old.Stamp == r.row.Stamp, old.Audio == r.row.Audio, true}, true)
	}
	files := slices.DeleteFunc(formerFiles(tx, r.Analysed), func(old catalog.File) bool { return !r.vanished[old.ID] })
	if len(files) == 0 {
		return former, false
	}
	former = slices.MinFunc(files, func(a, b catalog.File) int { return cmp.Compare(rank(a), rank(b)) })
	return former, former.Audio != r.row.Audio
}

// continues reports that the file at this path was appended to, or saved again in another way.
func (r arrival) continues(tx *catalog.Tx, old catalog.File) bool {
	recording, _ := tx.Recording(old.Recording)
	if known, found := tx.Audio(old.Audio); found && (r.Result.Fingerprint.Extends(known.Stem) || known.Stem == "" && r.Size > old.Size) {
		return true
	}
	// Audio that is known already was not analysed, so its loudness comes from the catalog.
	if known, found := tx.Audio(r.row.Audio); found {
		return known.Recording == old.Recording
	}
	return span.Millis(r.Result.Analysis.Duration) > recording.Duration-sameLength && startsAlike(tx.Outline(old.Recording).Loudness, r.Result.Analysis.Loudness)
}

// otherEncoding finds the recording of which this file is a master or an access copy: one with a file of
// the same stem, date and length, that sounds the same. The larger file's analysis is the one kept.
func (r arrival) otherEncoding(tx *catalog.Tx) (recording int64, better bool) {
	analysis := r.Result.Analysis
	for _, other := range tx.PossibleCopies(r.row, span.Millis(analysis.Duration), sameLength) {
		if (other.Guessed || r.row.Guessed || recordings.SameDate(other.Aired, r.row.Aired)) && startsAlike(tx.Outline(other.Recording).Loudness, analysis.Loudness) {
			return other.Recording, !slices.ContainsFunc(tx.Files(other.Recording), func(f catalog.File) bool { return f.Size >= r.Size })
		}
	}
	return 0, true
}

func hasCopyOf(tx *catalog.Tx, file catalog.File) bool {
	return slices.ContainsFunc(tx.Files(file.Recording), func(f catalog.File) bool { return f.Audio == file.Audio })
}

// inherit gives a recording the corrections about an earlier state of it. That one ends if no file holds it.
func inherit(tx *catalog.Tx, from, to int64) {
	ends := len(tx.Files(from)) == 0
	for _, correction := range tx.Corrections(from) {
		if !ends {
			correction.ID = 0
		}
		correction.Recording, correction.Analysis = to, 0
		tx.PutCorrection(correction)
	}
	if ends {
		for _, sample := range tx.SamplesFrom(from) {
			sample.Recording = to
			tx.PutSample(sample)
		}
		tx.DeleteRecording(from)
	}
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
