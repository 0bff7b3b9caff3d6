package archive

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/lists"
	"indexd/internal/roster"
	"indexd/internal/span"
	"indexd/internal/timeline"
	"indexd/speakers"
)

// The property test is seeded and short, unless -rapid.seed or -rapid.checks says otherwise.
func init() {
	check(flag.Set("rapid.seed", "1"))
	check(flag.Set("rapid.checks", "12"))
}

// word is a standing decision, as the test remembers it.
type word struct {
	id        int64
	recording int
	action    string
	speaker   int64
	spans     span.Set
	// person is the scripted voice that it was said of, or anyone for bare spans.
	person int
}

const anyone = -1

// world is an archive, and what a person believes that they have told it.
type world struct {
	*rig
	scripts  []script
	paths    []string
	words    []word
	speakers []int64
	renames  int
}

func TestRandomWorkKeepsEveryDecisionAndAnIndexEqualToARebuiltOne(t *testing.T) {
	scripts := []script{cast(t, "one", 2, ada, ben, cleo), cast(t, "two", 3, ben, ada, dev), cast(t, "three", 4, cleo, dev, ada)}
	for n, s := range scripts {
		for i, voice := range s.Voices {
			start := voice.Turns[0].Start
			times := []float64{start, start + 12, start + 13, start + 20}
			// In all but the first recording, each later voice interjects in the one before, and starts early.
			if n > 0 && i > 0 {
				times = append([]float64{start - 21, start - 18, start - 8}, times[1:]...)
			}
			s.Voices[i] = says(voice.Print, times...)
		}
	}
	clips := lists.Map([]int{ada, ben, cleo, dev}, func(person int) contract.Clip { return clipOf(t, take(t, person, 0)) })
	rapid.Check(t, func(rt *rapid.T) {
		w := &world{rig: newRig(t), scripts: slices.Clone(scripts)}
		defer w.close()
		for i, s := range scripts {
			w.paths = append(w.paths, fmt.Sprintf("%d 2019-03-0%d.wav", i, i+1))
			w.put(w.paths[i], s)
		}
		w.scan()
		rt.Repeat(map[string]func(*rapid.T){
			"":              w.decisionsHold,
			"enrol a clip":  func(t *rapid.T) { w.enrolClip(t, rapid.SampledFrom(clips).Draw(t, "clip")) },
			"enrol a voice": w.enrolVoice,
			"correct":       w.correctSomething,
			"correct more":  w.correctSomething,
			"undo":          w.undo,
			"merge":         w.mergeTwo,
			"delete":        w.deleteOne,
			"move":          w.moveOne,
			"retag":         w.retag,
			"restart":       func(*rapid.T) { w.restart() },
			"re-index":      func(*rapid.T) { w.scan() },
			"analyse again": func(t *rapid.T) {
				w.restart(func(o *Options) { o.Folders[0].Analysis.Speakers = rapid.IntRange(0, 4).Draw(t, "boundaries") })
				w.scan()
			},
		})
		w.derivedDataIsRight(rt)
	})
}

func (w *world) drawRecording(t *rapid.T) (int, *contract.Recording) {
	i := rapid.IntRange(0, len(w.paths)-1).Draw(t, "recording")
	return i, w.recording(w.paths[i])
}

func (w *world) drawSpeaker(t *rapid.T) int64 {
	if len(w.speakers) == 0 {
		t.Skip("nobody is there")
	}
	return rapid.SampledFrom(w.speakers).Draw(t, "speaker")
}

func (w *world) drawWho(t *rapid.T) contract.Who {
	if len(w.speakers) > 0 && rapid.Bool().Draw(t, "known") {
		return contract.Who{SpeakerID: w.drawSpeaker(t)}
	}
	return contract.Who{Name: rapid.SampledFrom(peopleNames).Draw(t, "name"), New: true}
}

func (w *world) meet(speaker int64) {
	if !slices.Contains(w.speakers, speaker) {
		w.speakers = append(w.speakers, speaker)
	}
}

func (w *world) enrolClip(t *rapid.T, clip contract.Clip) *contract.Enrolled {
	enrolled, err := w.Enroller.Enroll(w.ctx, contract.Enrolment{Who: w.drawWho(t), Clips: []contract.Clip{clip}})
	if err != nil && clip.VoiceID != 0 {
		t.Skip("the voice is never alone, or part of it is someone else's and a script has no audio to cut")
	}
	w.meet(must(enrolled, err).Speaker.ID)
	return enrolled
}

