package network

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

// Hub is where the networks are published.
const Hub = "https://huggingface.co"

// Download installs in dir each of some files that is missing or damaged there, from Hub or a mirror of it.
// It reports its progress in bytes. One that fails does not stop the others, and its file stays as it was.
func Download(ctx context.Context, hub string, files []File, dir string, progress func(done, total int)) error {
	return downloader{hub: hub, stallLimit: time.Minute}.download(ctx, files, dir, progress)
}

type downloader struct {
	hub string
	// stallLimit is how long the hub may send nothing.
	stallLimit time.Duration
}

func (d downloader) download(ctx context.Context, wanted []File, dir string, progress func(done, total int)) error {
	var missing []File
	var before, total int
	for _, f := range wanted {
		if !f.installed(dir) {
			missing, total = append(missing, f), total+int(f.size)
		}
	}
	var failures []error
	for _, f := range missing {
		err := d.fetch(ctx, f, dir, func(done int) { progress(before+done, total) })
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			failures = append(failures, f.downloadError(err))
		}
		before += int(f.size)
	}
	return errors.Join(failures...)
}

func (f File) downloadError(cause error) error {
	flags := "--from FILE"
	if f.probe == nil {
		flags = "--words " + flags
	}
	return fmt.Errorf("downloading %s: %w\nTry again, or fetch it another way and run `indexd models get %s`. It is published at\n  %s%s",
		f.title, cause, flags, Hub+"/"+f.hubPath, f.elsewhere)
}

func (d downloader) fetch(ctx context.Context, f File, dir string, progress func(done int)) error {
	address, err := url.JoinPath(d.hub, f.hubPath)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(d.stallLimit, func() { cancel(fmt.Errorf("no data arrived for %s", d.stallLimit)) })
	defer stall.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", response.Request.URL.Host, response.Status)
	}
	done := 0
	return f.install(io.TeeReader(response.Body, counter(func(n int) {
		stall.Reset(d.stallLimit)
		done += n
		progress(min(done, int(f.size)))
	})), dir)
}

// counter is told the size of all that is written to it.
type counter func(n int)

func (c counter) Write(p []byte) (int, error) {
	c(len(p))
	return len(p), nil
}
