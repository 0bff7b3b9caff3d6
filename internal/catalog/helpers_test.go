package catalog

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"indexd/internal/span"
	"indexd/speakers"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// rig is an open catalog in a folder of its own.
type rig struct {
	*Catalog
	t   testing.TB
	dir string
}

func newRig(t testing.TB) *rig { return openRig(t, t.TempDir()) }

func openRig(t testing.TB, dir string) *rig {
	t.Helper()
	c, err := Open(t.Context(), filepath.Join(dir, FileName))
	check(t, err)
	t.Cleanup(func() { check(t, c.Close()) })
	return &rig{c, t, dir}
}

func (r *rig) view(use func(*Tx)) {
	r.t.Helper()
	check(r.t, r.View(r.t.Context(), use))
}

func (r *rig) update(change func(*Tx)) {
	r.t.Helper()
	check(r.t, r.Update(r.t.Context(), change))
}

// woken takes the signals of the loops that have been woken.
func (r *rig) woken() (kinds []Work) {
	for work := range kindsOfWork {
		select {
		case <-r.Due(work):
			kinds = append(kinds, work)
		default:
		}
	}
	return kinds
}

// onDisk reports that the catalog or its log holds some bytes.
func (r *rig) onDisk(data []byte) bool {
	file, _ := os.ReadFile(filepath.Join(r.dir, FileName))
	log, _ := os.ReadFile(filepath.Join(r.dir, FileName+"-wal"))
	return bytes.Contains(file, data) || bytes.Contains(log, data)
}

func first[T, U any](value T, _ U) T { return value }

func seconds(start, end float64) Turns { return Turns{{Span: span.Of(start, end)}} }

// addOneOfEach adds a recording with a linked voice, an enrolled speaker who is its candidate, and a
// job that has failed. Each has the ID 1. No work is left marked.
func addOneOfEach(tx *Tx) {
	tx.PutAnalysis(Recording{Model: "m", Duration: 60_000}, Outline{})
	tx.Link(tx.AddVoice(1, seconds(0, 10), []byte("voice")), 1, nil)
	tx.PutSpeaker(Speaker{UID: "a", Name: "Ada"}, []string{"ada"})
	tx.PutSamplePrint(tx.PutSample(Sample{Speaker: 1}), "m", []byte("sample"))
	tx.SetSpeakerPrints(1, map[string]speakers.Voiceprint{"m": []byte("speaker")})
	tx.AddCandidate(1, speakers.Candidate{Speaker: 1, Score: 9})
	tx.AddJob("a.wav", Stamp{}, Arrival)
	tx.UpdateJob(Job{ID: 1, State: Failed, Reason: "not audio"})
	tx.AdvanceScoring(tx.Unscored(1)[0], 1, true)
	tx.TakeStaleLabels(10)
	tx.CountVoiceGroups(10)
}
