package archive

import (
	"log/slog"
	"time"

	"indexd/internal/folders"
	"indexd/internal/job"
	"indexd/internal/models"
	"indexd/internal/progress"
)

// Options configure an Archive. Only Data is required.
type Options struct {
	// Data is the folder for the catalog, the index and the models. It is made if need be.
	Data   string
	Models models.Options
	// Daemon says that Run will be called. Otherwise Open first finishes any relabelling
	// that is outstanding, and nothing happens in the background.
	Daemon bool
	// Folders are the watched folders. With none and no Daemon, those of the last daemon apply.
	Folders []folders.Settings
	// Hub is where DownloadNetworks fetches from; empty means network.Hub.
	Hub string
	// Workers is the number of files analysed at once; 0 means one per core.
	Workers int
	// Pool, if it is set, reads the files in place of this process's own workers.
	Pool job.Workers
	// Settle is how long a file must stay unchanged, and ScanEvery the time between scans.
	// 0 means the watcher's default.
	Settle, ScanEvery time.Duration
	// Schedule is the cron expression of the re-index job: empty means schedule.Default, "off" never.
	Schedule string
	// ScheduleZone is the schedule's time zone; nil means the machine's.
	ScheduleZone *time.Location
	// RelabelOnSchedule leaves relabelling after a change of the library to the re-index job.
	RelabelOnSchedule bool
	// Log is where events go; nil discards them.
	Log *slog.Logger
	// Progress is told how far long work has come. It may be nil.
	Progress progress.Listener
}
