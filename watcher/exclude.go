package watcher

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

// Every file that is not listed here is reported, because its name or its content decides what it is.
var (
	systemNames = setOf(`@eadir @recycle @recently-snapshot @sharebin @__thumb #recycle #snapshot ~snapshot
		$recycle.bin recycler lost+found __macosx thumbs.db desktop.ini`, "system volume information", "network trash folder")
	systemPrefixes = []string{"@gmt-", "~$", "~syncthing~"}
	unfinished     = setOf("part partial filepart crdownload download opdownload tmp temp !sync !qb !ut aria2 ytdl lock swp")
	notAudio       = setOf(`jpg jpeg png gif bmp tif tiff webp heic svg ico psd jp2
		txt md rtf doc docx odt pdf xls xlsx ods ppt pptx csv tsv html htm xml json jsonl yaml yml toml ini cfg conf log nfo
		sub idx ass ssa stl scc ttml lrc rttm uem lab textgrid eaf trs cha edl
		m3u m3u8 pls xspf cue mpd md5 sha1 sha256 sha512 sfv ffp par2 mhl xmp url lnk
		pk pkf sfk sfl reapeaks peak asd gpk ovw aup aup3 rpp ptx sesx aaf
		db sqlite zip gz tgz bz2 xz 7z rar tar iso exe dll sh bat py`)
)

// IsSubtitles reports whether a file is named as SRT or WebVTT. Such files are reported as recordings are.
func IsSubtitles(path string) bool {
	extension := filepath.Ext(path)
	return strings.EqualFold(extension, ".srt") || strings.EqualFold(extension, ".vtt")
}

func setOf(words string, phrases ...string) map[string]bool {
	set := map[string]bool{}
	for _, word := range append(strings.Fields(words), phrases...) {
		set[word] = true
	}
	return set
}

// excludedByDefault takes a name in lower case.
func excludedByDefault(name string, isDir bool) bool {
	// A leading dot marks snapshots, AppleDouble files and rsync's temporary files. But "...And Finally" is a title.
	hidden := strings.HasPrefix(name, ".") && !strings.HasPrefix(name, "...")
	if hidden || systemNames[name] || slices.ContainsFunc(systemPrefixes, func(p string) bool { return strings.HasPrefix(name, p) }) {
		return true
	}
	extension := strings.TrimPrefix(path.Ext(name), ".")
	return !isDir && (unfinished[extension] || notAudio[extension] || strings.HasSuffix(name, "~"))
}

// CheckPattern reports what is wrong with an exclusion. A pattern without a slash matches the name
// of a file or folder at any depth, and one with a slash its path from the watched folder. It may
// use *, **, ?, [a-z] and {a,b}, and letter case does not matter.
func CheckPattern(pattern string) error {
	if strings.Trim(pattern, "/ ") == "" || !doublestar.ValidatePattern(filepath.ToSlash(pattern)) {
		return fmt.Errorf("the exclusion %q is not a pattern such as *.bak or drafts/**", pattern)
	}
	return nil
}

type exclusions struct {
	root     string
	patterns []string
}

func newExclusions(root string, patterns []string) (exclusions, error) {
	e := exclusions{root: root}
	for _, pattern := range patterns {
		if err := CheckPattern(pattern); err != nil {
			return e, err
		}
		if within(pattern, root) {
			pattern = "/" + pattern[len(root):]
		}
		pattern = strings.TrimRight(fold(pattern), "/")
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		e.patterns = append(e.patterns, strings.TrimLeft(path.Clean(pattern), "/"))
	}
	return e, nil
}

// fold normalizes letter case, slashes and Unicode accents.
func fold(name string) string { return strings.ToLower(norm.NFC.String(filepath.ToSlash(name))) }

// matches tests only the path itself, because a walk has already tested the folders above it.
func (e exclusions) matches(file string, isDir bool) bool {
	if excludedByDefault(strings.ToLower(filepath.Base(file)), isDir) {
		return true
	}
	if len(e.patterns) == 0 {
		return false
	}
	relative := strings.TrimPrefix(fold(file[len(e.root):]), "/")
	return slices.ContainsFunc(e.patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, relative) })
}

// covers reports whether a path within the root, or any folder above it, is excluded.
func (e exclusions) covers(file string, isDir bool) bool {
	for ; len(file) > len(e.root); file, isDir = filepath.Dir(file), true {
		if e.matches(file, isDir) {
			return true
		}
	}
	return false
}
