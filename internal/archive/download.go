package archive

import (
	"cmp"
	"context"
	"sync"

	"indexd/internal/network"
)

// download is the state of the daemon's latest download of the networks.
type download struct {
	due signal

	mu    sync.Mutex
	state Download
}

func (d *download) update(change func(*Download)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change(&d.state)
}

func (d *download) show() Download {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.state
}

// DownloadNetworks has the daemon download the networks that are missing or damaged. It returns at
// once, and the status shows the progress. Asking again meanwhile changes nothing.
func (a *Archive) DownloadNetworks(context.Context) error {
	switch {
	case !a.options.Daemon:
		return refuse(ErrConflict, "no daemon is running: use `indexd models get`")
	case a.options.NoNetwork:
		return refuse(ErrConflict, `the networks are not used while the settings say "network: off"`)
	}
	a.download.update(func(state *Download) {
		if !state.Running {
			*state = Download{Running: true}
			a.download.due.raise()
		}
	})
	return nil
}

// serveDownloads downloads when it is asked to. The daemon's upkeep then takes the networks up.
func (a *Archive) serveDownloads(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-a.download.due:
		}
		err := network.Download(ctx, cmp.Or(a.options.Hub, network.Hub), a.models.embedder.dir, func(done, total int) {
			a.download.update(func(state *Download) { state.Done, state.Total = done, total })
		})
		var outcome Download
		if err != nil && ctx.Err() == nil {
			a.log.Error("downloading the networks failed", "error", err)
			outcome.Error = err.Error()
		}
		a.download.update(func(state *Download) { *state = outcome })
	}
}
