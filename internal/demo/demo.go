// Package demo holds a few short programmes and samples of their speakers. All of it is synthetic;
// README.md credits the voices, and make-audio makes it again.
package demo

import (
	"embed"
	"io/fs"
	"os"
)

// The folders that Write makes.
const (
	// Programmes holds the recordings and their subtitles. One recurring voice in them has no sample in Speakers.
	Programmes = "programmes"
	// Speakers has a folder of samples for each speaker, as enroll --from takes them.
	Speakers = "speakers"
)

//go:embed audio
var files embed.FS

// Write copies the demo's audio into dir. It overwrites nothing.
func Write(dir string) error {
	audio, err := fs.Sub(files, "audio")
	if err != nil {
		return err
	}
	return os.CopyFS(dir, audio)
}
