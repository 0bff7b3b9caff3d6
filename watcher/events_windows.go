package watcher

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"unsafe"

	"github.com/fsnotify/fsnotify"
	"golang.org/x/sys/windows"
)

// treeEvents watches each tree through one handle on its top folder. fsnotify would hold a handle and a
// buffer of 64 KB for every sub-folder, and Windows cannot rename a folder while one below it is open.
// fsnotify's own recursive watch is not public.
type treeEvents struct {
	events  chan fsnotify.Event
	readers sync.WaitGroup

	mu sync.Mutex
	// stops holds, for each tree, the event that ends its reader.
	stops map[string]windows.Handle
}

func openSystemEvents() (eventSource, error) {
	return &treeEvents{events: make(chan fsnotify.Event), stops: map[string]windows.Handle{}}, nil
}

func (t *treeEvents) channels() (<-chan fsnotify.Event, <-chan error) { return t.events, nil }

// Add does nothing for a folder in a watched tree, unless it is a link, whose events the tree does not get.
func (t *treeEvents) Add(dir string) error {
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, watched := t.stops[dir]; watched || info.Mode().Type() == os.ModeDir && atOrBelowAny(dir, t.stops) {
		return nil
	}
	tree, err := openTree(dir)
	if err != nil {
		return err
	}
	t.stops[dir] = tree.stop
	t.readers.Go(func() {
		err := tree.follow(t.events)
		t.mu.Lock()
		if t.stops[dir] == tree.stop {
			delete(t.stops, dir)
		}
		tree.close()
		t.mu.Unlock()
		if err != nil {
			// The scan that follows watches the tree again, if it is still there.
			t.events <- fsnotify.Event{Name: dir, Op: fsnotify.Remove}
		}
	})
	return nil
}

func (t *treeEvents) Remove(dir string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	stop, watched := t.stops[dir]
	if !watched {
		return nil
	}
	delete(t.stops, dir)
	return windows.SetEvent(stop)
}

func (t *treeEvents) WatchList() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Collect(maps.Keys(t.stops))
}

func (t *treeEvents) Close() (err error) {
	for _, dir := range t.WatchList() {
		err = errors.Join(err, t.Remove(dir))
	}
	t.readers.Wait()
	close(t.events)
	return err
}

// tree is one call of ReadDirectoryChangesW after another.
type tree struct {
	dir          string
	handle, stop windows.Handle
	overlapped   windows.Overlapped
	// Network shares refuse more than 64 KB. The words give the alignment that Windows asks for.
	buffer [16 << 10]uint32
}

// openTree starts the first call, so that no change is missed once it returns.
func openTree(dir string) (_ *tree, err error) {
	t := &tree{dir: dir}
	if t.handle, err = openShared(dir, windows.FILE_LIST_DIRECTORY, windows.FILE_FLAG_OVERLAPPED); err != nil {
		return nil, err
	}
	var stopErr, doneErr error
	t.stop, stopErr = windows.CreateEvent(nil, 1, 0, nil)
	t.overlapped.HEvent, doneErr = windows.CreateEvent(nil, 1, 0, nil)
	if err = errors.Join(stopErr, doneErr); err == nil {
		err = t.ask()
	}
	if err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

func (t *tree) ask() error {
	const changes = windows.FILE_NOTIFY_CHANGE_FILE_NAME | windows.FILE_NOTIFY_CHANGE_DIR_NAME | windows.FILE_NOTIFY_CHANGE_SIZE | windows.FILE_NOTIFY_CHANGE_LAST_WRITE
	return windows.ReadDirectoryChanges(t.handle, (*byte)(unsafe.Pointer(&t.buffer)), uint32(unsafe.Sizeof(t.buffer)), true, changes, nil, &t.overlapped, 0)
}

// follow returns nil when it is stopped, and an error when the tree cannot be watched any more.
func (t *tree) follow(events chan<- fsnotify.Event) error {
	for {
		which, err := windows.WaitForMultipleObjects([]windows.Handle{t.stop, t.overlapped.HEvent}, false, windows.INFINITE)
		var size uint32
		if err != nil || which == windows.WAIT_OBJECT_0 {
			// Windows may write to the buffer until the call has ended.
			_ = windows.CancelIoEx(t.handle, &t.overlapped)
			_ = windows.GetOverlappedResult(t.handle, &t.overlapped, &size, true)
			return err
		}
		if err := windows.GetOverlappedResult(t.handle, &t.overlapped, &size, true); err != nil && !errors.Is(err, windows.ERROR_NOTIFY_ENUM_DIR) {
			return err
		}
		if size == 0 {
			// More has changed than the buffer holds.
			events <- fsnotify.Event{Name: t.dir, Op: fsnotify.Remove}
		}
		for offset, more := uint32(0), size > 0; more; {
			change := (*windows.FileNotifyInformation)(unsafe.Add(unsafe.Pointer(&t.buffer), offset))
			event := fsnotify.Event{Name: filepath.Join(t.dir, windows.UTF16ToString(unsafe.Slice(&change.FileName, change.FileNameLength/2))), Op: fsnotify.Write}
			if change.Action == windows.FILE_ACTION_REMOVED || change.Action == windows.FILE_ACTION_RENAMED_OLD_NAME {
				event.Op = fsnotify.Remove
			}
			// A folder counts as modified whenever a file in it does, and that file has its own event.
			if change.Action != windows.FILE_ACTION_MODIFIED || !isFolder(event.Name) {
				events <- event
			}
			offset, more = offset+change.NextEntryOffset, change.NextEntryOffset != 0
		}
		if err := t.ask(); err != nil {
			return err
		}
	}
}

func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

func (t *tree) close() {
	for _, handle := range []windows.Handle{t.handle, t.stop, t.overlapped.HEvent} {
		_ = windows.CloseHandle(handle) // Nothing was written through them.
	}
}
