package main

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/term"

	"indexd/internal/atomicfile"
	"indexd/internal/zipfile"
	"indexd/webui/api"
)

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
// of this archive that contains member, such as an older backup. If member is empty it overwrites nothing.
func (s *session) downloadBinary(file, member, path string, parameters any) error {
	if (file == "" || file == "-") && term.IsTerminal(int(os.Stdout.Fd())) {
		return errors.New("this is not text; name a file for it, or pipe it to a program")
	}
	if hasContent(file) {
		if err := s.checkReplaceable(file, member); err != nil {
			return err
		}
	}
	return s.save(file, path, parameters)
}

func (s *session) checkReplaceable(file, member string) error {
	in, err := zip.OpenReader(file)
	if err == nil {
		defer in.Close()
		_, err = fs.Stat(in, member)
	}
	if err != nil {
		return fmt.Errorf("%s exists already; remove it, or choose another name", file)
	}
	var archive api.Identity
	if err := s.get("/archive", nil, &archive); err != nil {
		return err
	}
	// A data disk that was not mounted gives a new archive, whose backup must not replace the real one's.
	if !zipfile.MayBeOf(&in.Reader, archive.Created) {
		return fmt.Errorf("%s was made of another archive than the one in %s; check --data, or choose another name", file, s.settings.Data)
	}
	return nil
}

// writeOutput writes to a path that the user named. A file is replaced only by a complete one, also
// through a link. A device or a pipe is written to as it is.
func writeOutput(path string, mode os.FileMode, write func(io.Writer) error) error {
	info, err := os.Stat(path)
	// /dev/stdout leads to a plain file if the shell has redirected it.
	if err == nil && (!info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/") && !strings.HasPrefix(path, "/dev/shm/")) {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_TRUNC, 0)
		if err != nil {
			return err
		}
		return errors.Join(write(file), file.Close())
	}
	if _, linkErr := os.Lstat(path); linkErr == nil {
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return fmt.Errorf("the link leads nowhere: %w", err)
		}
	}
	return atomicfile.Write(path, mode, write)
}
