package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"indexd/internal/contract"
	"indexd/internal/lists"
	"indexd/webui/api"
)

// jsonFlag is for the commands that can print the API's answer as it is.
type jsonFlag struct {
	JSON bool `help:"Print JSON."`
}

// show prints a result as JSON if the flag is set, and otherwise calls plain.
func (s *session) show(flag jsonFlag, result any, plain func()) error {
	if flag.JSON {
		return json.NewEncoder(&s.out).Encode(result)
	}
	plain()
	return nil
}

// list gets a result from the API, and prints it with show.
func list[T any](s *session, flag jsonFlag, path string, parameters any, plain func(T)) error {
	var result T
	if err := s.get(path, parameters, &result); err != nil {
		return err
	}
	return s.show(flag, result, func() { plain(result) })
}

// say prints a line of the result.
func (s *session) say(format string, args ...any) {
	fmt.Fprintln(&s.out, printable(fmt.Sprintf(format, args...)))
}

// note prints a line on standard error.
func (s *session) note(format string, args ...any) {
	fmt.Fprintln(&s.notes, printable(fmt.Sprintf(format, args...)))
}

func (s *session) noteEach(kind string, messages []string) {
	for _, message := range messages {
		s.note("%s: %s", kind, message)
	}
}

// noteNextPage says how many items follow this page, and how to get them.
func (s *session) noteNextPage(paging api.Paging, shown, total int) {
	if next := paging.Offset + shown; next < total {
		s.note("%d more; go on with --offset %d, or raise --limit.", total-next, next)
	}
}

// table prints a row for each item. Spaces separate the header's columns. With no items it prints none.
func table[T any](s *session, header string, items []T, none string, row func(T) []any) {
	if len(items) == 0 {
		s.note("%s", none)
		return
	}
	columns := tabwriter.NewWriter(&s.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, strings.ReplaceAll(header, " ", "\t"))
	for _, item := range items {
		cells := lists.Map(row(item), func(cell any) string { return orDash(printable(fmt.Sprint(cell))) })
		fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	_ = columns.Flush() // It writes to memory.
}

// printable replaces control characters, so that a name or a tag cannot send terminal escapes or break a line.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

func orDash(text string) string {
	if text == "" {
		return "-"
	}
	return text
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func moment(t *time.Time) string {
	if t == nil {
		return "-"
	}
	return t.Local().Format("2006-01-02 15:04")
}

func aired(airing contract.Airing) string {
	if airing.Aired == nil {
		return ""
	}
	date := *airing.Aired
	if exact, err := time.Parse(time.RFC3339, date); err == nil {
		date = exact.Format("2006-01-02 15:04")
	}
	if airing.AiredGuessed {
		date += " (guess)"
	}
	return date
}

func fileOf(airing contract.Airing) string {
	if airing.AudioGone {
		return airing.Path + " (audio gone)"
	}
	return airing.Path
}

func nameOf(speaker *contract.SpeakerRef) string {
	if speaker == nil {
		return ""
	}
	return speaker.Name
}
