package zipfile

import (
	"archive/zip"
	"bytes"
	"errors"
	"testing"
	"time"
)

func TestAFileThatNamesNoArchiveMayBeOfAnyOlderOne(t *testing.T) {
	var file bytes.Buffer
	out := zip.NewWriter(&file)
	_, err := Add(out, "catalog.db")
	if err = errors.Join(err, out.Close()); err != nil {
		t.Fatal(err)
	}
	in, err := zip.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err != nil {
		t.Fatal(err)
	}
	now := time.Now()
	for created, want := range map[int64]bool{0: true, now.Add(-time.Hour).UnixMilli(): true, now.Add(time.Minute).UnixMilli(): false} {
		if MayBeOf(in, created) != want {
			t.Errorf("for an archive created at %d, want %t", created, want)
		}
	}
}
