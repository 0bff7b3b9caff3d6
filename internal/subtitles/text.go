package subtitles

import (
	"html"
	"regexp"
	"slices"
	"strings"
)

var (
	// markup lists the known tags only, so that "a <b" and "<laughs>" stay.
	markup = regexp.MustCompile(`(?i)<rt(\.[^<>]*)?>[^<]*(</rt>)?` + // A reading aid repeats the word under it.
		`|</?([ibusc]|em|strong|ruby|rt)(\.[^\s<>]*)?\s*>` +
		`|</?(v|lang|font|span)([.\s][^<>]*)?>` +
		`|<[\d:]+:\d\d[.,]\d+>` +
		`|\{\\[^{}]*\}|\{/?[ibu]\}|\{y:[ibu]+\}`)
	lineBreak = regexp.MustCompile(`(?i:<br\s*/?>)|\\N`)
	// entity needs its semicolon, or "cut&copy" would be read as "cut©".
	entity = regexp.MustCompile(`&#?\w+;`)
)

// plainLines removes the markup from a line of a cue. The result has no empty lines.
func plainLines(line string) (lines []string) {
	parts := []string{line}
	if strings.ContainsAny(line, `<{\`) {
		parts = lineBreak.Split(markup.ReplaceAllString(line, ""), -1)
	}
	for _, part := range parts {
		part = entity.ReplaceAllStringFunc(strings.ReplaceAll(part, `\h`, " "), html.UnescapeString)
		if part = strings.Join(strings.Fields(part), " "); part != "" {
			lines = append(lines, part)
		}
	}
	return lines
}

const (
	// maxRolled is the most lines that rolling captions keep on the screen.
	maxRolled = 4
	// A cue shorter than flash, in milliseconds, is only a step in the scrolling.
	flash = 100
)

// unroll keeps each line of rolling captions once, in the cue where it first appears. Other subtitles stay as they
// are, since people do repeat themselves.
func unroll(cues []Cue) []Cue {
	repeated, rolling := make([]int, len(cues)), 0
	for i := 1; i < len(cues); i++ {
		if repeated[i] = rolledLines(cues[i-1], cues[i]); repeated[i] > 0 {
			rolling++
		}
	}
	if 3*rolling < len(cues) {
		return cues
	}
	for i := range cues {
		cues[i].Lines = cues[i].Lines[repeated[i]:]
	}
	return slices.DeleteFunc(cues, isEmpty)
}

// rolledLines counts the lines at the top of a cue that were at the bottom of the one before.
func rolledLines(before, cue Cue) int {
	for n := min(len(before.Lines), len(cue.Lines), maxRolled); n > 0; n-- {
		saidAgain := n == len(cue.Lines) && n == len(before.Lines) && cue.Length() >= flash
		if !saidAgain && slices.Equal(before.Lines[len(before.Lines)-n:], cue.Lines[:n]) {
			return n
		}
	}
	return 0
}
