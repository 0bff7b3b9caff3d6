//go:build !unix

package watcher

import "os"

// device is the same for all files: on Windows a mounted folder is followed as a link.
func device(os.FileInfo) uint64 { return 0 }
