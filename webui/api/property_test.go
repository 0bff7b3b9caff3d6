package api

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"indexd/internal/catalog"
	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/lists"
	"indexd/internal/models"
	"indexd/internal/span"
	"indexd/internal/timeline"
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

// world is an archive that is used through the API, and what a person believes that they have told it.
type world struct {
	*site
	// turns are those of each scripted voice, by recording.
	turns       [][]span.Set
	scripts     []Script
	paths       []string
	corrections []remembered
	speakers    []int64
	// lastMerge undoes the latest merge, until the corrections change again.
	lastMerge func(*rapid.T)
	renames   int
}

func TestRandomWorkNeverLosesOrWidensACorrection(t *testing.T) {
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
	r := newSite(t)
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
		r.Settings[0].Analysis.Speakers = 0
		r.restart()
		defer r.close()
		w := &world{site: r, turns: turns, scripts: slices.Clone(scripts), paths: slices.Clone(ProgrammeFiles)}
		rt.Repeat(map[string]func(*rapid.T){
			"":              w.correctionsHold,
			"enrol a clip":  func(t *rapid.T) { w.enrolFile(t, rapid.SampledFrom(clips).Draw(t, "clip").Path) },
			"enrol a voice": w.enrolVoice,
			"correct":       w.correctSomething,
			"correct more":  w.correctSomething,
			"undo":          w.undo,
			"merge":         w.mergeTwo,
			"undo a merge":  w.undoMerge,
			"delete":        w.deleteOne,
			"move":          w.moveOne,
			"retag":         w.retag,
			"restart":       func(*rapid.T) { w.restart() },
			"re-index":      func(*rapid.T) { w.scan() },
			"analyse again": func(t *rapid.T) {
				w.Settings[0].Analysis.Speakers = rapid.IntRange(0, 4).Draw(t, "boundaries")
				w.restart()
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

func (w *world) enrolFile(t *rapid.T, path string) {
	var enrolled contract.Enrolled
	Check(w.client.Upload(w.Ctx, "/enroll/files", Values(FileEnrolment{Who: w.drawWho(t)}), []string{path}, &enrolled))
	w.meet(enrolled.Speaker.ID)
}

// drawVoice returns a voice, and a correction of all of it.
func (w *world) drawVoice(t *rapid.T, recording int) (int64, remembered) {
	voices, people := w.voicesOf(recording)
	voice := voices[rapid.IntRange(0, len(voices)-1).Draw(t, "voice")]
	return voice.ID, remembered{recording: recording, spans: voice.Turns.Spans(), person: people[voice.ID]}
}

// voicesOf lists a recording's voices, and says which scripted voice each is.
func (w *world) voicesOf(recording int) (voices []catalog.Voice, people map[int64]int) {
	id, people := w.RecordingID(w.paths[recording]), map[int64]int{}
	w.View(func(tx *catalog.Tx) {
		voices = tx.Voices(id)
		for _, voice := range voices {
			print := tx.Voiceprint(voice.ID)
			people[voice.ID] = slices.IndexFunc(w.scripts[recording].Voices, func(v Voice) bool { return slices.Equal(v.Print, print) })
		}
	})
	return voices, people
}

func (w *world) enrolVoice(t *rapid.T) {
	i := w.drawRecording(t)
	voice, made := w.drawVoice(t, i)
	enrolled, err := send[contract.Enrolled](w.site, "POST /enroll", contract.Enrolment{Who: w.drawWho(t), Clips: []contract.Clip{{VoiceID: voice}}})
	if err != nil {
		t.Skip("the voice is never alone, or part of it is someone else's and a script has no audio to cut")
	}
	w.meet(enrolled.Speaker.ID)
	made.action, made.speaker = contract.Assign, enrolled.Speaker.ID
	w.remember(t, made, w.stored()[enrolled.Decisions[0]])
}

func (w *world) correctSomething(t *rapid.T) {
	i := w.drawRecording(t)
	c := contract.Correction{Action: rapid.SampledFrom([]string{contract.Assign, contract.Confirm, contract.Reject, contract.Nobody, contract.Ignore}).Draw(t, "action"), RecordingID: w.RecordingID(w.paths[i])}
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
	stored, err := send[contract.Decision](w.site, "POST /decisions", c)
	if err != nil && c.VoiceID != 0 && strings.Contains(err.Error(), "has been corrected by itself") {
		t.Skip("narrower corrections cover the whole voice")
	}
	if Check(err); stored.Speaker != nil {
		c.SpeakerID = stored.Speaker.ID
		w.meet(c.SpeakerID)
	}
	made.action, made.speaker = c.Action, c.SpeakerID
	w.remember(t, made, stored)
}

// remember checks a new correction as it was stored. Bare spans are stored as they are. A correction
// of a voice may lack only what earlier corrections cover, and must lack the narrower ones that it contradicts.
func (w *world) remember(t *rapid.T, made remembered, stored contract.Decision) {
	spans := span.SetOf(stored.Spans)
	Equal(t, "time that was not asked for", spans.Subtract(made.spans), nil)
	missing := made.spans.Subtract(spans)
	for i, old := range w.corrections {
		if old.recording != made.recording || made.person == anyone {
			continue
		}
		missing = missing.Subtract(old.spans)
		// In the first recording nobody talks at once, so bare spans mean the voice that is there.
		if old.person != anyone || old.recording != 0 || !contradicts(old, made) || len(made.spans.Subtract(old.spans)) == 0 {
			continue
		}
		held := old.spans
		for _, later := range w.corrections[i+1:] {
			if later.recording == 0 && later.action != contract.Ignore {
				held = held.Subtract(later.spans)
			}
		}
		Equal(t, "time of a narrower correction that was overridden", spans.Intersect(held), nil)
	}
	Equal(t, "time that was dropped for no reason", missing, nil)
	made.id, made.spans = stored.ID, spans
	w.corrections, w.lastMerge = append(w.corrections, made), nil
}

func (c remembered) givesName() bool {
	return c.action == contract.Assign || c.action == contract.Confirm
}

func contradicts(a, b remembered) bool {
	if b.givesName() {
		a, b = b, a
	}
	return a.givesName() && (b.action == contract.Nobody || b.givesName() && a.speaker != b.speaker || b.action == contract.Reject && a.speaker == b.speaker)
}

// stored lists the archive's corrections by their IDs.
func (w *world) stored() map[int64]contract.Decision {
	byID := map[int64]contract.Decision{}
	for _, c := range get[Decisions](w.site, "/decisions?limit=1000").Decisions {
		byID[c.ID] = c
	}
	return byID
}

// acceptCuts takes over the spans of the corrections that a merge or a deletion may cut, but not widen.
func (w *world) acceptCuts(t *rapid.T, mayLose func(remembered) span.Set) {
	stored, before := w.stored(), slices.Clone(w.corrections)
	for i, c := range before {
		spans := span.SetOf(stored[c.id].Spans)
		Equal(t, "time that a correction gained", spans.Subtract(c.spans), nil)
		Equal(t, "time that a correction lost", c.spans.Subtract(spans).Subtract(mayLose(c)), nil)
		before[i].spans = spans
	}
	w.corrections = slices.DeleteFunc(before, func(c remembered) bool { return len(c.spans) == 0 })
}

func (w *world) undo(t *rapid.T) {
	if len(w.corrections) == 0 {
		t.Skip("there is nothing to undo")
	}
	i := rapid.IntRange(0, len(w.corrections)-1).Draw(t, "correction")
	Must(send[contract.Decision](w.site, fmt.Sprint("DELETE /decisions/", w.corrections[i].id), nil))
	speaker := w.corrections[i].speaker
	w.corrections, w.lastMerge = slices.Delete(w.corrections, i, i+1), nil
	if _, err := send[any](w.site, fmt.Sprint("GET /speakers/", speaker), nil); err != nil {
		w.forget(speaker)
	}
}

func (w *world) forget(speaker int64) {
	w.speakers = slices.DeleteFunc(w.speakers, func(id int64) bool { return id == speaker })
}

// rejectedSince is the time in which a correction, or a later one, rejects its speaker.
func (w *world) rejectedSince(c remembered) (rejected span.Set) {
	for _, r := range w.corrections {
		if r.speaker == c.speaker && r.recording == c.recording && r.action == contract.Reject && r.id >= c.id {
			rejected = rejected.Union(r.spans)
		}
	}
	return rejected
}

func (w *world) mergeTwo(t *rapid.T) {
	from, into := w.drawSpeaker(t), w.drawSpeaker(t)
	if from == into {
		t.Skip("that is one speaker")
	}
	before, path := slices.Clone(w.corrections), fmt.Sprint("/speakers/", from, "/merge")
	theirs := map[[2]int64]span.Set{}
	for _, hit := range get[contract.Results](w.site, "/search").Hits {
		theirs[[2]int64{int64(slices.Index(lists.Map(w.paths, w.File), hit.Path)), hit.SpeakerID}] = catalog.TurnsOf(hit.Turns).Spans()
	}
	for _, c := range before {
		if key := [2]int64{int64(c.recording), c.speaker}; c.givesName() {
			theirs[key] = theirs[key].Union(c.spans)
		}
	}
	Must(send[contract.Speaker](w.site, "POST "+path, Merge{Into: into}))
	// Rejecting one of the two loses the time that was the other's, and so does what it had cancelled there.
	w.acceptCuts(t, func(c remembered) span.Set {
		if c.speaker != from && c.speaker != into {
			return nil
		}
		return w.rejectedSince(c).Intersect(theirs[[2]int64{int64(c.recording), from + into - c.speaker}])
	})
	w.forget(from)
	for i := range w.corrections {
		if w.corrections[i].speaker == from {
			w.corrections[i].speaker = into
		}
	}
	w.lastMerge = func(*rapid.T) {
		Must(send[contract.Speaker](w.site, "DELETE "+path, nil))
		w.meet(from)
		w.corrections, w.lastMerge = before, nil
	}
}

func (w *world) undoMerge(t *rapid.T) {
	if w.lastMerge == nil {
		t.Skip("there is no merge to undo")
	}
	w.lastMerge(t)
}

func (w *world) deleteOne(t *rapid.T) {
	speaker := w.drawSpeaker(t)
	Check(w.client.Send(w.Ctx, http.MethodDelete, fmt.Sprint("/speakers/", speaker), nil, nil))
	w.forget(speaker)
	// Their rejections go, and with them the assignments that those had cancelled.
	w.acceptCuts(t, func(c remembered) span.Set {
		if c.speaker != speaker {
			return nil
		}
		return w.rejectedSince(c)
	})
	for i := range w.corrections {
		if w.corrections[i].speaker == speaker {
			w.corrections[i].action, w.corrections[i].speaker = catalog.Forgotten, 0
		}
	}
	w.lastMerge = nil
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
