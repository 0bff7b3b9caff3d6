package api

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"pgregory.net/rapid"

	"indexd/internal/catalog"
	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/roster"
	"indexd/internal/span"
	"indexd/internal/timeline"
	"indexd/speakers"
)

// correctionsHold asks search who speaks at each half second, and holds that against the latest correction of it.
func (w *world) correctionsHold(t *rapid.T) {
	// Half the time the next step comes while relabelling is still owed.
	if rapid.Bool().Draw(t, "settle") {
		w.settle()
	}
	stored := w.stored()
	Equal(t, "the number of corrections", len(stored), len(w.corrections))
	for _, c := range w.corrections {
		Equal(t, "the spans of a correction", span.SetOf(stored[c.id].Spans), c.spans)
		Equal(t, "the speaker of a correction", cmp.Or(stored[c.id].Speaker, &contract.SpeakerRef{}).ID, c.speaker)
	}
	hits := get[contract.Results](w.site, "/search").Hits
	Equal(t, "counts", get[contract.Status](w.site, "/status").Recordings, contract.Counts{Indexed: len(w.paths)})
	for i, path := range w.paths {
		_, people := w.voicesOf(i)
		file, heard := w.File(path), map[int64]timeline.Turn{}
		for moment := int64(100); moment < 75_000; moment += 500 {
			clear(heard)
			for _, hit := range hits {
				for _, turn := range hit.Turns {
					if hit.Path == file && span.Millis(turn.Start) <= moment && moment < span.Millis(turn.End) {
						if earlier, twice := heard[hit.SpeakerID]; twice {
							t.Fatalf("%s at %d ms has two turns of one speaker: %+v and %+v", path, moment, earlier, turn)
						}
						heard[hit.SpeakerID] = turn
					}
				}
			}
			if complaint := w.complaint(i, moment, heard, people); complaint != "" {
				w.View(func(tx *catalog.Tx) { t.Logf("the corrections are %+v", tx.Corrections(w.RecordingID(path))) })
				t.Fatalf("%s at %d ms has %+v, but %s", path, moment, heard, complaint)
			}
		}
	}
}

// complaint holds the speakers who are heard at a moment against the corrections of each person who talks then.
func (w *world) complaint(recording int, moment int64, heard map[int64]timeline.Turn, people map[int64]int) string {
	corrections := slices.DeleteFunc(slices.Clone(w.corrections), func(c remembered) bool {
		return c.recording != recording || c.action == contract.Ignore || len(c.spans.Within(span.Span{Start: moment, End: moment + 1})) == 0
	})
	talking, sure := talkingAt(w.turns[recording], moment)
	if recording > 0 && !sure {
		return ""
	}
	if len(talking) < 2 {
		if len(heard) > 1 {
			return "only one person talks"
		}
		for speaker, turn := range heard {
			return objection(corrections, speaker, turn.Confirmed)
		}
		return objection(corrections, 0, false)
	}
	// Bare spans may mean either person.
	if slices.ContainsFunc(corrections, func(c remembered) bool { return c.person == anyone }) {
		return ""
	}
	for _, person := range talking {
		own := slices.DeleteFunc(slices.Clone(corrections), func(c remembered) bool { return c.person != person })
		complaint := objection(own, 0, false)
		for speaker, turn := range heard {
			if people[turn.VoiceID] == person {
				complaint = objection(own, speaker, turn.Confirmed)
				break
			}
			// Where both were given one name, only one of them has the turn.
			if turn.Confirmed && objection(own, speaker, true) == "" {
				complaint = ""
			}
		}
		if complaint != "" {
			return fmt.Sprint("for person ", person, " ", complaint)
		}
	}
	return ""
}

// talkingAt lists who talks at a moment. That is sure unless an analysis may move a boundary past it.
func talkingAt(voices []span.Set, moment int64) (people []int, sure bool) {
	sure = true
	for person, voice := range voices {
		switch voice.Within(span.Span{Start: moment - 1000, End: moment + 1}).Length() {
		case 0:
		case 1001:
			people = append(people, person)
		default:
			sure = false
		}
	}
	return people, sure
}

// objection holds a speaker, or 0 for nobody, against the corrections of some speech.
func objection(corrections []remembered, speaker int64, confirmed bool) string {
	rejected := map[int64]bool{}
	for _, c := range slices.Backward(corrections) {
		switch {
		case c.action == contract.Reject && c.speaker == speaker:
			return "they were rejected"
		case c.action == contract.Reject:
			rejected[c.speaker] = true
			continue
		case c.action == catalog.Forgotten:
		case rejected[c.speaker]:
			// The rejection has cancelled this, so the correction before it counts.
			continue
		case c.action == contract.Nobody:
			if speaker != 0 {
				return "it was left to nobody"
			}
		case speaker != c.speaker || !confirmed:
			return fmt.Sprint("it was given to ", c.speaker)
		default:
			return ""
		}
		break
	}
	if confirmed {
		return "nobody confirmed that"
	}
	return ""
}

// derivedDataIsRight compares what was kept up step by step with what is derived afresh.
func (w *world) derivedDataIsRight(t *rapid.T) {
	w.settle()
	want := get[contract.Results](w.site, "/search")
	Equal(t, "check", Must(send[contract.CheckReport](w.site, "POST /check", nil)), contract.CheckReport{Repaired: []string{}, Problems: []string{}})
	w.View(func(tx *catalog.Tx) {
		for _, print := range tx.VoiceprintsAfter(0, 100) {
			fresh := Must(roster.New(w.Models).Voiceprints(tx).Score(speakers.Default(), []speakers.Voiceprint{print.Print}))[0]
			Equal(t, "candidates", scoresOf(tx.Candidates(print.Owner)), scoresOf(fresh))
		}
	})
	w.close()
	Check(os.RemoveAll(filepath.Join(w.Data, "index")))
	w.restart()
	Equal(t, "hits from a rebuilt index", get[contract.Results](w.site, "/search"), want)
}

func scoresOf(candidates []speakers.Candidate) map[int64]float64 {
	return maps.Collect(func(yield func(int64, float64) bool) {
		for _, c := range candidates {
			yield(c.Speaker, c.Score)
		}
	})
}
