//go:build unix

package audio

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"indexd/internal/testkit"
)

func TestAFaultOfFFmpegIsNeverBlamedOnTheFile(t *testing.T) {
	path := convert(t, saveWAV(t, Rate, babble(1, Rate, 20)), "a.flac")
	halfWay := testkit.Need(t, "ffmpeg") + ` "$@" | ` + testkit.Need(t, "head") + " -c 200000; "
	for name, script := range map[string]string{
		"lacks a library":        "echo 'ffmpeg: error while loading shared libraries: libavcodec.so.59' >&2; exit 127",
		"rejects every option":   "echo '[fatal] Unrecognized option' >&2; exit 1",
		"does nothing":           "exit 0",
		"crashes":                "kill -SEGV $$",
		"is interrupted":         "exit 255",
		"is killed half way":     halfWay + "kill -KILL $$",
		"is stopped half way":    halfWay + "exit 255",
		"is killed in a wrapper": halfWay + "exit 137",
		"is stopped while it opens the file": `case "$*" in *pipe:0*) exec ` + testkit.Need(t, "ffmpeg") + ` "$@";; esac; ` +
			`printf '[error] Immediate exit requested\n[info] Exiting normally, received signal 15.\n' >&2; exit 1`,
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			if err := os.WriteFile(filepath.Join(dir, "ffmpeg"), []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
				t.Fatal(err)
			}
			t.Setenv("PATH", dir)
			_, err := ReadAll(t.Context(), path, Options{})
			if !errors.Is(err, ErrUnavailable) || errors.Is(err, ErrNotAudio) || strings.Contains(script, "libavcodec") && !strings.Contains(err.Error(), "libavcodec") {
				t.Errorf("got %v", err)
			}
		})
	}
}
