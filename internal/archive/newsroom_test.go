package archive

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"indexd/internal/catalog"
	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/job"
	"indexd/internal/lists"
	"indexd/internal/rttm"
	"indexd/internal/span"
	"indexd/internal/testkit"
	"indexd/internal/timeline"
	"indexd/speakers"
)

var newsroomResults sync.Map

// newsroom watches links to the corpus's programmes, each of which is analysed once for all tests.
func newsroom(t *testing.T) *rig { return watching(t, "newsroom") }

func watching(t *testing.T, set string) *rig {
	programmes := testkit.WAV(t, set, "programmes")
	r := newRig(t)
	r.Workers.Intercept = func(ctx context.Context, next job.Job) (*job.Result, bool) {
		key := fmt.Sprint(filepath.Base(next.Path), next.Stage)
		result, done := newsroomResults.Load(key)
		if !done {
			result = Must(RunJob(ctx, speakers.Default(), next))
			newsroomResults.Store(key, result)
		}
		return result.(*job.Result), true
	}
	for _, path := range Must(filepath.Glob(filepath.Join(programmes, "*.wav"))) {
		Check(os.Symlink(path, r.File(filepath.Base(path))))
	}
	return r
}

func TestInvariant4EnrollingAfterwardsAndOfflineEqualsEnrollingFirst(t *testing.T) {
	enrol := testkit.WAV(t, "newsroom", "enrol")
	everything := func(r *rig) []string {
		hits := r.search(contract.Query{Page: contract.Page{Limit: contract.MaxPageSize}}).Hits
		return slices.Sorted(slices.Values(lists.Map(hits, func(hit contract.Hit) string {
			return fmt.Sprint(filepath.Base(hit.Path), hit.Speaker, hit.Confidence, Spell(hit.Turns))
		})))
	}
	first := newsroom(t)
	Equal(t, "speakers", len(Must(first.Enroller.EnrollTree(first.Ctx, enrol))), 37)
	Check(first.Settle(first.Ctx))
	first.scan()

	after := newsroom(t)
	after.scan()
	after.Unplug()
	after.restart()
	after.Workers.Intercept = func(_ context.Context, next job.Job) (*job.Result, bool) {
		t.Errorf("%s is read again", next.Path)
		return nil, false
	}
	Must(after.Enroller.EnrollTree(after.Ctx, enrol))
	Check(after.Settle(after.Ctx))
	Equal(t, "there are hits", len(everything(first)) > 50, true)
	Equal(t, "hits", everything(after), everything(first))
}

func TestLinkedVoicesAreOnePersonAndMostPairsAreFound(t *testing.T) {
	for _, set := range []string{"newsroom", "studio"} {
		t.Run(set, func(t *testing.T) { checkLinks(t, set) })
	}
}

func checkLinks(t *testing.T, set string) {
	r := watching(t, set)
	r.scan()
	type linked struct {
		recording, group int64
		person           string
	}
	var voices []linked
	Check(r.catalog.View(r.Ctx, func(tx *catalog.Tx) {
		for _, file := range tx.FilesAfter(0, 100) {
			reference := Must(rttm.ReadRecordings(bytes.NewReader(Must(os.ReadFile(testkit.Corpus(t, set, "programmes", strings.TrimSuffix(filepath.Base(file.Path), filepath.Ext(file.Path))+".rttm"))))))
			for _, voice := range tx.Voices(file.Recording) {
				voices = append(voices, linked{file.Recording, tx.VoiceGroupOf(voice.ID), mainPerson(voice, reference)})
			}
		}
	}))
	var pairs, truePairs, right float64
	for i, a := range voices {
		for _, b := range voices[:i] {
			same, joined := a.person == b.person && a.person != "", a.group == b.group
			if a.recording == b.recording {
				continue
			}
			pairs, truePairs, right = pairs+one(joined), truePairs+one(same), right+one(joined && same)
		}
	}
	t.Logf("%d voices: %.1f%% of %g linked pairs are one person, and %.1f%% of %g true pairs are found", len(voices), 100*right/pairs, pairs, 100*right/truePairs, truePairs)
	if !(right/pairs >= 0.95 && right/truePairs >= 0.5) {
		t.Error("want at least 95% and 50%")
	}
}

func one(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}

// mainPerson is who, by the reference, speaks most in a voice.
func mainPerson(voice catalog.Voice, reference map[string][]timeline.Turn) (person string) {
	heard := map[string]int64{}
	for _, turns := range reference {
		for _, turn := range turns {
			heard[turn.Label] += voice.Turns.Spans().Within(span.Of(turn.Start, turn.End)).Length()
			if heard[turn.Label] > heard[person] {
				person = turn.Label
			}
		}
	}
	return person
}
