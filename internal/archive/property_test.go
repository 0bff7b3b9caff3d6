package archive

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"indexd/internal/catalog"
	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/lists"
	"indexd/internal/models"
	"indexd/internal/roster"
	"indexd/internal/span"
	"indexd/internal/timeline"
	"indexd/speakers"
)

// The property test is seeded and runs 300 cases, or 12 with -short, unless -rapid.seed or
// -rapid.checks says otherwise.
func TestMain(m *testing.M) {
	Check(flag.Set("rapid.seed", "1"))
	Check(flag.Set("rapid.checks", "300"))
	if flag.Parse(); testing.Short() {
		Check(flag.Set("rapid.checks", "12"))
		flag.Parse()
	}
	m.Run()
}

// useRAMDisk puts the test's temporary folders in memory if it can, where a commit waits for no disk.
func useRAMDisk(t *testing.T) {
	dir, err := os.MkdirTemp("/dev/shm", "indexd-test") //nolint:usetesting // This chooses where t.TempDir is.
	if err == nil {
		t.Cleanup(func() { Check(os.RemoveAll(dir)) })
		t.Setenv("TMPDIR", dir)
	}
}

// remembered is a correction that has not been undone, as the test remembers it.
type remembered struct {
	id        int64
	recording int
	action    string
	speaker   int64
	spans     span.Set
	// person is the scripted voice that it is about, or anyone for bare spans.
	person int
}

const anyone = -1

// world is an archive, and what a person believes that they have told it.
type world struct {
	*rig
	// turns are those of each scripted voice, by recording.
	turns       [][]span.Set
	scripts     []Script
	paths       []string
	corrections []remembered
	speakers    []int64
	renames     int
}

