// Package catalogtest is what the tests of the use cases share: a bare catalog, a watched folder, scripted
// recordings and a few assertions. Tests import it with a dot, so that they read as plain steps.
package catalogtest

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"indexd/internal/catalog"
	"indexd/internal/folders"
	"indexd/internal/label" //nolint:depguard // Only tests import this package.
	"indexd/internal/models"
	"indexd/internal/progress"
	"indexd/internal/roster"
	"indexd/internal/testkit"
	"indexd/pipeline/audio"
)

// Base is a watched folder and a catalog, with the few things that most use cases are given.
// Files are named by their path in the watched folder.
type Base struct {
	T   testing.TB
	Ctx context.Context
	// Dir is the watched folder, and Data the data folder.
	Dir, Data string
	Settings  []folders.Settings

	Catalog  *catalog.Catalog
	Models   *models.Store
	Roster   *roster.Roster
	Progress *progress.Tracker
	Labeller *label.Labeller

	writes atomic.Int64
}

// NewFolders makes only the folders, for a test that opens a whole archive on them.
func NewFolders(t testing.TB) *Base {
	b := &Base{T: t, Ctx: t.Context(), Dir: t.TempDir(), Data: filepath.Join(t.TempDir(), "data")}
	b.Settings = []folders.Settings{{Path: b.Dir, Zone: "Europe/Berlin"}}
	return b
}

// NewBase also opens an empty catalog.
func NewBase(t testing.TB) *Base {
	b := NewFolders(t)
	Check(os.Mkdir(b.Data, 0o700))
	b.Catalog = Must(catalog.Open(b.Ctx, filepath.Join(b.Data, catalog.FileName)))
	t.Cleanup(func() { Check(b.Catalog.Close()) })
	b.Models, b.Progress = models.NewStore(b.Data, models.Options{}), progress.NewTracker(nil, nil)
	b.Roster = roster.New(b.Models)
	b.Labeller = label.New(b.Catalog, b.Models, b.Roster, b.Progress)
	return b
}

// Watched is the folders of the Settings.
func (b *Base) Watched() folders.List { return Must(folders.New(b.Settings, b.Data)) }

// View reads the catalog.
func (b *Base) View(use func(*catalog.Tx)) { Check(b.Catalog.View(b.Ctx, use)) }

// Update changes the catalog, and publishes the change.
func (b *Base) Update(change func(*catalog.Tx)) {
	Check(b.Catalog.Update(b.Ctx, change))
	Check(b.Catalog.Publish(b.Ctx))
}

// Tamper runs SQL on the catalog from another connection.
func (b *Base) Tamper(statement string) {
	db := Must(sql.Open("sqlite", filepath.Join(b.Data, catalog.FileName)))
	Must(db.Exec(statement))
	Check(db.Close())
}

// OnDisk reports that some file of the data folder holds the middle of some bytes.
func (b *Base) OnDisk(data []byte) (found bool) {
	Check(filepath.WalkDir(b.Data, func(path string, _ os.DirEntry, _ error) error {
		content, _ := os.ReadFile(path)
		// A long value is spread over pages, so any one piece may be cut in two.
		for _, at := range []int{len(data) / 2, len(data) / 3} {
			found = found || bytes.Contains(content, data[at:][:min(48, len(data)/3)])
		}
		return nil
	}))
	return found
}

// File is the whole path of a file.
func (b *Base) File(name string) string { return filepath.Join(b.Dir, name) }

// Put writes a script to a file.
func (b *Base) Put(name string, s Script) {
	testkit.Write(b.T, b.File(name), Must(json.Marshal(s)))
	b.age(name)
}

// PutAudio writes a WAV file.
func (b *Base) PutAudio(name string, parts ...[]float32) {
	Check(os.MkdirAll(filepath.Dir(b.File(name)), 0o700))
	Check(audio.WriteFile(b.File(name), slices.Concat(parts...)))
	b.age(name)
}

// age sets versions of a file a second apart, so that the watcher does not wait for more.
func (b *Base) age(name string) {
	Check(os.Chtimes(b.File(name), time.Time{}, time.Now().Add(time.Duration(b.writes.Add(1)-3600)*time.Second)))
}

// Move renames a file or a folder.
func (b *Base) Move(from, to string) {
	Check(os.MkdirAll(filepath.Dir(b.File(to)), 0o700))
	Check(os.Rename(b.File(from), b.File(to)))
}

// Remove deletes a file or a folder.
func (b *Base) Remove(name string) { Check(os.RemoveAll(b.File(name))) }

// Unplug takes the watched folder away until the returned function is called.
func (b *Base) Unplug() (plugIn func()) {
	away := filepath.Join(b.T.TempDir(), "away")
	Check(os.Rename(b.Dir, away))
	return func() { Check(os.Rename(away, b.Dir)) }
}

// Pausing is a context that calls Pause whenever the work that it was given to asks whether to go on.
// A transaction asks before each statement.
type Pausing struct {
	context.Context
	Pause func()
}

// Err calls Pause first.
func (p Pausing) Err() error {
	p.Pause()
	return p.Context.Err()
}
