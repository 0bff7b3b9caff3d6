package job

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// lowerPriority gives way to other work for the rest of the goroutine, as do the programs that it
// starts. Linux sets priorities by thread, and the thread ends with the goroutine.
func lowerPriority() {
	runtime.LockOSThread()
	// This is refused if the priority is lower already.
	_ = unix.Setpriority(unix.PRIO_PROCESS, unix.Gettid(), 10)
}
