package watcher

import (
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// changeTime needs a handle, because os.FileInfo has no change time on Windows. A handle that can only read
// attributes blocks no other program.
func changeTime(path string, _ os.FileInfo) int64 {
	handle, err := openShared(path, windows.FILE_READ_ATTRIBUTES, 0)
	if err != nil {
		return 0
	}
	defer windows.CloseHandle(handle) //nolint:errcheck // It was only read.
	// This is FILE_BASIC_INFO.
	var info struct {
		created, accessed, written, changed int64
		attributes, _                       uint32
	}
	if windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&info)), uint32(unsafe.Sizeof(info))) != nil {
		return 0
	}
	return info.changed
}

// openShared opens a file or a folder, and lets others write, rename and delete it meanwhile.
func openShared(path string, access, flags uint32) (windows.Handle, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return windows.InvalidHandle, err
	}
	const share = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	return windows.CreateFile(name, access, share, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS|flags, 0)
}
