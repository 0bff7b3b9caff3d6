package network

import (
	"bytes"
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

// Download installs in dir each network that is missing or damaged there, from Hub or a mirror of it.
// It reports its progress in bytes. One that fails does not stop the other, and its file stays as it was.
func Download(ctx context.Context, hub, dir string, progress func(done, total int)) error {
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
		if _, err := f.readChecked(f.Path(dir)); err != nil {
			missing, total = append(missing, f), total+f.size
		}
	}
	var failures []error
	for _, f := range missing {
		model, err := d.fetch(ctx, f, func(done int) { progress(before+done, total) })
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			failures = append(failures, f.downloadError(err))
		default:
			failures = append(failures, f.save(model, dir))
		}
		before += f.size
	}
	return errors.Join(failures...)
}

func (f File) downloadError(cause error) error {
	return fmt.Errorf("downloading %s: %w\nTry again, or fetch it another way and run `indexd models get --from FILE`. It is published at\n  %s%s",
		f.title, cause, Hub+"/"+f.hubPath, f.elsewhere)
}

func (d downloader) fetch(ctx context.Context, f File, progress func(done int)) ([]byte, error) {
	address, err := url.JoinPath(d.hub, f.hubPath)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(d.stallLimit, func() { cancel(fmt.Errorf("no data arrived for %s", d.stallLimit)) })
	defer stall.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", response.Request.URL.Host, response.Status)
	}
	var model bytes.Buffer
	for model.Len() <= f.size {
		_, err := io.CopyN(&model, response.Body, 32<<10)
		stall.Reset(d.stallLimit)
		progress(min(model.Len(), f.size))
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
	}
	if got := checksum(model.Bytes()); got != f.sha256 {
		return nil, fmt.Errorf("the download has the SHA-256 %s, not %s", got, f.sha256)
	}
	return model.Bytes(), nil
}
