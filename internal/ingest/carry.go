package ingest

import (
	"slices"

	"indexd/internal/align"
	"indexd/internal/catalog"
	"indexd/internal/label"
)

// carry takes a person's work from a file's earlier audio to the recording that has its audio now.
// If that is another recording, the earlier one keeps its work while a file holds it, and otherwise ends.
func (r *arrival) carry(tx *catalog.Tx, former predecessor, to int64) {
	from := former.Recording
	leaves := from == to || !tx.HasFiles(from)
	corrections := tx.Corrections(from)
	lost, lostText := r.retime(tx, former, corrections), r.carryWords(tx, former, to)
	ids := map[int64]int64{}
	if from == to {
		tx.DeleteLostParts(from)
		for _, c := range corrections {
			ids[c.ID] = tx.PutCorrection(c)
		}
	} else {
		ids = inherit(tx, corrections, to, leaves)
	}
	for _, parts := range lost {
		for i := range parts.List {
			parts.List[i].Correction = ids[parts.List[i].Correction]
		}
		parts.List = slices.DeleteFunc(parts.List, func(part catalog.Part) bool { return part.Correction == 0 })
		tx.AddLostParts(to, parts)
	}
	for _, parts := range lostText {
		tx.AddLostParts(to, parts)
	}
	if leaves {
		moveSamples(tx, former, to)
	}
	if leaves && from != to {
		tx.MoveDateChanges(from, to)
		tx.DeleteRecording(from)
	}
	// A correction that came may be about a sample's speech.
	tx.MarkLabels(to)
}

// retime gives corrections the times that their speech has now, with the parts that were lost before
// and are back. It returns the parts whose audio is not there. A correction may be left with no spans.
func (r *arrival) retime(tx *catalog.Tx, former predecessor, corrections []catalog.Correction) (lost []catalog.Parts) {
	byID := map[int64]*catalog.Correction{}
	current := catalog.Parts{Loudness: former.audio.Loudness, Duration: former.audio.Duration}
	for i, c := range corrections {
		current.List = append(current.List, catalog.Part{Correction: c.ID, Spans: c.Spans, Own: c.Own, Others: c.Others, Waived: c.Waived})
		corrections[i].Spans, corrections[i].Own, corrections[i].Others, corrections[i].Waived = nil, nil, nil, nil
		byID[c.ID] = &corrections[i]
	}
	move := func(parts catalog.Parts, m align.Map) {
		left := catalog.Parts{Loudness: parts.Loudness, Duration: parts.Duration}
		for _, part := range parts.List {
			c := byID[part.Correction]
			if c == nil {
				continue
			}
			spans, missing := m.Move(part.Spans)
			own, _ := m.Move(part.Own)
			others, _ := m.Move(part.Others)
			c.Spans, c.Own, c.Others = c.Spans.Union(spans), c.Own.Union(own), c.Others.Union(others)
			var waivedMissing catalog.Waived
			for merge, set := range part.Waived {
				found, gone := m.Move(set)
				c.Waived.Add(merge, found)
				waivedMissing.Add(merge, gone)
			}
			if part.Spans, part.Waived = missing, waivedMissing; len(missing)+len(waivedMissing) > 0 {
				left.List = append(left.List, part)
			}
		}
		lost = append(lost, left)
	}
	r.eachLost(tx, former, move)
	move(current, former.moved)
	return lost
}

// eachLost visits the parts that earlier edits took away, with where their audio lies now.
func (r *arrival) eachLost(tx *catalog.Tx, former predecessor, visit func(catalog.Parts, align.Map)) {
	for _, parts := range tx.LostParts(former.Recording) {
		found := r.versions.find(align.Earlier{Loudness: parts.Loudness, Duration: parts.Duration}, false)
		if !found.mostly {
			found.Map = nil
		}
		visit(parts, found.Map)
	}
}

// inherit moves or copies another recording's corrections to one, and returns their IDs there. It passes
// over those that the recording has, or had until an undo: a mirror brings them again when it catches up.
// A copy is known by when it was made.
func inherit(tx *catalog.Tx, corrections []catalog.Correction, to int64, move bool) (ids map[int64]int64) {
	ids = map[int64]int64{}
	own, had := tx.Corrections(to), tx.Inherited(to)
	for _, c := range corrections {
		id := c.ID
		if i := slices.IndexFunc(own, func(o catalog.Correction) bool {
			return o.Made == c.Made && o.Action == c.Action && o.Speaker == c.Speaker
		}); i >= 0 {
			if move {
				tx.MoveSamples(c.Recording, id, own[i].ID)
			}
			continue
		}
		if slices.Contains(had, c.Made) || !move && len(c.Spans)+len(c.Waived) == 0 {
			continue
		}
		if !move {
			c.ID = 0
		}
		// The higher ID wins, so this correction must keep off what a later one with a lower ID says.
		// And one of a voice leaves alone what was said about single turns, unless it was made in sight of that.
		for _, other := range own {
			later := other.Made > c.Made && (!move || other.ID < id)
			narrower := other.Scope == catalog.OfSpans && c.Scope == catalog.OfVoice && len(c.Spans.Subtract(other.Spans)) > 0 &&
				!slices.ContainsFunc(corrections, func(seen catalog.Correction) bool { return seen.Made == other.Made })
			if (later || narrower) && label.Contradict(c, other) {
				c.Spans = c.Spans.Subtract(other.Spans)
			}
		}
		c.Recording, c.Analysis = to, 0
		ids[id] = tx.PutCorrection(c)
		tx.AddInherited(to, c.Made)
	}
	return ids
}

// moveSamples keeps samples tied to their speech. A sample's stored audio is its spans joined, so one
// that has lost some of them, or their order, stays as a sample of no recording.
func moveSamples(tx *catalog.Tx, former predecessor, to int64) {
	for _, sample := range tx.SamplesFrom(former.Recording) {
		spans, tied := former.moved.MoveWhole(sample.Spans)
		if sample.Digest == "" {
			spans, _ = former.moved.Move(sample.Spans)
			tied = len(spans) > 0
		}
		if sample.Recording = 0; tied {
			sample.Recording, sample.Spans = to, spans
		}
		tx.PutSample(sample)
	}
}