// drawVoice returns a voice, and a word on all of it.
func (w *world) drawVoice(t *rapid.T, recording int) (int64, word) {
	voices, people := w.voicesOf(recording)
	voice := voices[rapid.IntRange(0, len(voices)-1).Draw(t, "voice")]
	return voice.ID, word{recording: recording, spans: voice.Turns.Spans(), person: people[voice.ID]}
}

// voicesOf lists a recording's voices, and says which scripted voice each is.
func (w *world) voicesOf(recording int) (voices []catalog.Voice, people map[int64]int) {
	id, people := must(w.Recordings.Find(w.ctx, w.file(w.paths[recording]))), map[int64]int{}
	check(w.catalog.View(w.ctx, func(tx *catalog.Tx) {
		voices = tx.Voices(id)
		for _, voice := range voices {
			print := tx.Voiceprint(voice.ID)
			people[voice.ID] = slices.IndexFunc(w.scripts[recording].Voices, func(v scriptedVoice) bool { return slices.Equal(v.Print, print) })
		}
	}))
	return voices, people
}

func (w *world) enrolVoice(t *rapid.T) {
	i, _ := w.drawRecording(t)
	voice, said := w.drawVoice(t, i)
	enrolled := w.enrolClip(t, contract.Clip{VoiceID: voice})
	said.id, said.action, said.speaker = enrolled.Decisions[0], contract.Assign, enrolled.Speaker.ID
	w.words = append(w.words, said)
}

func (w *world) correctSomething(t *rapid.T) {
	i, recording := w.drawRecording(t)
	c := contract.Correction{Action: rapid.SampledFrom([]string{contract.Assign, contract.Confirm, contract.Reject, contract.Nobody, contract.Ignore}).Draw(t, "action"), RecordingID: recording.ID}
	said := word{recording: i, person: anyone}
	if rapid.Bool().Draw(t, "whole voice") {
		c.VoiceID, said = w.drawVoice(t, i)
	} else {
		start := float64(rapid.IntRange(0, 60).Draw(t, "start"))
		c.Spans = []timeline.Span{{Start: start, End: start + float64(rapid.IntRange(1, 15).Draw(t, "length"))}}
		said.spans = span.SetOf(c.Spans)
	}
	switch c.Action {
	case contract.Assign:
		c.Who = w.drawWho(t)
	case contract.Confirm, contract.Reject:
		c.SpeakerID = w.drawSpeaker(t)
	}
	decision := must(w.Labels.Correct(w.ctx, c))
	if decision.Speaker != nil {
		c.SpeakerID = decision.Speaker.ID
		w.meet(c.SpeakerID)
	}
	said.id, said.action, said.speaker = decision.ID, c.Action, c.SpeakerID
	w.words = append(w.words, said)
}

func (w *world) undo(t *rapid.T) {
	if len(w.words) == 0 {
		t.Skip("there is nothing to undo")
	}
	i := rapid.IntRange(0, len(w.words)-1).Draw(t, "decision")
	must(w.Labels.Undo(w.ctx, w.words[i].id))
	speaker := w.words[i].speaker
	w.words = slices.Delete(w.words, i, i+1)
	if _, err := w.Library.Speaker(w.ctx, speaker); err != nil {
		w.forget(speaker)
	}
}

func (w *world) forget(speaker int64) {
	w.speakers = slices.DeleteFunc(w.speakers, func(id int64) bool { return id == speaker })
}

func (w *world) mergeTwo(t *rapid.T) {
	from, into := w.drawSpeaker(t), w.drawSpeaker(t)
	if from == into {
		t.Skip("that is one speaker")
	}
	must(w.Library.Merge(w.ctx, from, into))
	w.forget(from)
	for i := range w.words {
		if w.words[i].speaker == from {
			w.words[i].speaker = into
		}
	}
}

func (w *world) deleteOne(t *rapid.T) {
	speaker := w.drawSpeaker(t)
	check(w.Library.Delete(w.ctx, speaker))
	w.forget(speaker)
	w.words = slices.DeleteFunc(w.words, func(d word) bool { return d.speaker == speaker && d.action == contract.Reject })
	for i := range w.words {
		if w.words[i].speaker == speaker {
			w.words[i].action, w.words[i].speaker = catalog.Forgotten, 0
		}
	}
}

func (w *world) moveOne(t *rapid.T) {
	i, _ := w.drawRecording(t)
	w.renames++
	path := fmt.Sprintf("folder %d/%d %s.wav", w.renames, i, rapid.SampledFrom([]string{"1984", "2019-03-05_0700", "tape"}).Draw(t, "name"))
	w.move(w.paths[i], path)
	w.paths[i] = path
	w.scan()
}

