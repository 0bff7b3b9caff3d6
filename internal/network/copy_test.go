package network

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"indexd/internal/network/networktest"
	"indexd/internal/testkit"
)

func TestCopyFindsTheNetworksUnderAnyName(t *testing.T) {
	speaker, segmentation := realModel(t, Speaker), realModel(t, Segmentation)
	downloads, hub := t.TempDir(), t.TempDir()
	testkit.Write(t, filepath.Join(downloads, "a damaged copy.onnx"), segmentation[:len(segmentation)-100])
	testkit.Write(t, filepath.Join(downloads, "model (1).onnx"), segmentation)
	testkit.Write(t, filepath.Join(downloads, "voices", "campplus"), speaker)
	testkit.Write(t, filepath.Join(hub, "hub", "models--name", "snapshots", "733a93b", "onnx", "model.onnx"), segmentation)
	for from, want := range map[string]map[string][]byte{
		downloads: {Speaker.name: speaker, Segmentation.name: segmentation},
		hub:       {Segmentation.name: segmentation},
		filepath.Join(downloads, "model (1).onnx"):     {Segmentation.name: segmentation},
		filepath.Join(downloads, "voices", "campplus"): {Speaker.name: speaker},
	} {
		dir := t.TempDir()
		if err := Copy(from, dir); err != nil {
			t.Fatal(err)
		}
		wantOnly(t, dir, want)
	}
}

func TestCopyTakesAnotherExportOfTheSameWeights(t *testing.T) {
	// This adds a description to the model, as field 6.
	export, dir := slices.Concat(realModel(t, Segmentation), []byte("\x32\x04mine")), t.TempDir()
	if err := Copy(folderWith(t, Segmentation, export), dir); err != nil {
		t.Fatal(err)
	}
	wantOnly(t, dir, map[string][]byte{Segmentation.name: export})
}

func TestCopyRefusesAnythingElse(t *testing.T) {
	networktest.Dir(t)
	dir, other := folderWith(t, Speaker, []byte("earlier")), folderWith(t, Speaker, payload)
	for _, from := range []string{other, Speaker.Path(other)} {
		if err := Copy(from, dir); !errors.Is(err, ErrWrongFile) || !strings.Contains(err.Error(), Speaker.title) {
			t.Errorf("another file: %v", err)
		}
	}
	if err := Copy(t.TempDir(), dir); err == nil || !strings.Contains(err.Error(), "holds neither") {
		t.Errorf("an empty folder: %v", err)
	}
	if err := Copy(filepath.Join(other, "typo"), dir); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a wrong path: %v", err)
	}
	wantOnly(t, dir, map[string][]byte{Speaker.name: []byte("earlier")})
}
