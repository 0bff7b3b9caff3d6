package models

import (
	"cmp"
	"context"
	"log/slog"
	"sync"

	"indexd/internal/contract"
	"indexd/internal/network"
	"indexd/internal/refusal"
	"indexd/internal/wait"
)

// Downloader fetches the networks for a daemon, when a user asks for them.
type Downloader struct {
	store *Store
	hub   string
	log   *slog.Logger
	asked wait.Signal

	mu    sync.Mutex
	state contract.Download
}

// NewDownloader fetches from a mirror of network.Hub, or from that itself if hub is empty.
func NewDownloader(store *Store, hub string, log *slog.Logger) *Downloader {
	return &Downloader{store: store, hub: cmp.Or(hub, network.Hub), log: log, asked: wait.NewSignal()}
}

func (d *Downloader) update(change func(*contract.Download)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change(&d.state)
}

// Status is the state of the latest download.
func (d *Downloader) Status() contract.Download {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.state
}

// Start has Run download the networks that are missing or damaged. It returns at once, and Status
// shows the progress. Asking again meanwhile changes nothing.
func (d *Downloader) Start() error {
	if d.store.noNetwork {
		return refusal.Conflict(`the networks are not used while the settings say "network: off"`)
	}
	d.update(func(state *contract.Download) {
		if !state.Running {
			*state = contract.Download{Running: true}
			d.asked.Raise()
		}
	})
	return nil
}

// Run downloads after each Start, until ctx ends.
func (d *Downloader) Run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-d.asked:
		}
		err := network.Download(ctx, d.hub, network.Files, d.store.embedder.dir, func(done, total int) {
			d.update(func(state *contract.Download) { state.Done, state.Total = done, total })
		})
		var outcome contract.Download
		if err != nil && ctx.Err() == nil {
			d.log.Error("downloading the networks failed", "error", err)
			outcome.Error = err.Error()
		}
		d.update(func(state *contract.Download) { *state = outcome })
	}
}
