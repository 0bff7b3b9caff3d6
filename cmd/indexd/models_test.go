package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"indexd/internal/network"
	"indexd/internal/network/networktest"
	"indexd/internal/testkit"
)

// modelsGet runs the command against a hub that sends a web page in place of every file.
func modelsGet(t *testing.T, data string, args ...string) (string, error) {
	t.Helper()
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte("<html>Please sign in</html>"))
	}))
	defer hub.Close()
	command := exec.CommandContext(t.Context(), testkit.Binary(t), append([]string{"models", "get", "--data", data}, args...)...)
	command.Env = append(os.Environ(), "HF_ENDPOINT="+hub.URL)
	output, err := command.CombinedOutput()
	return string(output), err
}

func TestModelsGetRefusesAWrongDownload(t *testing.T) {
	data := t.TempDir()
	output, err := modelsGet(t, data)
	if err == nil || !strings.Contains(output, "SHA-256") || !strings.Contains(output, "--from") {
		t.Errorf("%v: %s", err, output)
	}
	if _, err := os.Stat(network.Speaker.Path(filepath.Join(data, "models"))); err == nil {
		t.Error("the wrong file was kept")
	}
}

func TestModelsGetCopiesFromAFolderAndThenDownloadsNothing(t *testing.T) {
	data := filepath.Join(t.TempDir(), "new")
	installed := network.Speaker.Path(filepath.Join(data, "models"))
	for _, args := range [][]string{{"--from", networktest.Dir(t)}, nil} {
		output, err := modelsGet(t, data, args...)
		if err != nil || !strings.Contains(output, installed) || !strings.Contains(output, "Apache License 2.0") {
			t.Fatalf("%v: %v: %s", args, err, output)
		}
	}
	t.Setenv("INDEXD_ONNXRUNTIME", filepath.Join(data, "gone"))
	for _, from := range []string{installed, networktest.Dir(t)} {
		if output, err := modelsGet(t, t.TempDir(), "--from", from); err == nil || !strings.Contains(output, "ONNX Runtime is not available") {
			t.Errorf("from %s, without the runtime: %v: %s", from, err, output)
		}
	}
}

func TestModelsGetSaysWhichNetworkIsStillMissing(t *testing.T) {
	speaker, segmentation := network.Speaker.Path(networktest.Dir(t)), network.Segmentation.Path(networktest.Dir(t))
	for name, c := range map[string]struct {
		args     []string
		succeeds bool
		want     string
	}{
		"both":                     {[]string{"--from", speaker, "--from", segmentation}, true, "The segmentation network is ready"},
		"the speaker network":      {[]string{"--from", speaker}, true, withoutSegmentation},
		"the segmentation network": {[]string{"--from", segmentation}, false, "sherpa-onnx/releases"},
	} {
		data := t.TempDir()
		output, err := modelsGet(t, data, c.args...)
		if (err == nil) != c.succeeds || !strings.Contains(output, c.want) || !strings.Contains(output, "MIT License") {
			t.Errorf("given %s: %v: %s", name, err, output)
		}
		if output, err := modelsGet(t, data); (err == nil) != (name == "both") {
			t.Errorf("again after %s, without --from: %v: %s", name, err, output)
		}
	}
}
