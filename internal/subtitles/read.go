// Package subtitles reads SRT and WebVTT, tells which recording a subtitle file belongs to, and gives each word a time.
package subtitles

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"indexd/internal/span"
)

// MaxBytes is the size of the largest file that is read. Three days of subtitles take about a quarter of it.
const MaxBytes = 32 << 20

// Cue is one subtitle. It has at least one line, and its lines are plain text.
type Cue struct {
	span.Span
	Lines []string
}

// Read reads SRT or WebVTT, and returns the cues in order of start. An error names the line, but not the file.
func Read(r io.Reader) ([]Cue, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("it is larger than %d MB, which is too large for subtitles", MaxBytes>>20)
	}
	lines, err := decode(data)
	if err != nil {
		return nil, err
	}
	cues, err := parse(lines)
	if err != nil {
		return nil, err
	}
	cues = slices.DeleteFunc(cues, isEmpty)
	slices.SortStableFunc(cues, byStart)
	return unroll(cues), nil
}

func isEmpty(c Cue) bool { return len(c.Lines) == 0 }

func byStart(a, b Cue) int { return cmp.Compare(a.Start, b.Start) }

var (
	lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\uFEFF", "")
	// otherScript matches what Russian, Greek or Chinese in an old encoding becomes when it is read as Windows-1252.
	otherScript = regexp.MustCompile(`[¡-ÿ]{5}`)
)

// decode turns UTF-8, UTF-16 or Windows-1252 into lines with no space around them.
func decode(data []byte) ([]string, error) {
	// The detector looks at 1,024 bytes and ignores the last letter, so it is shown the part that is not ASCII.
	sample := bytes.TrimLeftFunc(data, func(r rune) bool { return r < utf8.RuneSelf })
	encoding, name, _ := charset.DetermineEncoding(append(slices.Clip(sample[:min(len(sample), 1024)]), ' '), "")
	text, _ := encoding.NewDecoder().Bytes(data) // Bad bytes become U+FFFD; these decoders do not fail.
	hadMarks := bytes.Contains(data, []byte("\uFFFD"))
	lines := strings.Split(lineEnds.Replace(strings.TrimRight(string(text), "\x00\x1a")), "\n")
	for i, line := range lines {
		damaged := !utf8.ValidString(line) || !hadMarks && strings.Contains(line, "\uFFFD")
		if damaged || strings.Contains(line, "\x00") || name == "windows-1252" && len(sample) > 0 && otherScript.MatchString(line) {
			return nil, fmt.Errorf("line %d is not UTF-8 text; if these are subtitles, save them as UTF-8", i+1)
		}
		lines[i] = strings.TrimSpace(line)
	}
	return lines, nil
}

var (
	header = regexp.MustCompile(`(?i)^WEBVTT(\s|$)`)
	// aside starts a block of WebVTT that is not a cue.
	aside = regexp.MustCompile(`^(NOTE(\s|$)|STYLE$|REGION$)`)
	index = regexp.MustCompile(`^#?(\d{1,9})\.?$`)
)

// parse finds the cues by their times alone, because numbers and blank lines are often missing. The library's readers
// rely on those, and drop a line of text without a word where they are missing.
func parse(lines []string) ([]Cue, error) {
	var (
		cues []Cue
		// lastIndex is the latest number of a cue, or 0.
		lastIndex       int
		webVTT, inAside bool
		// stray is the first line of text above the cues, from 1. It is a title if cues follow.
		stray int
	)
	for i, line := range lines {
		if line == "" {
			inAside = false
			continue
		}
		opensBlock := i == 0 || lines[i-1] == ""
		if times, found, err := readTimes(line); err != nil && !inAside {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		} else if found {
			cues, inAside = append(cues, Cue{Span: times}), false
			continue
		}
		if header.MatchString(line) && (len(cues) == 0 || opensBlock) || webVTT && opensBlock && aside.MatchString(line) {
			webVTT, inAside = true, true
		}
		if inAside {
			continue
		}
		// gap counts the blank lines below, and next is the line after them.
		gap := slices.IndexFunc(lines[i+1:], func(l string) bool { return l != "" })
		next := ""
		if gap >= 0 {
			next = lines[i+1+gap]
		}
		aboveTimes := looksLikeTimes(next)
		if m := index.FindStringSubmatch(line); m != nil {
			number, _ := strconv.Atoi(m[1])
			inSequence, hasText := number == lastIndex+1, len(cues) > 0 && !isEmpty(cues[len(cues)-1])
			// A number belongs to the lines that it touches. If it touches both sides or neither, the other numbers tell.
			isIndex := opensBlock && gap == 0
			if opensBlock == (gap != 0) {
				isIndex = len(cues) == 0 || lastIndex > 0 && (inSequence || hasText)
			}
			if isIndex && (aboveTimes || next == "" && opensBlock && inSequence && hasText) {
				lastIndex = max(number, 1)
				continue
			}
			if opensBlock && gap == 0 && inSequence && (hasText || len(cues) == 0) {
				return nil, fmt.Errorf("line %d: %w", i+2, badTimes(next))
			}
		}
		switch {
		case webVTT && opensBlock && gap == 0 && aboveTimes: // The cue's identifier.
		case len(cues) == 0:
			stray = cmp.Or(stray, i+1)
		default:
			cue := &cues[len(cues)-1]
			cue.Lines = append(cue.Lines, plainLines(line)...)
		}
	}
	if len(cues) == 0 && stray > 0 {
		return nil, fmt.Errorf("line %d: this is not an SRT or WebVTT file: its text has no times such as %s", stray, exampleTimes)
	}
	return cues, nil
}
