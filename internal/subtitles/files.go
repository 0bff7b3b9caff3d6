package subtitles

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"indexd/internal/lists"
	"indexd/internal/transcript"
)

// ReadFile is Read with the path in its error.
func ReadFile(path string) ([]Cue, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	cues, err := Read(file)
	if _, hasPath := errors.AsType[*fs.PathError](err); err != nil && !hasPath {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return cues, err
}

// CompareNames orders the subtitle files of one recording. A longer name is that of a translation, or of some part
// such as talk.en.forced.srt.
func CompareNames(a, b string) int {
	return cmp.Or(cmp.Compare(len(filepath.Base(a)), len(filepath.Base(b))), cmp.Compare(a, b))
}

// CompareLanguages puts first the subtitles in the language that is spoken, if that is known.
func CompareLanguages(a, b, spoken string) int {
	return lists.TrueFirst(spoken != "" && a == spoken, spoken != "" && b == spoken)
}

// Before leaves out the words that begin after a recording has ended, as they do when its end was cut off.
func Before(words []transcript.Word, end int64) []transcript.Word {
	return slices.DeleteFunc(words, func(word transcript.Word) bool { return word.Start >= end })
}
