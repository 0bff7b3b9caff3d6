package main

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"indexd/internal/contract"
	"indexd/internal/network/networktest"
	"indexd/internal/timeline"
)

func TestInvariant12WhatTheReleasedVersionStoredOpensWhole(t *testing.T) {
	for tier, withNetwork := range map[string]bool{"built in": false, "network": true} {
		t.Run(tier, func(t *testing.T) {
			w := workWithReleasedVersion(t, withNetwork)
			stored, oldModel := w.everything(), printed[contract.Status](w.site, "status").Model
			w.binary = ""

			// analyze only reads, so it meets the folder before any migration.
			if got := w.run("analyze", w.file(tuesday)); !strings.Contains(got, "Ada_Okafor") {
				t.Errorf("analyze did not name Ada:\n%s", got)
			}
			w.expectWhole("the data folder", stored)
			w.expectLibraryImports()

			original := w.data
			w.data = filepath.Join(t.TempDir(), "restored")
			w.run("restore", w.backup)
			if withNetwork {
				w.run("models", "get", "--from", networktest.Dir(t))
			}
			w.expectWhole("the restored backup", stored)
			w.expectNewSpeakerIsFound()

			w.data = original
			w.expectDaemonCatchesUp(oldModel, withNetwork)
		})
	}
}

// everything is all that the commands show of the archive, by command.
func (w releasedWork) everything() map[string]any {
	shown := map[string]any{}
	show := func(args ...string) { shown[strings.Join(args, " ")] = printed[any](w.site, args...) }
	for _, command := range []string{"search", "totals", "speakers", "recordings", "decisions"} {
		show(command)
	}
	for _, airing := range printed[contract.RecordingList](w.site, "recordings").Airings {
		show("recordings", "show", fmt.Sprint(airing.RecordingID))
	}
	for _, speaker := range printed[contract.SpeakerList](w.site, "speakers").Speakers {
		show("speakers", "show", speaker.Name)
		for _, sample := range printed[contract.Speaker](w.site, "speakers", "show", speaker.Name).Samples {
			if id := fmt.Sprint(sample.ID); sample.HasAudio {
				shown["samples play "+id] = sha256.Sum256([]byte(w.run("samples", "play", id)))
			}
		}
	}
	return shown
}

