package network

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"indexd/internal/atomicfile"
	"indexd/internal/onnx"
)

// Credit names the networks' authors and licences.
const Credit = `The speaker network is CAM++ by the 3D-Speaker project, under the Apache License 2.0
  ` + speakerOriginal + `
  https://www.apache.org/licenses/LICENSE-2.0
The segmentation network is pyannote's segmentation 3.0 by Alexis Plaquet and Hervé Bredin, under the MIT License
  https://huggingface.co/pyannote/segmentation-3.0
  https://opensource.org/license/mit`

const (
	speakerFile     = "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx"
	speakerOriginal = "https://modelscope.cn/models/iic/speech_campplus_sv_zh_en_16k-common_advanced"
	maxFileSize     = 64 << 20
)

// File describes the published file of one network.
type File struct {
	title string
	// name is the file's name once it is installed.
	name    string
	hubPath string
	size    int64
	sha256  string
	// elsewhere lists other places that publish the network, each on a new line.
	elsewhere string
	// probe fails unless the session computes what this network does. A file with none must be the published one.
	probe func(*onnx.Session) error
}

// The files of the two networks.
var (
	Speaker = File{
		title:   "the speaker network",
		name:    speakerFile,
		hubPath: "csukuangfj/speaker-embedding-models/resolve/0743f301363dec56491a490f6d6cbc9d67f9a3bf/" + speakerFile,
		size:    28_281_164,
		sha256:  "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2",
		// The release's name really has this spelling.
		elsewhere: "\n  https://github.com/k2-fsa/sherpa-onnx/releases/download/speaker-recongition-models/" + speakerFile +
			"\n  " + speakerOriginal + " (the original, which must be exported to ONNX first)",
		probe: probeEmbedder,
	}
	Segmentation = File{
		title:   "the segmentation network",
		name:    "pyannote-segmentation-3.0.onnx",
		hubPath: "onnx-community/pyannote-segmentation-3.0/resolve/733a93b6473d019a773298e08cefa686894b1854/onnx/model.onnx",
		size:    5_986_908,
		sha256:  "057ee564753071c0b09b5b611648b50ac188d50846bff5f01e9f7bbf1591ea25",
		probe:   probeSegmenter,
	}
)

// Files are the two networks, in the order of installing. The speaker network comes last, so that a running daemon
// changes its model once and not twice.
var Files = []File{Segmentation, Speaker}

var (
	// ErrNotInstalled is wrapped when a folder does not hold a network.
	ErrNotInstalled = errors.New("not installed")
	// ErrWrongFile is wrapped for a file that is damaged, or holds another network.
	ErrWrongFile = errors.New("a damaged or wrong file")
	// ErrNoRuntime is wrapped when the network is there, but ONNX Runtime is not.
	ErrNoRuntime = onnx.ErrNoRuntime
)

// Path is where the network is installed in dir.
func (f File) Path(dir string) string { return filepath.Join(dir, f.name) }

// session is embedded in both networks, and gives them their Close method.
type session = onnx.Session

// openNetwork loads a network from dir, and checks that the file holds the right network.
func openNetwork[Network Embedder | Segmenter](f File, dir string) (*Network, error) {
	model, err := f.read(f.Path(dir))
	var loaded *session
	if err == nil {
		loaded, err = f.load(model)
	}
	switch {
	case errors.Is(err, os.ErrNotExist) && model == nil:
		return nil, fmt.Errorf("%s is %w in %s: run `indexd models get`", f.title, ErrNotInstalled, dir)
	case errors.Is(err, ErrWrongFile):
		return nil, fmt.Errorf("%s: %w; `indexd models get` replaces it", f.Path(dir), err)
	case err != nil:
		return nil, err
	}
	return &Network{loaded}, nil
}

func (f File) read(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return nil, f.wrong(fmt.Errorf("expected a file of %.0f MB", float64(f.size)/1e6))
	}
	return os.ReadFile(path)
}

func (f File) load(model []byte) (*onnx.Session, error) {
	session, err := onnx.Open(model)
	if errors.Is(err, ErrNoRuntime) {
		return nil, err
	}
	if err != nil {
		return nil, f.wrong(err)
	}
	if err := f.probe(session); err != nil {
		session.Close()
		return nil, f.wrong(err)
	}
	return session, nil
}

func (f File) wrong(reason error) error {
	return fmt.Errorf("%w for %s (%w)", ErrWrongFile, f.title, reason)
}

// readChecked returns the content of the published file, or of any other that computes the same.
func (f File) readChecked(path string) ([]byte, error) {
	model, err := f.read(path)
	if err != nil || checksum(model) == f.sha256 {
		return model, err
	}
	session, err := f.load(model)
	if errors.Is(err, ErrNoRuntime) {
		return nil, fmt.Errorf("it is not the published file, so indexd must run it to check it, but %w", err)
	}
	if err != nil {
		return nil, err
	}
	session.Close()
	return model, nil
}

func checksum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// installed reports that dir holds a good copy.
func (f File) installed(dir string) bool {
	if f.probe == nil {
		return f.isPublished(f.Path(dir))
	}
	_, err := f.readChecked(f.Path(dir))
	return err == nil
}

// save makes the file appear whole or not at all, since a running daemon may look at any time.
func (f File) save(dir string, fill func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(f.Path(dir)), 0o755); err != nil {
		return err
	}
	// The daemon may run as another user than the one who installs this.
	return atomicfile.Write(f.Path(dir), 0o644, fill)
}

// install saves the published file, and nothing else.
func (f File) install(content io.Reader, dir string) error {
	return f.save(dir, func(w io.Writer) error {
		sum := sha256.New()
		if _, err := io.Copy(io.MultiWriter(w, sum), io.LimitReader(content, f.size+1)); err != nil {
			return err
		}
		if got := hex.EncodeToString(sum.Sum(nil)); got != f.sha256 {
			return fmt.Errorf("the download has the SHA-256 %s, not %s", got, f.sha256)
		}
		return nil
	})
}
