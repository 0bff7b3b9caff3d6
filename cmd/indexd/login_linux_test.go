package main

import (
	"bufio"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// onTerminal starts a command whose output is a real terminal, and returns the address that it says to open.
func (s *site) onTerminal(args ...string) *url.URL {
	s.Helper()
	must := func(err error) {
		s.Helper()
		if err != nil {
			s.Fatal(err)
		}
	}
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	must(err)
	s.Cleanup(func() { screen.Close() })
	must(unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	must(err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(err)

	command := s.command(args...)
	command.Stdout = terminal
	must(command.Start())
	must(terminal.Close())
	s.Cleanup(func() { _ = command.Wait() }) // The test's end kills it.
	for lines := bufio.NewScanner(screen); lines.Scan(); {
		if address, ok := strings.CutPrefix(lines.Text(), "Open "); ok {
			link, err := url.Parse(address)
			must(err)
			return link
		}
	}
	s.Fatal("it ended without an address")
	return nil
}

func TestATerminalGetsALinkThatLogsInOnce(t *testing.T) {
	for _, command := range []string{"serve", "demo"} {
		t.Run(command, func(t *testing.T) {
			s := newSite(t)
			s.env = []string{"TMPDIR=" + t.TempDir()}
			link := s.onTerminal(command)
			first, second := newVisitor(t, "http://"+link.Host, nil), newVisitor(t, "http://"+link.Host, nil)
			if got := first.get(link.RequestURI()); got.path != "/" || !first.isIn() {
				t.Errorf("%s led to %s", link, got.path)
			}
			if got := second.get(link.RequestURI()); !strings.Contains(got.body, "has been used already") || second.isIn() {
				t.Errorf("the second time, %s led to %s", link, got.path)
			}
		})
	}
}
