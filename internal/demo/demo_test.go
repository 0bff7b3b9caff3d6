package demo

import (
	"bytes"
	"encoding/csv"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"indexd/internal/rttm"
	"indexd/internal/testkit"
	"indexd/internal/timeline"
)

func TestTheAudioStaysUnder4MB(t *testing.T) {
	total := 0
	err := fs.WalkDir(files, ".", func(path string, _ fs.DirEntry, err error) error {
		data, _ := files.ReadFile(path) // A folder has none.
		total += len(data)
		return err
	})
	if err != nil || total == 0 || total > 4_000_000 {
		t.Errorf("%d bytes, %v", total, err)
	}
}

func TestEveryTurnGetsItsSpeakerWithoutFFmpeg(t *testing.T) {
	dir := t.TempDir()
	if err := Write(dir); err != nil {
		t.Fatal(err)
	}
	indexd := func(args ...string) []byte {
		command := exec.Command(testkit.Binary(t), append(args, "--data", filepath.Join(dir, "data"))...)
		command.Env, command.Stderr = append(os.Environ(), "PATH="), t.Output()
		output, err := command.Output()
		if err != nil {
			t.Fatalf("indexd %s: %v", args[0], err)
		}
		return output
	}
	indexd("enroll", "--from", filepath.Join(dir, Speakers))

	reference, err := os.ReadFile("testdata/turns.tsv")
	if err != nil {
		t.Fatal(err)
	}
	table := csv.NewReader(bytes.NewReader(reference))
	table.Comma = '\t'
	rows, err := table.ReadAll()
	if err != nil || len(rows) == 0 {
		t.Fatal(err)
	}
	found := map[string][]timeline.Turn{}
	for _, row := range rows {
		file, want := row[0], rttm.Label(row[1])
		if _, err := os.Stat(filepath.Join(dir, Speakers, row[1])); err != nil {
			want = "unknown-"
		}
		if found[file] == nil {
			if found[file], err = rttm.Read(bytes.NewReader(indexd("analyze", filepath.Join(dir, file)))); err != nil {
				t.Fatal(err)
			}
		}
		start, _ := strconv.ParseFloat(row[2], 64)
		end, _ := strconv.ParseFloat(row[3], 64)
		right := 0.0
		for _, turn := range found[file] {
			if strings.HasPrefix(turn.Label, want) {
				right += max(0, min(end, turn.End)-max(start, turn.Start))
			}
		}
		if !(right > 0.85*(end-start)) {
			t.Errorf("%s: %s has %.1f s of the turn from %.1f to %.1f s in %v", file, want, right, start, end, found[file])
		}
	}
}