func (w *world) retag(t *rapid.T) {
	i, _ := w.drawRecording(t)
	w.scripts[i].Tags.Title += "x"
	w.put(w.paths[i], w.scripts[i])
	w.scan()
}

// decisionsHold asks search who speaks at each half second, and holds that against the latest word on it.
func (w *world) decisionsHold(t *rapid.T) {
	// Half the time the next step comes while relabelling is still owed.
	if rapid.Bool().Draw(t, "settle") {
		check(w.Settle(w.ctx))
	}
	hits := w.search(contract.Query{}).Hits
	equal(t, "counts", w.status().Recordings, contract.Counts{Indexed: len(w.paths)})
	for i, path := range w.paths {
		_, people := w.voicesOf(i)
		for moment := int64(100); moment < 75_000; moment += 500 {
			heard := map[int64]timeline.Turn{}
			for _, hit := range hits {
				for _, turn := range hit.Turns {
					if hit.Path == w.file(path) && span.Millis(turn.Start) <= moment && moment < span.Millis(turn.End) {
						equal(t, "an earlier turn of the speaker at this moment", heard[hit.SpeakerID], timeline.Turn{})
						heard[hit.SpeakerID] = turn
					}
				}
			}
			if complaint := w.complaint(i, moment, heard, people); complaint != "" {
				t.Fatalf("%s at %d ms has %+v, but %s", path, moment, heard, complaint)
			}
		}
	}
}

// complaint holds the speakers who are heard at a moment against the words on each person who talks then.
func (w *world) complaint(recording int, moment int64, heard map[int64]timeline.Turn, people map[int64]int) string {
	words := slices.DeleteFunc(slices.Clone(w.words), func(d word) bool {
		return d.recording != recording || d.action == contract.Ignore || len(d.spans.Within(span.Span{Start: moment, End: moment + 1})) == 0
	})
	talking, sure := w.scripts[recording].talkingAt(moment)
	if recording > 0 && !sure {
		return ""
	}
	if len(talking) < 2 {
		if len(heard) > 1 {
			return "only one person talks"
		}
		for speaker, turn := range heard {
			return objection(words, speaker, turn.Confirmed)
		}
		return objection(words, 0, false)
	}
	// Bare spans may mean either person.
	if slices.ContainsFunc(words, func(d word) bool { return d.person == anyone }) {
		return ""
	}
	for _, person := range talking {
		own := slices.DeleteFunc(slices.Clone(words), func(d word) bool { return d.person != person })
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
func (s script) talkingAt(moment int64) (people []int, sure bool) {
	sure = true
	for person, voice := range s.Voices {
		switch span.SetOf(voice.Turns).Within(span.Span{Start: moment - 1000, End: moment + 1}).Length() {
		case 0:
		case 1001:
			people = append(people, person)
		default:
			sure = false
		}
	}
	return people, sure
}

// objection holds a speaker, or 0 for nobody, against the words on some speech.
func objection(words []word, speaker int64, confirmed bool) string {
	rejected := map[int64]bool{}
	for _, d := range slices.Backward(words) {
		switch {
		case d.action == contract.Reject && d.speaker == speaker:
			return "they were rejected"
		case d.action == contract.Reject:
			rejected[d.speaker] = true
			continue
		case d.action == catalog.Forgotten:
		case d.action == contract.Nobody || rejected[d.speaker]:
			if speaker != 0 {
				return "it was left to nobody"
			}
		case speaker != d.speaker || !confirmed:
			return fmt.Sprint("it was given to ", d.speaker)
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
	check(w.Settle(w.ctx))
	want := w.search(contract.Query{})
	equal(t, "check", must(w.Check(w.ctx)), &contract.CheckReport{Repaired: []string{}, Problems: []string{}})
	check(w.catalog.View(w.ctx, func(tx *catalog.Tx) {
		for _, print := range tx.VoiceprintsAfter(0, 100) {
			fresh := must(roster.New(w.models).Voiceprints(tx).Score(speakers.Default(), []speakers.Voiceprint{print.Print}))[0]
			equal(t, "candidates", scoresOf(tx.Candidates(print.Owner)), scoresOf(fresh))
		}
	}))
	dir := w.path(indexDir)
	w.close()
	check(os.RemoveAll(dir))
	w.restart()
	equal(t, "hits from a rebuilt index", w.search(contract.Query{}), want)
}

func scoresOf(candidates []speakers.Candidate) map[int64]float64 {
	return maps.Collect(func(yield func(int64, float64) bool) {
		for _, c := range candidates {
			yield(c.Speaker, c.Score)
		}
	})
}
