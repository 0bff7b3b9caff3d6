package network

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"
)

// Credit says whose the network is, and on what terms.
const Credit = `CAM++ by the 3D-Speaker project, under the Apache License 2.0
  https://modelscope.cn/models/iic/speech_campplus_sv_zh_en_16k-common_advanced
  https://www.apache.org/licenses/LICENSE-2.0`

// Hub is where the network is published.
const Hub = "https://huggingface.co"

// release is one exact file on a hub.
type release struct {
	path   string
	size   int
	sha256 string
	// patience is how long the hub may send nothing.
	patience time.Duration
}

var published = release{
	path:     "csukuangfj/speaker-embedding-models/resolve/0743f301363dec56491a490f6d6cbc9d67f9a3bf/" + FileName,
	size:     28_281_164,
	sha256:   "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2",
	patience: time.Minute,
}

// Download installs the network in dir from Hub or a mirror of it, unless it is there already.
// It reports its progress in bytes. After a failure, dir is as it was.
func Download(ctx context.Context, hub, dir string, progress func(done, total int)) error {
	return published.download(ctx, hub, dir, progress)
}

// Copy installs the network in dir from a file, or from a folder that holds FileName.
func Copy(from, dir string) error {
	if info, err := os.Stat(from); err == nil && info.IsDir() {
		from = filepath.Join(from, FileName)
	}
	model, err := readModel(from)
	if err != nil {
		return err
	}
	if err := published.recognise(model); err != nil {
		return fmt.Errorf("%s: %w", from, err)
	}
	return save(model, dir)
}

func (r release) download(ctx context.Context, hub, dir string, progress func(done, total int)) error {
	if model, err := readModel(filepath.Join(dir, FileName)); err == nil && r.recognise(model) == nil {
		return nil
	}
	address, err := url.JoinPath(hub, r.path)
	if err != nil {
		return err
	}
	model, err := r.fetch(ctx, address, progress)
	if err != nil {
		return fmt.Errorf("downloading the speaker network: %w; try again, or fetch %s elsewhere and use --from",
			err, Hub+"/"+r.path)
	}
	return save(model, dir)
}

// recognise accepts the published file, and any other that computes the same.
func (r release) recognise(model []byte) error {
	if checksum(model) == r.sha256 {
		return nil
	}
	network, err := load(model)
	if errors.Is(err, ErrNoRuntime) {
		return fmt.Errorf("it is not the published file, so it must be tried out, but %w", err)
	}
	if err == nil {
		network.Close()
	}
	return err
}

func (r release) fetch(ctx context.Context, address string, progress func(done, total int)) ([]byte, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(r.patience, func() { cancel(fmt.Errorf("nothing came for %s", r.patience)) })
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
	for model.Len() <= r.size {
		_, err := io.CopyN(&model, response.Body, 32<<10)
		stall.Reset(r.patience)
		progress(min(model.Len(), r.size), r.size)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
	}
	if got := checksum(model.Bytes()); got != r.sha256 {
		return nil, fmt.Errorf("what came has the SHA-256 %s, not %s", got, r.sha256)
	}
	return model.Bytes(), nil
}

func checksum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// save makes the file appear whole or not at all, since a running daemon may look at any time.
func save(model []byte, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, ".*.part")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(model)
	// The daemon may run as another user than the one who installs this.
	if err := errors.Join(err, file.Chmod(0o644), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), filepath.Join(dir, FileName))
}
