package watcher

import (
	"os"
	"syscall"
)

func changeTime(_ string, info os.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Ctim.Nano() }
