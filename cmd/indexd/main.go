// Command indexd finds who speaks when in a radio, TV or oral-history archive.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"
)

// version is set by the linker in release builds.
var version string

const description = `Finds who speaks when in a radio, TV or oral-history archive.

  indexd demo                           try it on built-in programmes
  indexd enroll "Ada Okafor" clip.wav   teach it a voice
  indexd serve ~/recordings             index a folder, and search it in a browser

Commands work whether or not the daemon runs. Watched folders are only read.`

// globals are the flags of every command. A command's Run may ask for them and for a context.Context.
type globals struct {
	Data   string `type:"path" placeholder:"DIR" env:"INDEXD_DATA" help:"Folder for the catalog, the index and the samples."`
	Config string `type:"path" placeholder:"FILE" env:"INDEXD_CONFIG" help:"YAML file of settings."`
}

type commandLine struct {
	globals
	Version kong.VersionFlag `help:"Print the version."`
}

const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// After the first signal, a second one ends the process at once.
	context.AfterFunc(ctx, stop)

	var line commandLine
	parser := kong.Must(&line,
		kong.Name("indexd"),
		kong.Description(description),
		kong.Vars{"version": "indexd " + buildVersion()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.BindFor(ctx),
		kong.Bind(&line.globals),
	)
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "indexd: %v\nRun with --help for the usage.\n", err)
		return exitUsage
	}
	err = command.Run()
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		fmt.Fprintln(os.Stderr, "indexd: interrupted")
		return exitInterrupted
	}
	fmt.Fprintln(os.Stderr, "indexd:", err)
	return exitFailed
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
