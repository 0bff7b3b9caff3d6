// Command indexd finds who speaks when in a radio, TV or oral-history archive.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"indexd/internal/config"
	"indexd/webui/api"
)

// version is set by the linker in release builds.
var version string

const description = `Finds who speaks when in a radio, TV or oral-history archive.

  indexd demo                           try it on built-in programmes
  indexd enroll "Ada Okafor" clip.wav   teach it a voice
  indexd serve ~/recordings             index a folder, and search it in a browser

Commands work whether or not the daemon runs. Watched folders are only read.`

// globals are the flags of every command. A command's Run method may take them as a parameter, and also a
// context.Context, the loaded *config.Config and a *session.
type globals struct {
	Data   string `type:"path" placeholder:"DIR" env:"INDEXD_DATA" help:"Folder for the catalog, the index and the samples."`
	Config string `type:"path" placeholder:"FILE" env:"INDEXD_CONFIG" help:"YAML file of settings."`
}

type commandLine struct {
	globals
	Version kong.VersionFlag `help:"Print the version."`

	Demo    demoCommand    `cmd:"" group:"start" help:"Try indexd on a few built-in programmes."`
	Serve   serveCommand   `cmd:"" group:"start" help:"Watch folders, index them, and serve the pages and the API."`
	Enroll  enrollCommand  `cmd:"" group:"start" aliases:"enrol" help:"Teach indexd a speaker's voice."`
	Search  searchCommand  `cmd:"" group:"start" help:"Find where someone speaks, or where some words are said."`
	Analyze analyzeCommand `cmd:"" group:"start" aliases:"analyse" help:"Print who speaks when in some files."`

	Similar    similarCommand    `cmd:"" group:"find" help:"Find the voices that sound most like an example."`
	Totals     totalsCommand     `cmd:"" group:"find" help:"Report airtime by speaker, group, station or month."`
	Recordings recordingsCommand `cmd:"" group:"find" help:"List or show recordings."`
	Export     exportCommand     `cmd:"" group:"find" help:"Write a search, a report, a recording's turns or a clip."`

	Speakers  speakersCommand  `cmd:"" group:"name" help:"List, show, rename, edit, merge, unmerge or delete speakers."`
	Samples   samplesCommand   `cmd:"" group:"name" help:"List, play or remove a speaker's samples."`
	Library   libraryCommand   `cmd:"" group:"name" help:"Export or import the speakers as one file."`
	Recurring recurringCommand `cmd:"" group:"name" help:"List unknown voices that are heard in several recordings."`
	Review    reviewCommand    `cmd:"" group:"name" help:"List close calls: voices that may be a known speaker."`
	Correct   correctCommand   `cmd:"" group:"name" help:"Confirm, reject or change the name on some speech."`
	Decisions decisionsCommand `cmd:"" group:"name" help:"List the corrections."`
	Undo      undoCommand      `cmd:"" group:"name" help:"Undo a correction."`
	Words     wordsCommand     `cmd:"" group:"name" help:"Show, recognise or correct what is said."`
	Dates     datesCommand     `cmd:"" group:"name" help:"Correct broadcast dates and titles."`

	Status   statusCommand   `cmd:"" group:"run" help:"Show the files, the folders, the queue and any problems."`
	Worker   workerCommand   `cmd:"" group:"run" help:"Analyse files for a daemon on another machine."`
	Reindex  reindexCommand  `cmd:"" group:"run" help:"Scan the folders and update all labels now."`
	Failures failuresCommand `cmd:"" group:"run" help:"List the files that could not be indexed."`
	Retry    retryCommand    `cmd:"" group:"run" help:"Queue failed files again."`
	Pause    pauseCommand    `cmd:"" group:"run" help:"Stop analysing new files."`
	Resume   resumeCommand   `cmd:"" group:"run" help:"Continue analysing new files."`
	Purge    purgeCommand    `cmd:"" group:"run" help:"Purge recordings whose files are gone, excluded or no longer watched."`
	Backup   backupCommand   `cmd:"" group:"run" help:"Write a backup, also while the daemon runs."`
	Restore  restoreCommand  `cmd:"" group:"run" help:"Unpack a backup into a new data folder."`
	Check    checkCommand    `cmd:"" group:"run" help:"Check the data folder, and repair what can be rebuilt."`
	Settings configCommand   `cmd:"" group:"run" name:"config" help:"Check the settings, and print the values in use."`
	Password passwordCommand `cmd:"" group:"run" help:"Print the password of the pages, or the API's token."`

	Eval   evalCommand   `cmd:"" group:"model" help:"Measure accuracy against reference annotations."`
	Models modelsCommand `cmd:"" group:"model" help:"Download the neural networks that improve accuracy and recognise speech."`
	Train  trainCommand  `cmd:"" group:"model" help:"Make a model from labelled audio."`
}

var groups = kong.Groups{
	"start": "Getting started",
	"find":  "Finding and exporting",
	"name":  "Naming and correcting",
	"run":   "Running the archive",
	"model": "Models and measurement",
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
	var opened *session
	parser := kong.Must(&line,
		kong.Name("indexd"),
		kong.Description(description),
		kong.Vars{"version": "indexd " + buildVersion(), "listen": config.DefaultListen},
		groups,
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.BindFor(ctx),
		kong.Bind(&line.globals),
		kong.BindSingletonProvider(func() (*config.Config, error) { return config.Load(line.Config, line.Data) }),
		kong.BindSingletonProvider(func(settings *config.Config) *session {
			opened = newSession(ctx, settings)
			return opened
		}),
	)
	if len(args) == 0 {
		args = []string{"--help"}
	} else if args[0] == "help" {
		args = append(args[1:], "--help")
	}
	command, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "indexd: %v\nRun with --help for the usage.\n", err)
		return exitUsage
	}
	err = command.Run()
	if opened != nil {
		err = errors.Join(err, opened.finish())
	}
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		fmt.Fprintln(os.Stderr, "indexd: interrupted")
		return exitInterrupted
	}
	printError(err)
	return exitFailed
}

func printError(err error) {
	for line := range strings.Lines(err.Error()) {
		fmt.Fprintln(os.Stderr, "indexd:", strings.TrimSpace(printable(line)))
	}
	if refusal, ok := errors.AsType[*api.Error](err); ok && len(refusal.Offered) > 0 {
		for _, speaker := range refusal.Offered {
			fmt.Fprintln(os.Stderr, strings.TrimRight(printable(fmt.Sprintf("  %d  %s  %s", speaker.ID, speaker.Name, speaker.Group)), " "))
		}
		fmt.Fprintln(os.Stderr, "Pick one by its id. With enroll and correct, use --speaker-id ID, or --new to create another speaker.")
	}
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
