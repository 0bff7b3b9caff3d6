package main

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"golang.org/x/term"

	"indexd/internal/atomicfile"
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

// outFlag is for the commands whose result is a file.
type outFlag struct {
	Out string `short:"o" type:"path" placeholder:"FILE" help:"Write to this file instead of standard output."`
}

// download streams text from the API to a file, or to standard output if file is empty or "-".
func (s *session) download(file, path string, parameters any) error {
	// Text overwrites only text, so that a mistyped name cannot destroy a recording.
	if hasContent(file) && !isText(file) {
		return fmt.Errorf("%s exists already, and is not text; remove it, or choose another name", file)
	}
	return s.save(file, path, parameters)
}

func hasContent(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}

func isText(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, 512))
	return err == nil && strings.HasPrefix(http.DetectContentType(start), "text/")
}

func (s *session) save(file, path string, parameters any) error {
	fetch := func(w io.Writer) error { return s.get(path, parameters, w) }
	if file == "" || file == "-" {
		return fetch(os.Stdout)
	}
	if err := s.settings.CheckOutput(s.ctx, file); err != nil {
		return err
	}
	return writeOutput(file, 0o600, fetch)
}

// downloadBinary is download for binary data, which it does not write to a terminal. It overwrites only a zip file
// that contains member, such as an older backup. If member is empty it overwrites nothing.
func (s *session) downloadBinary(file, member, path string, parameters any) error {
	if (file == "" || file == "-") && term.IsTerminal(int(os.Stdout.Fd())) {
		return errors.New("this is not text; name a file for it, or pipe it to a program")
	}
	if hasContent(file) && (member == "" || !zipHolds(file, member)) {
		return fmt.Errorf("%s exists already; remove it, or choose another name", file)
	}
	return s.save(file, path, parameters)
}

func zipHolds(path, member string) bool {
	in, err := zip.OpenReader(path)
	if err != nil {
		return false
	}
	defer in.Close()
	_, err = fs.Stat(in, member)
	return err == nil
}

// writeOutput writes to a path that the user named, which may be a device or a pipe.
func writeOutput(path string, mode os.FileMode, write func(io.Writer) error) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		// Renaming would replace the device, the pipe or the link itself.
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_TRUNC, 0)
		if err != nil {
			return err
		}
		return errors.Join(write(file), file.Close())
	}
	return atomicfile.Write(path, mode, write)
}
