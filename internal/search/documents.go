package search

import (
	"indexd/index"
	"indexd/internal/catalog"
	"indexd/internal/folders"
	"indexd/internal/span"
	"indexd/internal/transcript"
)

// documentsOf derives the documents of some airings: for each, one per speaker and one for the rest. An airing that
// no longer exists has none.
func documentsOf(tx *catalog.Tx, airings []int64) map[int64][]index.Document {
	documents, byRecording := map[int64][]index.Document{}, map[int64][]index.Entry{}
	for _, id := range airings {
		if _, done := documents[id]; done {
			continue
		}
		documents[id] = nil
		airing, found := tx.Airing(id)
		if !found {
			continue
		}
		if byRecording[airing.Recording] == nil {
			byRecording[airing.Recording] = entriesOf(tx, airing.Recording)
		}
		entries, earlier := byRecording[airing.Recording], tx.EarlierOverlaps(id)
		place := &index.Place{Station: airing.Station, Title: airing.Title, Paths: airing.Paths, Gone: airing.Gone}
		clock := index.NewClock(airing.Aired, airing.Guessed, folders.Zone(airing.Zone), entries[0].Stretch.End)
		for _, entry := range entries {
			entry.Airing, entry.Clock = id, clock
			entry.Overlap = overlapOf(tx, &entry, earlier, span.Set{wholeRecording}, false)
			entry.Named = max(entry.Named, airing.Added)
			documents[id] = append(documents[id], index.Document{Entry: entry, Place: place})
		}
	}
	return documents
}

// entriesOf derives what all airings of a recording share. The first entry is that of Unnamed.
func entriesOf(tx *catalog.Tx, id int64) []index.Entry {
	recording, _ := tx.Recording(id)
	entries := []index.Entry{{Recording: id}}
	covered, _ := tx.Covered(id)
	for _, appearance := range tx.Appearances(id) {
		entry := summed(index.Entry{Recording: id, Speaker: appearance.Speaker}, appearance.Turns)
		if len(covered) > 0 {
			entry.Transcribed = entry.Talk - int32(transcript.Uncovered(appearance.Turns.Spans(), covered).Length())
		}
		if appearance.Speaker == catalog.Unnamed {
			entries[0] = entry
		} else {
			entry.Named = tx.Named(id, appearance.Speaker)
			entries = append(entries, entry)
		}
	}
	entries[0].Stretch = span.Span{End: max(1, recording.Duration)}
	return entries
}

// summed gives an entry the stretch, the talk times and the mean confidence of some turns.
func summed(entry index.Entry, turns catalog.Turns) index.Entry {
	talk, confirmed, confidence := turns.Sum()
	entry.Talk, entry.Confirmed, entry.Confidence = int32(talk), int32(confirmed), int16(confidence)
	if len(turns) > 0 {
		entry.Stretch = span.Span{Start: turns[0].Start, End: turns[len(turns)-1].End}
	}
	return entry
}
