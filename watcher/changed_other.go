//go:build !linux && !darwin && !windows

package watcher

import "os"

func changeTime(string, os.FileInfo) int64 { return 0 }
