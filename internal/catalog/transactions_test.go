package catalog

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"indexd/internal/parallel"
)

func TestATransactionThatFailsKeepsNothingAndWakesNobody(t *testing.T) {
	for name, fail := range map[string]func(tx *Tx, cancel func()) error{
		"an error":               func(*Tx, func()) error { return errors.New("refused") },
		"a panic":                func(*Tx, func()) error { panic("out of range") },
		"a cancelled context":    func(_ *Tx, cancel func()) error { cancel(); return nil },
		"a statement that fails": func(tx *Tx, _ func()) error { tx.PutFile(File{State: Present, Recording: 99}); return nil },
		"a commit that fails": func(tx *Tx, _ func()) error {
			tx.exec("PRAGMA defer_foreign_keys = 1")
			tx.PutFile(File{State: Present, Recording: 99})
			equal(t, "the error before the commit", tx.Err(), nil)
			return nil
		},
	} {
		r, calls := newRig(t), 0
		r.SetPublisher(func(context.Context) error { calls++; return nil })
		ctx, cancel := context.WithCancel(t.Context())
		err := parallel.Catch(func() error {
			_, err := Change(ctx, r.Catalog, func(tx *Tx) (any, error) {
				addOneOfEach(tx)
				tx.OnCommit(func() { calls++ })
				return nil, fail(tx, cancel)
			})
			return err
		})
		cancel()
		equal(t, name+": it fails", err != nil, true)
		// The next transaction has the same connection, and must find nothing left over.
		r.update(func(tx *Tx) { equal(t, name+": rows", []int{tx.SpeakerCount(), tx.Counts().Recordings()}, []int{0, 0}) })
		equal(t, name+": calls after the commit", calls, 0)
		equal(t, name+": woken", r.woken(), nil)
	}
}

func TestAfterItsFirstErrorATransactionDoesNothing(t *testing.T) {
	r := newRig(t)
	r.update(addOneOfEach)
	err := r.Write(t.Context(), func(tx *Tx) error {
		tx.PutFile(File{State: Present, Recording: 99})
		equal(t, "speakers", tx.Speakers(), nil)
		return errors.New("there are no speakers")
	})
	equal(t, fmt.Sprint(err), strings.Contains(fmt.Sprint(err), "FOREIGN KEY"), true)
}

func TestAChangeIsCommittedThenFollowedUpThenPublished(t *testing.T) {
	r := newRig(t)
	var steps []string
	note := func(step string) {
		r.view(func(tx *Tx) { steps = append(steps, fmt.Sprint(step, " ", tx.SpeakerCount(), " ", len(r.writer))) })
	}
	r.SetPublisher(func(context.Context) error { note("published"); return errors.New("the disk is full") })
	_, err := Change(t.Context(), r.Catalog, func(tx *Tx) (any, error) {
		tx.OnCommit(func() { note("committed") })
		addOneOfEach(tx)
		note("written")
		return nil, nil
	})
	check(t, err)
	equal(t, "steps, with the speakers that others see and the writers that are free", steps, []string{"written 0 0", "committed 1 0", "published 1 1"})
}

func TestAChangeWakesTheLoopsWhoseWorkItCallsFor(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*Tx)
		want   []Work
	}{
		"AddJob":     {func(tx *Tx) { tx.AddJob("b.wav", Stamp{}, Backlog) }, []Work{Reading}},
		"RetryJobs":  {func(tx *Tx) { tx.RetryJobs(0) }, []Work{Reading}},
		"ResumeJobs": {func(tx *Tx) { tx.ResumeJobs(0) }, []Work{Reading}},
		"SetPaused":  {func(tx *Tx) { tx.SetPaused(false) }, []Work{Reading, Recognising}},

		"MarkEntries": {func(tx *Tx) {
			tx.exec("INSERT INTO airings (recording, station, zone, aired, source, guessed, title, gone, paths, added) VALUES (1, '', '', '', '', 0, '', 0, x'', 0)")
			tx.MarkEntries(1)
		}, []Work{Labelling}},
		"MarkAllLabels":    {(*Tx).MarkAllLabels, []Work{Labelling}},
		"MarkUnscored":     {func(tx *Tx) { tx.MarkUnscored(1) }, []Work{Labelling}},
		"MarkAllUnscored":  {(*Tx).MarkAllUnscored, []Work{Labelling}},
		"SetSpeakerPrints": {func(tx *Tx) { tx.SetSpeakerPrints(1, nil) }, []Work{Labelling}},
		"MoveBelongings":   {func(tx *Tx) { tx.MoveBelongings(tx.Belongings(1), 1, tx.PutSpeaker(Speaker{}, nil)) }, []Work{Labelling}},
		"DeleteSpeaker":    {func(tx *Tx) { tx.DeleteSpeaker(1) }, []Work{Labelling}},
		"DeleteSample":     {func(tx *Tx) { tx.DeleteSample(1) }, []Work{Labelling}},

		"AddVoice":        {func(tx *Tx) { tx.AddVoice(1, seconds(20, 30), nil) }, []Work{Linking}},
		"SetLabel":        {func(tx *Tx) { tx.SetLabel(1, Label{Unknown: true}) }, []Work{Linking}},
		"PutAnalysis":     {func(tx *Tx) { tx.PutAnalysis(Recording{ID: 1}, Outline{}) }, []Work{Linking}},
		"MarkVoiceGroups": {func(tx *Tx) { tx.MarkVoiceGroups(1) }, []Work{Linking}},
		"MarkLargeGroups": {func(tx *Tx) {
			tx.exec("INSERT INTO recurring VALUES (1, 0, 1, ?, 1)", largeGroup)
			tx.MarkLargeGroups()
		}, []Work{Linking}},

		"DeleteRecording": {func(tx *Tx) { tx.DeleteRecording(1) }, []Work{Labelling, Linking}},
		"CallFor":         {func(tx *Tx) { tx.CallFor(Reanalysing) }, []Work{Reanalysing}},

		// A loop that woke itself with these would never rest.
		"the loops' own steps": {func(tx *Tx) {
			tx.UpdateJob(Job{ID: 1, State: Queued})
			tx.PostponeJobs("/", 1)
			tx.TakeStaleLabels(10)
			tx.UnmarkAirings(10)
			IndexStamp.Set(tx, "stamp")
			tx.Link(1, 2, nil)
			tx.JoinVoiceGroups(2, 1)
			tx.CountVoiceGroups(10)
			tx.RecountEnrolled()
		}, nil},
		"changes that find no row": {func(tx *Tx) {
			tx.RetryJobs(99)
			tx.MarkUnscored(99)
			tx.SetLabel(99, Label{})
			tx.MarkVoiceGroups(99)
			tx.MarkLargeGroups()
		}, nil},
	} {
		r := newRig(t)
		r.update(addOneOfEach)
		r.woken()
		r.update(func(tx *Tx) {
			c.change(tx)
			equal(t, name+", before the commit", r.woken(), nil)
		})
		equal(t, name, r.woken(), c.want)
		check(t, r.Scrub(t.Context()))
		r.update(func(*Tx) {})
		equal(t, name+", and then an idle pass", r.woken(), nil)
	}
}

