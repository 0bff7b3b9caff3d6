package archive

import (
	"bytes"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/refusal"
	"indexd/internal/testkit"
)

// tamper runs SQL on the catalog behind the archive's back.
func (r *rig) tamper(statement string) {
	db := must(sql.Open("sqlite", filepath.Join(r.options.Data, catalog.FileName)))
	must(db.Exec(statement))
	check(db.Close())
}

func TestInvariant5TheIndexIsRebuiltFromTheCatalog(t *testing.T) {
	r := logs(t)
	dir, old := r.path(indexDir), filepath.Join(t.TempDir(), "old")
	r.close()
	check(os.CopyFS(old, os.DirFS(dir)))
	r.restart()
	r.name("tapes/unmarked.wav", 1, "Cleo")
	want := r.search(contract.Query{})
	spoil := func(pattern string, change func([]byte) []byte) {
		for _, path := range must(filepath.Glob(filepath.Join(dir, pattern))) {
			testkit.Write(t, path, change(must(os.ReadFile(path))))
		}
	}
	for name, damage := range map[string]func(){
		"missing":     func() { check(os.RemoveAll(dir)) },
		"out of date": func() { check(os.RemoveAll(dir)); check(os.CopyFS(dir, os.DirFS(old))) },
		"truncated":   func() { spoil("store/*.zap", func(data []byte) []byte { return data[:len(data)/2] }) },
		"a bit off":   func() { spoil("store/*.zap", func(data []byte) []byte { data[10] ^= 1; return data }) },
		"root garbled": func() {
			spoil("store/root.bolt", func(data []byte) []byte { return bytes.Repeat([]byte("x"), len(data)) })
		},
		"root cut":     func() { spoil("store/root.bolt", func(data []byte) []byte { return data[:8192] }) },
		"meta garbled": func() { spoil("index_meta.json", func([]byte) []byte { return nil }) },
	} {
		r.close()
		damage()
		r.restart()
		equal(t, name, r.search(contract.Query{}), want)
	}
}

func TestWorkThatADeadProcessOwedIsDoneByTheNext(t *testing.T) {
	r := labelled(t)
	check(r.catalog.Update(r.ctx, func(tx *catalog.Tx) {
		ada := r.id("Ada")
		tx.MoveBelongings(tx.Belongings(ada), ada, r.id("Ben"))
		tx.DeleteSpeaker(ada)
	}))
	r.restart(func(o *Options) { o.RelabelOnSchedule = true })
	equal(t, "hits", r.found(contract.Query{}), []string{"Ben a.wav 0-10 30-40"})
}

func TestCheckRepairsWhatIsDerived(t *testing.T) {
	r := logs(t)
	equal(t, "a sound archive", must(r.Check(r.ctx)), &contract.CheckReport{Repaired: []string{}, Problems: []string{}})
	want, counts := r.found(contract.Query{}), r.status().Recordings
	r.tamper("DELETE FROM appearances WHERE speaker = 2; UPDATE tallies SET n = 99")
	r.tamper("UPDATE airings SET title = 'not in the index'; UPDATE files SET title = 'not in the index'")
	report := must(r.Check(r.ctx))
	equal(t, strings.Join(report.Repaired, "; "), len(report.Repaired), 3)
	equal(t, "hits", r.found(contract.Query{}), want)
	equal(t, "counts", r.status().Recordings, counts)
}

func TestABackupTakenWhileRunningIsRestored(t *testing.T) {
	r := logs(t)
	r.restart(asDaemon)
	want, backup, restored := r.search(contract.Query{}), filepath.Join(t.TempDir(), "backup.zip"), filepath.Join(t.TempDir(), "data")
	var data bytes.Buffer
	check(r.Backup(r.ctx, &data))
	r.close()

	spoilt := bytes.Clone(data.Bytes())
	spoilt[5000] ^= 1
	for _, bad := range [][]byte{spoilt, data.Bytes()[:data.Len()/2]} {
		testkit.Write(t, backup, bad)
		equal(t, "a damaged backup is refused", Restore(r.ctx, backup, restored) != nil, true)
	}
	testkit.Write(t, backup, data.Bytes())
	equal(t, "restoring over a catalog is refused", errors.Is(Restore(r.ctx, backup, r.options.Data), refusal.ErrConflict), true)
	check(Restore(r.ctx, backup, restored))
	r.restart(func(o *Options) { o.Data = restored })
	equal(t, "hits", r.search(contract.Query{}), want)
}

func TestASecondProcessAndANewerDataFolderAreRefused(t *testing.T) {
	r := labelled(t)
	_, err := Open(r.ctx, r.options)
	equal(t, "a second process is refused", errors.Is(err, refusal.ErrLocked), true)
	equal(t, "the first goes on", r.search(contract.Query{}).Total, 1)
	r.close()
	r.tamper("PRAGMA user_version = 999")
	before := must(os.ReadFile(filepath.Join(r.options.Data, catalog.FileName)))
	_, err = Open(r.ctx, r.options)
	equal(t, "a newer folder is refused", errors.Is(err, catalog.ErrNewer), true)
	equal(t, "it is untouched", bytes.Equal(must(os.ReadFile(filepath.Join(r.options.Data, catalog.FileName))), before), true)
}

func TestTheDataFolderIsPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
	r := newRig(t, func(o *Options) { check(os.Mkdir(o.Data, 0o755)) })
	r.put("a.wav", talk("one"))
	r.scan()
	check(filepath.Walk(r.options.Data, func(path string, info os.FileInfo, err error) error {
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
		before := len(must(os.ReadDir(dir)))
		_, err := Open(t.Context(), Options{Data: dir})
		equal(t, "refused with "+name, errors.Is(err, refusal.ErrInvalid), true)
		equal(t, "the tape", string(must(os.ReadFile(filepath.Join(dir, name, "tape.wav")))), "the only copy")
		equal(t, "entries", len(must(os.ReadDir(dir))), before)
	}
}
