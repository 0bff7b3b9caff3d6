// Package advice gives the next step for each problem that the status lists. The Status page and the
// commands share it. It reads messages, because a problem may be stored, or come from another machine.
package advice

import (
	"strings"

	"indexd/internal/contract"
	"indexd/watcher"
)

const (
	freeSpace     = "Free some space on the disk of the data folder. indexd then carries on by itself."
	mendSubtitles = "Mend the subtitles or remove them, and indexd reads them again."
	allow         = "Give the user who runs indexd permission for it."
)

// steps has the next step for the messages that contain some words. The first match counts.
var steps = []struct{ words, step string }{
	{"appear only at the next scan", "To find them sooner, shorten scan_every in the settings."},
	{"no space left", freeSpace},
	{"not enough space", freeSpace},
	{"disk is full", freeSpace},
	{"permission denied", allow},
	{"access is denied", allow},
	{"read-only file system", "Make the data folder writable."},
	{"files that will be tried again", "The list of failed files gives the next step for each."},
	{"subtitles that cannot be read", "The list of failed files has each. " + mendSubtitles},
	{"is offline", "Connect or mount it, or correct its path in the settings. indexd tries again at each scan."},
	{"cannot be read", "Check that it can be opened on this machine. indexd tries again by itself."},
}

func stepFor(message string) string {
	for _, known := range steps {
		if strings.Contains(strings.ToLower(message), known.words) {
			return known.step
		}
	}
	return ""
}

// hasStep relies on the project's messages giving their own next step after a semicolon, or as a command.
func hasStep(message string) bool {
	return strings.Contains(message, "; ") || strings.Contains(message, "`indexd ")
}

// ForProblem is the next step for a problem of the archive or of a folder. It is empty if the message has one.
func ForProblem(message string) string {
	if step := stepFor(message); step != "" || hasStep(message) {
		return step
	}
	return "indexd tries again by itself. If the problem stays, look in its log, and run `indexd check`."
}

// ForFailure is the next step for a file that is not indexed, or only in part.
func ForFailure(f contract.Failure) string {
	step := stepFor(f.Reason)
	switch {
	case watcher.IsSubtitles(f.Path):
		return mendSubtitles
	case f.State == "damaged":
		return "It is indexed as far as it can be read. If you have a better copy, put it in its place."
	case step != "":
		return step
	case f.State == "failed" && hasStep(f.Reason):
		return "Then retry it."
	case f.State == "failed":
		return "Replace it with a copy that plays, or exclude it in the settings. If the file is good, retry it."
	case f.NextTry == nil && f.State == "waiting":
		return "Then retry it, or wait for indexd to notice."
	}
	return "indexd tries again by itself. Retry it to try now."
}