func TestRandomWorkKeepsEveryCorrectionAndAnIndexEqualToARebuiltOne(t *testing.T) {
	useRAMDisk(t)
	// The heap is small and each start of an archive makes much garbage, so collect it less often.
	defer debug.SetGCPercent(debug.SetGCPercent(800))
	turns := make([][]span.Set, 3)
	scripts := []Script{Cast(t, "one", 2, Ada, Ben, Cleo), Cast(t, "two", 3, Ben, Ada, Dev), Cast(t, "three", 4, Cleo, Dev, Ada)}
	for n, s := range scripts {
		for i, voice := range s.Voices {
			start := voice.Turns[0].Start
			times := []float64{start, start + 12, start + 13, start + 20}
			// In all but the first recording, each later voice interjects in the one before, and starts early.
			if n > 0 && i > 0 {
				times = append([]float64{start - 21, start - 18, start - 8}, times[1:]...)
			}
			s.Voices[i] = Says(voice.Print, times...)
			turns[n] = append(turns[n], span.SetOf(s.Voices[i].Turns))
		}
	}
	clips := lists.Map([]int{Ada, Ben, Cleo, Dev}, func(person int) contract.Clip { return ClipOf(t, Take(t, person, 0)) })
	// Enrolling a voice finds that a script holds no audio. Starting ffmpeg to learn that is slow.
	t.Setenv("PATH", "")
	// Every case starts from a copy of one archive, which has indexed the three recordings.
	r := newRig(t)
	for i, s := range scripts {
		r.Put(ProgrammeFiles[i], s)
	}
	r.scan()
	r.close()
	start := filepath.Join(t.TempDir(), "start")
	copyTree(r.Data, filepath.Join(start, "data"))
	copyTree(r.Dir, filepath.Join(start, "folder"))
	rapid.Check(t, func(rt *rapid.T) {
		copyTree(filepath.Join(start, "data"), r.Data)
		copyTree(filepath.Join(start, "folder"), r.Dir)
		r.restart(func(o *Options) { o.Folders[0].Analysis.Speakers = 0 })
		defer r.close()
		w := &world{rig: r, turns: turns, scripts: slices.Clone(scripts), paths: slices.Clone(ProgrammeFiles)}
		rt.Repeat(map[string]func(*rapid.T){
			"":              w.correctionsHold,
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

// copyTree replaces a folder with a copy of another, whose files keep their times.
func copyTree(from, to string) {
	Check(os.RemoveAll(to))
	Check(os.MkdirAll(to, 0o700))
	for _, entry := range Must(os.ReadDir(from)) {
		source, target := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		switch {
		case entry.IsDir():
			copyTree(source, target)
		case filepath.Base(from) == models.KeptDir:
			// A model is large and never changes.
			Check(os.Link(source, target))
		default:
			Check(os.WriteFile(target, Must(os.ReadFile(source)), 0o600))
			Check(os.Chtimes(target, time.Time{}, Must(entry.Info()).ModTime()))
		}
	}
}

func (w *world) drawRecording(t *rapid.T) int {
	return rapid.IntRange(0, len(w.paths)-1).Draw(t, "recording")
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
	return contract.Who{Name: rapid.SampledFrom(Names).Draw(t, "name"), New: true}
}

func (w *world) meet(speaker int64) {
	if !slices.Contains(w.speakers, speaker) {
		w.speakers = append(w.speakers, speaker)
	}
}

func (w *world) enrolClip(t *rapid.T, clip contract.Clip) *contract.Enrolled {
	enrolled, err := w.Enroller.Enroll(w.Ctx, contract.Enrolment{Who: w.drawWho(t), Clips: []contract.Clip{clip}})
	if err != nil && clip.VoiceID != 0 {
		t.Skip("the voice is never alone, or part of it is someone else's and a script has no audio to cut")
	}
	w.meet(Must(enrolled, err).Speaker.ID)
	return enrolled
}

// drawVoice returns a voice, and a correction of all of it.
func (w *world) drawVoice(t *rapid.T, recording int) (int64, remembered) {
	voices, people := w.voicesOf(recording)
	voice := voices[rapid.IntRange(0, len(voices)-1).Draw(t, "voice")]
	return voice.ID, remembered{recording: recording, spans: voice.Turns.Spans(), person: people[voice.ID]}
}

// voicesOf lists a recording's voices, and says which scripted voice each is.
func (w *world) voicesOf(recording int) (voices []catalog.Voice, people map[int64]int) {
	id, people := Must(w.Recordings.Find(w.Ctx, w.File(w.paths[recording]))), map[int64]int{}
	Check(w.catalog.View(w.Ctx, func(tx *catalog.Tx) {
		voices = tx.Voices(id)
		for _, voice := range voices {
			print := tx.Voiceprint(voice.ID)
			people[voice.ID] = slices.IndexFunc(w.scripts[recording].Voices, func(v Voice) bool { return slices.Equal(v.Print, print) })
		}
	}))
	return voices, people
}

func (w *world) enrolVoice(t *rapid.T) {
	i := w.drawRecording(t)
	voice, made := w.drawVoice(t, i)
	enrolled := w.enrolClip(t, contract.Clip{VoiceID: voice})
	made.id, made.action, made.speaker = enrolled.Decisions[0], contract.Assign, enrolled.Speaker.ID
	w.corrections = append(w.corrections, made)
}

func (w *world) correctSomething(t *rapid.T) {
	i := w.drawRecording(t)
	c := contract.Correction{Action: rapid.SampledFrom([]string{contract.Assign, contract.Confirm, contract.Reject, contract.Nobody, contract.Ignore}).Draw(t, "action"), RecordingID: w.recording(w.paths[i]).ID}
	made := remembered{recording: i, person: anyone}
	if rapid.Bool().Draw(t, "whole voice") {
		c.VoiceID, made = w.drawVoice(t, i)
	} else {
		start := float64(rapid.IntRange(0, 60).Draw(t, "start"))
		c.Spans = []timeline.Span{{Start: start, End: start + float64(rapid.IntRange(1, 15).Draw(t, "length"))}}
		made.spans = span.SetOf(c.Spans)
	}
	switch c.Action {
	case contract.Assign:
		c.Who = w.drawWho(t)
	case contract.Confirm, contract.Reject:
		c.SpeakerID = w.drawSpeaker(t)
	}
	stored := Must(w.Labels.Correct(w.Ctx, c))
	if stored.Speaker != nil {
		c.SpeakerID = stored.Speaker.ID
		w.meet(c.SpeakerID)
	}
	made.id, made.action, made.speaker = stored.ID, c.Action, c.SpeakerID
	w.corrections = append(w.corrections, made)
}

func (w *world) undo(t *rapid.T) {
	if len(w.corrections) == 0 {
		t.Skip("there is nothing to undo")
	}
	i := rapid.IntRange(0, len(w.corrections)-1).Draw(t, "correction")
	Must(w.Labels.Undo(w.Ctx, w.corrections[i].id))
	speaker := w.corrections[i].speaker
	w.corrections = slices.Delete(w.corrections, i, i+1)
	if _, err := w.Library.Speaker(w.Ctx, speaker); err != nil {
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
	Must(w.Library.Merge(w.Ctx, from, into))
	w.forget(from)
	for i := range w.corrections {
		if w.corrections[i].speaker == from {
			w.corrections[i].speaker = into
		}
	}
}

func (w *world) deleteOne(t *rapid.T) {
	speaker := w.drawSpeaker(t)
	Check(w.Library.Delete(w.Ctx, speaker))
	w.forget(speaker)
	w.corrections = slices.DeleteFunc(w.corrections, func(c remembered) bool { return c.speaker == speaker && c.action == contract.Reject })
	for i := range w.corrections {
		if w.corrections[i].speaker == speaker {
			w.corrections[i].action, w.corrections[i].speaker = catalog.Forgotten, 0
		}
	}
}

func (w *world) moveOne(t *rapid.T) {
	i := w.drawRecording(t)
	w.renames++
	path := fmt.Sprintf("folder %d/%d %s.wav", w.renames, i, rapid.SampledFrom([]string{"1984", "2019-03-05_0700", "tape"}).Draw(t, "name"))
	w.Move(w.paths[i], path)
	w.paths[i] = path
	w.scan()
}

func (w *world) retag(t *rapid.T) {
	i := w.drawRecording(t)
	w.scripts[i].Tags.Title += "x"
	w.Put(w.paths[i], w.scripts[i])
	w.scan()
}

// correctionsHold asks search who speaks at each half second, and holds that against the latest correction of it.
func (w *world) correctionsHold(t *rapid.T) {
	// Half the time the next step comes while relabelling is still owed.
	if rapid.Bool().Draw(t, "settle") {
		Check(w.Settle(w.Ctx))
	}
	hits := w.search(contract.Query{}).Hits
	Equal(t, "counts", w.status().Recordings, contract.Counts{Indexed: len(w.paths)})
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
		case c.action == contract.Nobody || rejected[c.speaker]:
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
	Check(w.Settle(w.Ctx))
	want := w.search(contract.Query{})
	Equal(t, "check", Must(w.Check(w.Ctx)), &contract.CheckReport{Repaired: []string{}, Problems: []string{}})
	Check(w.catalog.View(w.Ctx, func(tx *catalog.Tx) {
		for _, print := range tx.VoiceprintsAfter(0, 100) {
			fresh := Must(roster.New(w.models).Voiceprints(tx).Score(speakers.Default(), []speakers.Voiceprint{print.Print}))[0]
			Equal(t, "candidates", scoresOf(tx.Candidates(print.Owner)), scoresOf(fresh))
		}
	}))
	dir := w.path(indexDir)
	w.close()
	Check(os.RemoveAll(dir))
	w.restart()
	Equal(t, "hits from a rebuilt index", w.search(contract.Query{}), want)
}

func scoresOf(candidates []speakers.Candidate) map[int64]float64 {
	return maps.Collect(func(yield func(int64, float64) bool) {
		for _, c := range candidates {
			yield(c.Speaker, c.Score)
		}
	})
}