var secret = []byte("audio that must not be found on the disk")

// withSecret has a sample whose audio, which fills several pages, is both in the file and in the log.
func withSecret(t *testing.T) *rig {
	r := newRig(t)
	r.update(func(tx *Tx) {
		addOneOfEach(tx)
		tx.PutSampleAudio(1, bytes.Repeat(secret, 500))
	})
	r.update((*Tx).MarkErased)
	check(t, r.Scrub(t.Context()))
	r.update(func(tx *Tx) { tx.PutSampleAudio(1, bytes.Repeat(secret, 501)) })
	return r
}

func TestScrubRemovesErasedBytesFromTheFiles(t *testing.T) {
	for name, erase := range map[string]func(*Tx, int64){"a sample": (*Tx).DeleteSample, "a speaker": (*Tx).DeleteSpeaker} {
		r := withSecret(t)
		r.update(func(tx *Tx) { erase(tx, 1) })
		equal(t, name+" is on the disk before", r.onDisk(secret), true)
		check(t, r.Scrub(t.Context()))
		equal(t, name+" is on the disk after", r.onDisk(secret), false)
	}
}

func TestWhatAProcessErasedBeforeItDiedIsScrubbedByTheNext(t *testing.T) {
	dead, dir := withSecret(t), t.TempDir()
	dead.update(func(tx *Tx) { tx.DeleteSample(1) })
	for _, name := range []string{FileName, FileName + "-wal"} {
		check(t, os.WriteFile(filepath.Join(dir, name), first(os.ReadFile(filepath.Join(dead.dir, name))), 0o600))
	}
	r := openRig(t, dir)
	equal(t, "on the disk before", r.onDisk(secret), true)
	check(t, r.Scrub(t.Context()))
	equal(t, "on the disk after", r.onDisk(secret), false)
}

func TestAScrubThatABackupPutOffIsCalledForAgain(t *testing.T) {
	r := withSecret(t)
	r.update(func(tx *Tx) { tx.DeleteSample(1) })
	r.copying.RLock()
	check(t, r.Scrub(t.Context()))
	r.copying.RUnlock()
	equal(t, "on the disk during a backup", r.onDisk(secret), true)

	r.woken()
	backup := t.TempDir()
	check(t, r.CopyTo(t.Context(), filepath.Join(backup, FileName)))
	equal(t, "woken after a backup", r.woken(), []Work{Labelling})
	equal(t, "in the backup", openRig(t, backup).onDisk(secret), false)
	check(t, r.Scrub(t.Context()))
	equal(t, "on the disk after it", r.onDisk(secret), false)
}

// A daemon's loop and the request that erased something both scrub, at the same time.
func TestNeitherOfTwoScrubsReturnsBeforeTheBytesAreGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := withSecret(t)
		r.update(func(tx *Tx) { tx.DeleteSample(1) })
		var scrubs sync.WaitGroup
		r.update(func(*Tx) {
			for range 2 {
				scrubs.Go(func() {
					equal(t, "error", r.Scrub(t.Context()), nil)
					equal(t, "on the disk", r.onDisk(secret), false)
				})
			}
			// Both have now gone as far as they can without the writer.
			synctest.Wait()
		})
		scrubs.Wait()
	})
}
