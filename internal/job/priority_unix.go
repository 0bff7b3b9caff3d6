//go:build unix && !linux

package job

import "golang.org/x/sys/unix"

// lowerPriority gives way to other programs. Here only the whole process can.
func lowerPriority() {
	// This is refused if the priority is lower already.
	_ = unix.Setpriority(unix.PRIO_PROCESS, 0, 10)
}
