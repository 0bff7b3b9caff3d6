//go:build linux

package main

import (
	"cmp"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// A section is some rows that belong together. They are printed in this order, whichever is measured first.
type section int

const (
	analysisTargets section = iota
	dropTargets
	enrolTargets
	searchTargets
	upkeepTargets
	wordTargets
	growthRows
	requestRows
	wordRequestRows
	featureRows
	methodRows
	recognitionRows
)

var headings = map[section]string{
	analysisTargets: "Targets|Work|Measured|Target|Met",
	growthRows:      "At ten times the size|Work|Sizes|Time|Peak memory",
	requestRows:     "Requests during ingest|Request|Median|p95|Count",
	wordRequestRows: "Searches for words|Request|Median|p95|Count",
	recognitionRows: "Speech recognition|Program|CPU|Times real time|Peak memory|wer|invented",
	featureRows:     "Other work|Work|Measured",
	methodRows:      "Methods and peers|Method|CPU|Times real time|Peak memory|der",
}

type row struct {
	section section
	cells   []string
}

type report struct {
	judged bool
	rows   []row
}

// text is Sprintf with commas in long numbers.
var text = message.NewPrinter(language.English).Sprintf

func (r *report) add(s section, cells ...string) {
	log.Print("  ", strings.Join(cells, " | "))
	r.rows = append(r.rows, row{s, cells})
}

func (r *report) target(s section, work, measured, target string, met bool) {
	verdict := "**no**"
	if !r.judged {
		verdict = ""
	} else if met {
		verdict = "yes"
	}
	r.add(s, work, measured, target, verdict)
}

// growth shows a time and a peak of memory at each of some sizes.
func (r *report) growth(work, sizes string, steps ...usage) {
	var times, memory []string
	for _, step := range steps {
		times, memory = append(times, duration(step.wall)), append(memory, megabytes(step.memory))
	}
	r.add(growthRows, work, sizes, strings.Join(times, " → "), strings.Join(memory, " → "))
}

func (r *report) write(out io.Writer) {
	info, _ := os.ReadFile("/proc/cpuinfo")
	_, processor, _ := strings.Cut(string(info), "model name\t: ")
	processor, _, _ = strings.Cut(processor, "\n")
	fmt.Fprintf(out, "Measured on %d cores of %s, with %s on %s/%s.\n", runtime.NumCPU(), cmp.Or(processor, "an unknown processor"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	slices.SortStableFunc(r.rows, func(a, b row) int { return cmp.Compare(a.section, b.section) })
	shown := ""
	for _, row := range r.rows {
		if heading := cmp.Or(headings[row.section], headings[analysisTargets]); heading != shown {
			words := strings.Split(heading, "|")
			fmt.Fprintf(out, "\n### %s\n\n| %s |\n|%s\n", words[0], strings.Join(words[1:], " | "), strings.Repeat("---|", len(words)-1))
			shown = heading
		}
		fmt.Fprintf(out, "| %s |\n", strings.Join(row.cells, " | "))
	}
}

func duration(seconds float64) string {
	switch {
	case seconds < 0.00995:
		return text("%.1f ms", 1000*seconds)
	case seconds < 0.9995:
		return text("%.0f ms", 1000*seconds)
	}
	return text("%.1f s", seconds)
}

func megabytes(amount float64) string { return text("%.0f MB", amount) }

// length spells a recording's length.
func length(seconds int) string {
	if seconds < 3600 {
		return strconv.Itoa(seconds/60) + " min"
	}
	return strconv.Itoa(seconds/3600) + " h"
}
