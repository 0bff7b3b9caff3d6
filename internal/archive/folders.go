package archive

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"indexd/internal/airdate"
	"indexd/internal/catalog"
	"indexd/pipeline/audio"
	"indexd/watcher"
)

// Check reports a setting that Open would refuse. It does not look at the disk.
func (f Folder) Check() error {
	_, err := newFolder(f)
	return err
}

type folder struct {
	Folder
	dates airdate.Rules
}

func newFolder(settings Folder) (f folder, err error) {
	f.Folder = settings
	if f.Station, err = cleanText("station", f.Station, MaxNameLength); err != nil {
		return f, err
	}
	if f.Track < 0 || f.Channel < 0 {
		return f, refuse(ErrInvalid, "tracks and channels count from 1")
	}
	if f.dates, err = airdate.NewRules(f.Zone, f.DatePattern, f.TrustChunkDate); err == nil {
		err = f.Settings.Check()
	}
	for _, pattern := range f.Exclude {
		if err == nil {
			err = watcher.CheckPattern(pattern)
		}
	}
	return f, invalid(err)
}

// describe works out what a file and its folder say about the broadcast.
func (f folder) describe(path string, stamp catalog.Stamp, tags audio.Tags) catalog.Broadcast {
	relative, _ := filepath.Rel(f.Path, path)
	date := f.dates.Find(airdate.Evidence{Path: relative, Tag: tags.Date, Origination: tags.Origination, ModTime: time.Unix(0, stamp.Modified)})
	return catalog.Broadcast{
		Station: f.Station, Zone: f.Zone, Title: tags.Title,
		Aired: date.String(), Source: string(date.Source), Guessed: date.Guess || date.Precision == airdate.Unknown,
	}
}

type folders []folder

func newFolders(settings []Folder, data string) (list folders, err error) {
	for _, setting := range settings {
		f, err := newFolder(setting)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", setting.Path, err)
		}
		if f.Path, err = filepath.Abs(f.Path); err != nil {
			return nil, err
		}
		if within(realPath(data), realPath(f.Path)) {
			return nil, refuse(ErrInvalid, "the data folder %s lies in the watched folder %s, where nothing may be written: choose another with --data", data, f.Path)
		}
		list = append(list, f)
	}
	return list, nil
}

// of finds the innermost folder that holds a path.
func (list folders) of(path string) (owner folder, found bool) {
	for _, f := range list {
		if within(path, f.Path) && len(f.Path) > len(owner.Path) {
			owner, found = f, true
		}
	}
	return owner, found
}

func (list folders) encode() string {
	return encode(mapped(list, func(f folder) Folder { return f.Folder }))
}

// encode is for plain structs, which cannot fail.
func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func within(path, dir string) bool {
	separator := string(filepath.Separator)
	return strings.HasPrefix(path+separator, strings.TrimSuffix(dir, separator)+separator)
}

// realPath follows the links in as much of a path as exists.
func realPath(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(realPath(dir), filepath.Base(path))
	}
	return path
}

func (a *Archive) openFolders(ctx context.Context) (err error) {
	if len(a.folders) == 0 && !a.options.Daemon {
		settings, err := read(ctx, a, lastFolders)
		if err != nil {
			return err
		}
		for _, setting := range settings {
			f, err := newFolder(setting)
			if err != nil {
				return err
			}
			a.folders = append(a.folders, f)
		}
	}
	a.watcher, err = watcher.New(watcher.Config{
		Folders: mapped(a.folders, func(f folder) watcher.Folder { return watcher.Folder{Path: f.Path, Exclude: f.Exclude} }),
		Ledger:  ledger{a}, Data: a.options.Data, Settle: a.options.Settle, ScanEvery: a.options.ScanEvery, Log: a.log,
	})
	return invalid(err)
}

// offline reports that a scan found a path's folder unreadable.
func (a *Archive) offline(path string) bool {
	f, _ := a.folders.of(path)
	return slices.ContainsFunc(a.watcher.Status(), func(s watcher.Status) bool { return s.Path == f.Path && !s.Online && !s.LastScan.IsZero() })
}

// vanished reports that a file is surely no longer where it was.
func (a *Archive) vanished(file catalog.File) bool {
	if file.State != catalog.Present {
		return true
	}
	_, err := os.Stat(file.Path)
	return os.IsNotExist(err) && !a.offline(file.Path)
}

// applyFolders brings the files up to date with their folders' settings, if those have changed.
func (a *Archive) applyFolders(ctx context.Context) error {
	settings, applied := a.folders.encode(), ""
	if err := a.look(ctx, func(tx *catalog.Tx) { applied = catalog.Folders.Get(tx) }); err != nil || applied == settings {
		return err
	}
	for last, more := int64(0), true; more; {
		if err := a.write(ctx, func(tx *catalog.Tx) {
			files := tx.FilesAfter(last, 500)
			for _, file := range files {
				last = file.ID
				a.applyFolder(tx, file)
			}
			if more = len(files) > 0; !more {
				catalog.Folders.Set(tx, settings)
			}
		}); err != nil {
			return err
		}
	}
	a.queue.due.raise()
	return a.syncEntries(ctx)
}

func (a *Archive) applyFolder(tx *catalog.Tx, file catalog.File) {
	f, watched := a.folders.of(file.Path)
	var tags audio.Tags
	if !watched || json.Unmarshal([]byte(file.Tags), &tags) != nil {
		return
	}
	if broadcast := f.describe(file.Path, file.Stamp, tags); broadcast != file.Broadcast {
		// An earlier file of this batch may have changed the row.
		for _, current := range tx.Files(file.Recording) {
			if current.ID == file.ID {
				current.Broadcast = broadcast
				tx.PutFile(current)
				regroup(tx, file.Recording)
			}
		}
	}
	if _, queued := tx.JobAt(file.Path); !queued && file.State == catalog.Present && (file.Track != f.Track || file.Channel != f.Channel) {
		tx.AddJob(file.Path, file.Stamp, catalog.Backlog)
	}
}

var zones sync.Map

// zoneNamed falls back on the machine's zone, as an empty name does.
func zoneNamed(name string) *time.Location {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location)
	}
	zone, err := time.LoadLocation(name)
	if err != nil || name == "" {
		zone = time.Local
	}
	zones.Store(name, zone)
	return zone
}
