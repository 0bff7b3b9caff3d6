package job

import "golang.org/x/sys/windows"

// lowerPriority gives way to other programs. The programs that the process starts inherit its class.
func lowerPriority() {
	_ = windows.SetPriorityClass(windows.CurrentProcess(), windows.BELOW_NORMAL_PRIORITY_CLASS)
}
