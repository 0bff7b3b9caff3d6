//go:build linux

package main

import (
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"time"
)

// cached gives a folder of the cache, which fill makes if an earlier run has not completed it.
func (b *bench) cached(name string, fill func(dir string)) string {
	dir := filepath.Join(b.Cache, name)
	complete := dir + ".complete"
	if _, err := os.Stat(complete); err != nil {
		began := time.Now()
		check(os.RemoveAll(dir))
		check(os.MkdirAll(dir, 0o700))
		fill(dir)
		check(os.WriteFile(complete, nil, 0o600))
		log.Printf("made %s in %.0f s", name, time.Since(began).Seconds())
	}
	return dir
}

// temporary makes a folder that lasts until the end of the run.
func (b *bench) temporary() string { return must(os.MkdirTemp(b.scratch, "")) }

// incoming is the watched folder that recordings are dropped into.
func (b *bench) incoming() string { return filepath.Join(b.scratch, "incoming") }

func (b *bench) emptyIncoming() {
	check(os.RemoveAll(b.incoming()))
	check(os.Mkdir(b.incoming(), 0o700))
}

func folderSize(dir string) (bytes int64) {
	check(filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			bytes += must(entry.Info()).Size()
		}
		return err
	}))
	return bytes
}
