//go:build unix

package watcher

import (
	"os"
	"syscall"
)

// device identifies the file system that holds a file.
func device(info os.FileInfo) uint64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return uint64(stat.Dev) //nolint:unconvert // Its type differs between systems.
	}
	return 0
}
