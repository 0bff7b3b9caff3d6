package archive

import (
	"context"
	"log/slog"
	"time"

	"indexd/pipeline"
	"indexd/speakers"
)

// Input past a limit is refused with ErrInvalid.
const (
	MaxNameLength = 200  // characters of a name, an alias, a group or a station
	MaxTextLength = 4000 // characters of a note or a title
	MaxAliases    = 50
	// MaxClips and MaxSpans are for one enrolment and one correction.
	MaxClips = 1000
	MaxSpans = 50_000
	// MaxClipSeconds is the longest clip that is enrolled or searched for.
	MaxClipSeconds = 30 * 60
	// MaxAnnotationBytes is the largest RTTM, label or CSV file.
	MaxAnnotationBytes = 64 << 20
	DefaultPageSize    = 50
	MaxPageSize        = 10_000
)

// DefaultSchedule is nightly, outside the hours that daylight saving skips or repeats.
const DefaultSchedule = "30 4 * * *"

// Options configure an Archive. Only Data is required.
type Options struct {
	// Data is the folder for the catalog, the index and the models. It is made if need be.
	Data string
	// Daemon says that Run will be called. Otherwise Open first finishes any relabelling
	// that is outstanding, and nothing happens in the background.
	Daemon bool
	// Folders are the watched folders. With none and no Daemon, those of the last daemon apply.
	Folders []Folder
	// Model is the current model. Nil means the built-in one for a daemon, and otherwise the one
	// that the data folder last used.
	Model *speakers.Model
	// NetworkDir holds the speaker network; empty means NetworkFolder(Data). The archive takes it up
	// when it appears. From then on work waits if it goes missing, unless NoNetwork goes back on purpose.
	NetworkDir string
	NoNetwork  bool
	// Hub is where DownloadNetworks fetches from; empty means network.Hub.
	Hub string
	// LoadModel reads an older model that was kept; nil means speakers.Load.
	LoadModel func(data []byte) (*speakers.Model, error)
	// Workers is the number of files analysed at once; 0 means one per core.
	Workers int
	// Remote, if it is set, does a daemon's analysis in place of Workers.
	Remote Remote
	// Analyze runs a job elsewhere; nil means RunJob in this process. An error means that the
	// job could not be handed over, and does not count against the file.
	Analyze func(ctx context.Context, job Job) (*JobResult, error)
	// Settle is how long a file must stay unchanged, and ScanEvery the time between scans.
	// 0 means the watcher's default.
	Settle, ScanEvery time.Duration
	// Schedule is the cron expression of the re-index job: empty means DefaultSchedule, "off" never.
	Schedule string
	// ScheduleZone is the schedule's time zone; nil means the machine's.
	ScheduleZone *time.Location
	// RelabelOnSchedule leaves relabelling after a change of the library to the re-index job.
	RelabelOnSchedule bool
	// Log is where events go; nil discards them.
	Log *slog.Logger
	// Progress hears how far long work has come. It may be nil, and is called from any goroutine.
	Progress func(what string, done, total int)
}

// Folder is a watched folder and its settings.
type Folder struct {
	Path    string `json:"path"`
	Station string `json:"station,omitempty"`
	// Zone is the IANA time zone of the times in its file names; empty means the machine's.
	Zone string `json:"zone,omitempty"`
	// DatePattern is the folder's own way to spell a date in a file name.
	DatePattern string `json:"date_pattern,omitempty"`
	// TrustChunkDate takes the date of a bext or cart chunk as known, not as a guess.
	TrustChunkDate bool `json:"trust_chunk_date,omitempty"`
	// Track and Channel count from 1; 0 means the first track, and all its channels.
	Track    int               `json:"track,omitempty"`
	Channel  int               `json:"channel,omitempty"`
	Settings pipeline.Settings `json:"settings"`
	// Exclude holds patterns of names to ignore, besides the watcher's own.
	Exclude []string `json:"exclude,omitempty"`
}

// Page selects part of a list. A Limit of 0 means DefaultPageSize.
type Page struct{ Offset, Limit int }
