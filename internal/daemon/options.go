package daemon

import (
	"indexd/internal/archive"
	"indexd/internal/config"
)

// archiveOptions returns the options that are the same for the daemon and for a command.
func archiveOptions(settings *config.Config) (options archive.Options, err error) {
	options = archive.Options{
		Data: settings.Data, Folders: settings.Watched(), Workers: settings.Workers, Settle: settings.Settle, ScanEvery: settings.ScanEvery,
		Schedule: settings.Reindex.Schedule, RelabelOnSchedule: settings.Reindex.RelabelOnSchedule,
	}
	if options.ScheduleZone, err = settings.Reindex.Location(); err != nil {
		return options, err
	}
	options.Models, err = settings.Models()
	return options, err
}
