//go:build !windows

package watcher

import "github.com/fsnotify/fsnotify"

type systemEvents struct{ *fsnotify.Watcher }

func (s systemEvents) channels() (<-chan fsnotify.Event, <-chan error) { return s.Events, s.Errors }

func openSystemEvents() (eventSource, error) {
	watcher, err := fsnotify.NewWatcher()
	return systemEvents{watcher}, err
}
