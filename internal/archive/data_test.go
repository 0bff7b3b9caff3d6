package archive

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"indexd/internal/catalog"
	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/refusal"
	"indexd/internal/testkit"
)

func TestWorkThatADeadProcessOwedIsDoneByTheNext(t *testing.T) {
	r := labelled(t)
	Check(r.catalog.Update(r.Ctx, func(tx *catalog.Tx) {
		ada, ben := r.SpeakerID("Ada"), r.SpeakerID("Ben")
		tx.MoveBelongings(tx.Belongings(ada), ada, ben)
		tx.AddMerge(catalog.Merge{ID: ada, Holder: ben, Undo: []byte("{}")})
	}))
	r.restart(func(o *Options) { o.RelabelOnSchedule = true })
	Equal(t, "hits", r.found(contract.Query{}), []string{"Ben a.wav 0-10 30-40"})
}

func TestCheckRepairsWhatIsDerived(t *testing.T) {
	r := talkingAtOnce(t)
	// Only the index is wrong about this recording, so repairing the labels does not put it right.
	r.Put("b.wav", Talk("two"))
	r.scan()
	Equal(t, "a sound archive", Must(r.Check(r.Ctx)), &contract.CheckReport{Repaired: []string{}, Problems: []string{}})
	want, counts := r.found(contract.Query{}), r.status().Recordings
	r.Tamper("DELETE FROM appearances WHERE speaker = 2; UPDATE tallies SET n = 99")
	r.Tamper("UPDATE airings SET title = 'not in the index'; UPDATE files SET title = 'not in the index'; DELETE FROM stale_airings")
	report := Must(r.Check(r.Ctx))
	Equal(t, strings.Join(report.Repaired, "; "), len(report.Repaired), 3)
	Equal(t, "hits", r.found(contract.Query{}), want)
	Equal(t, "counts", r.status().Recordings, counts)
}

func TestSearchesGoOnAtEveryStepOfACheck(t *testing.T) {
	r := talkingAtOnce(t)
	want, searches := r.found(contract.Query{}), 0
	r.Tamper("UPDATE airings SET title = 'not in the index'; UPDATE files SET title = 'not in the index'; DELETE FROM stale_airings")
	report := Must(r.Check(Pausing{Context: r.Ctx, Pause: func() {
		Equal(t, "hits", r.found(contract.Query{}), want)
		searches++
	}}))
	Equal(t, "repaired, with searches meanwhile", []any{report.Repaired, searches > 0}, []any{[]string{"the search index, which was rebuilt"}, true})
}

func TestABackupTakenWhileRunningIsRestored(t *testing.T) {
	r := talkingAtOnce(t)
	r.restart(asDaemon)
	want, backup, restored := r.search(contract.Query{}), filepath.Join(t.TempDir(), "backup.zip"), filepath.Join(t.TempDir(), "data")
	var data bytes.Buffer
	Check(r.Backup(r.Ctx, &data))
	r.close()

	spoilt := bytes.Clone(data.Bytes())
	spoilt[5000] ^= 1
	for _, bad := range [][]byte{spoilt, data.Bytes()[:data.Len()/2]} {
		testkit.Write(t, backup, bad)
		Equal(t, "a damaged backup is refused", Restore(r.Ctx, backup, restored) != nil, true)
	}
	testkit.Write(t, backup, data.Bytes())
	Equal(t, "restoring over a catalog is refused", errors.Is(Restore(r.Ctx, backup, r.options.Data), refusal.ErrConflict), true)
	Check(Restore(r.Ctx, backup, restored))
	r.restart(func(o *Options) { o.Data = restored })
	Equal(t, "hits", r.search(contract.Query{}), want)
}

func TestASecondProcessAndANewerDataFolderAreRefused(t *testing.T) {
	r := labelled(t)
	_, err := Open(r.Ctx, r.options)
	Equal(t, "a second process is refused", errors.Is(err, refusal.ErrLocked), true)
	Equal(t, "the first goes on", r.search(contract.Query{}).Total, 1)
	r.close()
	r.Tamper("PRAGMA user_version = 999")
	before := Must(os.ReadFile(filepath.Join(r.options.Data, catalog.FileName)))
	_, err = Open(r.Ctx, r.options)
	Equal(t, "a newer folder is refused", errors.Is(err, catalog.ErrNewer), true)
	Equal(t, "it is untouched", bytes.Equal(Must(os.ReadFile(filepath.Join(r.options.Data, catalog.FileName))), before), true)
}

func TestTheDataFolderIsPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
	r := newRig(t, func(o *Options) { Check(os.Mkdir(o.Data, 0o755)) })
	r.Put("a.wav", Talk("one"))
	r.scan()
	Check(filepath.Walk(r.options.Data, func(path string, info os.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 && filepath.Dir(path) != r.path(indexDir) {
			t.Errorf("%s has the mode %s", path, info.Mode())
		}
		return err
	}))
}

func TestAFolderOfSomeonesOwnLosesNothingByBeingGivenAsTheDataFolder(t *testing.T) {
	for _, name := range []string{"index", "scratch", "Uploads"} {
		dir := t.TempDir()
		testkit.Write(t, filepath.Join(dir, name, "tape.wav"), []byte("the only copy"))
		before := len(Must(os.ReadDir(dir)))
		_, err := Open(t.Context(), Options{Data: dir})
		Equal(t, "refused with "+name, errors.Is(err, refusal.ErrInvalid), true)
		Equal(t, "the tape", string(Must(os.ReadFile(filepath.Join(dir, name, "tape.wav")))), "the only copy")
		Equal(t, "entries", len(Must(os.ReadDir(dir))), before)
	}
}