// differences lists what old JSON has and new JSON lacks. New fields are allowed, and so are
// another confidence and another number for an unknown voice, which are derived.
func differences(path string, old, now any) (list []string) {
	switch old := old.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for name, value := range old {
			if name != "confidence" {
				list = append(list, differences(path+"."+name, value, fields[name])...)
			}
		}
		return list
	case []any:
		if items, _ := now.([]any); len(items) == len(old) {
			for i := range old {
				list = append(list, differences(fmt.Sprintf("%s[%d]", path, i), old[i], items[i])...)
			}
			return list
		}
	default:
		if old == now || isUnknownLabel(old) && isUnknownLabel(now) {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s was %v and is %v", path, old, now)}
}

func isUnknownLabel(value any) bool {
	label, _ := value.(string)
	return strings.HasPrefix(label, "unknown-")
}

func (w releasedWork) expectWhole(what string, stored map[string]any) {
	w.Helper()
	changed := differences("", stored, w.everything())
	w.expectNoDamage(what)
	if changed = append(changed, differences("after check", stored, w.everything())...); len(changed) > 0 {
		w.Errorf("%s is not as it was:\n%s", what, strings.Join(changed, "\n"))
	}
}

func (w releasedWork) expectNoDamage(what string) {
	w.Helper()
	if report := w.run("check"); report != "No damage found.\n" {
		w.Errorf("check of %s says: %s", what, report)
	}
}

func (w releasedWork) expectLibraryImports() {
	fresh := newSite(w.T)
	fresh.run("library", "import", w.library)
	var got []string
	for _, s := range printed[contract.SpeakerList](fresh, "speakers").Speakers {
		got = append(got, fmt.Sprintf("%s %q %q %q %d", s.Name, s.Aliases, s.Group, s.Note, s.SampleCount))
	}
	want := []string{ada + ` ["A. O."] "Presenters" "Mornings since 1990" 1`, ben + ` [] "" "" 1`, `Eve [] "" "" 1`}
	if !slices.Equal(got, want) {
		w.Errorf("the library file gave %q, want %q", got, want)
	}
	if got := fresh.run("analyze", w.file(tuesday)); !strings.Contains(got, "Ada_Okafor") {
		w.Errorf("the imported library did not name Ada:\n%s", got)
	}
}

func (w releasedWork) expectNewSpeakerIsFound() {
	clip := filepath.Join(w.TempDir(), "clip.wav")
	cut(w.T, "enrol/reader-6313/clip", 0, 40, clip)
	w.run("enroll", "Gus", clip)
	found := appearances(printed[contract.Results](w.site, "search", "Gus"))
	if want := []string{"Gus in " + shelfTalk, "Gus in " + goneFile}; !slices.Equal(found, want) {
		w.Errorf("a new speaker gave %q, want %q", found, want)
	}
	// Ada's clip is known to be hers only if her sample has a voiceprint under the present model.
	cut(w.T, "enrol/reader-3663/clip", 0, 30, clip)
	if enrolled := w.run("enroll", "Twin", clip, "--json"); !strings.Contains(enrolled, "it sounds like "+ada) {
		w.Errorf("enrolling Ada under another name gave %s", enrolled)
	}
}

// expectDaemonCatchesUp starts the daemon, which must analyse again whatever it can if the model is
// another, and lose no name and no correction on the way.
func (w releasedWork) expectDaemonCatchesUp(oldModel string, withNetwork bool) {
	var whileOffline, inTheEnd []string
	model := w.presentModel()
	switch {
	case model != oldModel:
		// Dee has no sample for another model while the shelf is offline, so Saturday must wait.
		whileOffline, inTheEnd = []string{shelfTalk, shelfDebut, saturday, goneFile}, []string{goneFile}
	case withNetwork:
		whileOffline, inTheEnd = []string{goneFile}, []string{goneFile}
	}
	names, decisions := appearances(printed[contract.Results](w.site, "search")), w.run("decisions", "--json")
	d := w.serve()
	awaitOutdated := func(want []string) {
		w.Helper()
		d.await(fmt.Sprintf("only %q have an older model", want), func() bool {
			found := appearances(fetch[contract.Results](d, "/search"))
			for _, name := range names {
				if !slices.Contains(found, name) {
					w.Fatalf("%q has disappeared from %q", name, found)
				}
			}
			status := fetch[contract.Status](d, "/status")
			return status.Model == model && !status.Reindex.Running && !status.RelabelPending && slices.Equal(olderFiles(d), want)
		})
	}
	awaitOutdated(whileOffline)
	for _, hit := range fetch[contract.Results](d, "/search").Hits {
		if want := !hit.Confirmed && slices.Contains(whileOffline, filepath.Base(hit.Path)); hit.OlderModel != want {
			w.Errorf("older_model should be %v in %+v", want, hit)
		}
	}
	w.expectCorrectionsHold(decisions)
	if len(whileOffline) > 0 {
		gone := fetch[contract.RecordingList](d, "/recordings?gone=true").Airings[0]
		d.expect(at("recordings", gone.RecordingID), "An older model")
	}
	if marked := strings.Contains(w.run("search", "Dee"), "(older model)"); marked != (model != oldModel) {
		w.Errorf("search marks Dee's hits as an older model's: %v", marked)
	}
	if model != oldModel {
		d.expect("/?speaker=Dee", ">older model<")
		d.expect("/api/v1/status", "no usable sample of Dee")
	}

	w.move(w.shelf+".away", w.shelf)
	w.run("reindex")
	awaitOutdated(inTheEnd)
	if !printed[contract.Speaker](w.site, "speakers", "show", "Dee").Samples[0].HasAudio {
		w.Error("Dee's sample was not fetched")
	}
	w.expectNoDamage("the upgraded folder")
}

// presentModel is the model with which this build analyses in the data folder.
func (w releasedWork) presentModel() string {
	_, rest, _ := strings.Cut(w.run("analyze", w.file(saturday), "--format", "json"), `"model":"`)
	model, _, _ := strings.Cut(rest, `"`)
	return model
}

func (w releasedWork) expectCorrectionsHold(decisions string) {
	if now := w.run("decisions", "--json"); now != decisions {
		w.Errorf("the corrections were\n%s\nand are\n%s", decisions, now)
	}
	hits := printed[contract.Results](w.site, "search").Hits
	for _, moment := range []struct {
		file    string
		seconds float64
		want    string
	}{
		{tuesday, 7, "Flo"}, {tuesday, 15, ada}, {tuesday, 28, ""}, {tuesday, 40, ben}, {repeat, 7, "Flo"},
		{monday, 4, ""}, {monday, 20, "Eve"}, {monday, 40, ""},
	} {
		var got string
		for _, hit := range hits {
			if hit.Path == w.file(moment.file) && covers(hit.Turns, moment.seconds) {
				got += hit.Speaker
			}
		}
		if got != moment.want {
			w.Errorf("%s at %g s has %q, want %q", moment.file, moment.seconds, got, moment.want)
		}
	}
	recording := printed[contract.Recording](w.site, "recordings", "show", w.file(monday))
	ignored := slices.ContainsFunc(recording.Lanes, func(lane contract.Lane) bool { return lane.Ignored && covers(lane.Turns, 40) })
	if airing := recording.Airings[0]; !ignored || airing.Title != "The last hour" || !strings.HasPrefix(*airing.Aired, "1999-12-31T23:00") {
		w.Errorf("Monday has lost its ignored voice, its title or its date: %+v", recording)
	}
}

// olderFiles lists the files whose recordings an older model analysed.
func olderFiles(d *process) (names []string) {
	for _, airing := range fetch[contract.RecordingList](d, "/recordings").Airings {
		if fetch[contract.Recording](d, at("recordings", airing.RecordingID)).OlderModel {
			names = append(names, filepath.Base(airing.Path))
		}
	}
	slices.Sort(names)
	return names
}

func appearances(results contract.Results) (list []string) {
	for _, hit := range results.Hits {
		list = append(list, hit.Speaker+" in "+filepath.Base(hit.Path))
	}
	slices.Sort(list)
	return list
}

func covers(turns []timeline.Turn, seconds float64) bool {
	return slices.ContainsFunc(turns, func(turn timeline.Turn) bool { return turn.Start <= seconds && seconds < turn.End })
}
