package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"
)

// yesFlag is for the commands that ask before they change anything.
type yesFlag struct {
	Yes bool `short:"y" help:"Do not ask for confirmation."`
}

// confirm asks before a change that cannot be undone.
func (f yesFlag) confirm(ctx context.Context, what string) error {
	return f.ask(ctx, what+", which cannot be undone")
}

// ask refuses if there is no terminal to ask on.
func (f yesFlag) ask(ctx context.Context, what string) error {
	if f.Yes {
		return nil
	}
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return fmt.Errorf("this would %s; add --yes to go ahead", what)
	}
	fmt.Fprintf(os.Stderr, "This will %s. Go ahead? [y/N] ", what)
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case answer := <-answers:
		if answer != "y" && answer != "yes" {
			return errors.New("nothing was changed")
		}
		return nil
	}
}
