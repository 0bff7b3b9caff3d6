// Package archive holds the use cases: ingest, enrol, correct, search and re-index. It is the only
// writer of the catalog and the index. Every method is safe for concurrent use.
package archive

import (
	"context"
	"errors"
	"io"
	"iter"

	"indexd/pipeline"
	"indexd/speakers"
)

var errUnbuilt = errors.ErrUnsupported

// Archive is an open data folder.
type Archive struct{}

// Job and JobResult are the seam to analysis.
type (
	Job       struct{}
	JobResult struct{}
)

// Open opens the data folder, or refuses at once with ErrLocked if another process has it.
func Open(ctx context.Context, options Options) (*Archive, error) { return nil, errUnbuilt }

// Run watches, analyses, relabels and keeps the schedule until ctx ends, and then returns nil.
func (a *Archive) Run(ctx context.Context) error { return errUnbuilt }

// Close releases the data folder. Run must have returned.
func (a *Archive) Close() error { return nil }

// Settle returns when labels and search reflect the library. A command calls it after changing the
// library; a daemon also does the work by itself. Under RelabelOnSchedule it relabels nothing.
func (a *Archive) Settle(ctx context.Context) error { return errUnbuilt }

// SetModel makes another model the current one, and has the archive analysed again in the background.
func (a *Archive) SetModel(ctx context.Context, model *speakers.Model) error { return errUnbuilt }

// CheckSchedule reports a cron expression that Open would refuse.
func CheckSchedule(schedule string) error { return nil }

// Check reports a setting that Open would refuse.
func (f Folder) Check() error { return nil }

// Search finds a page of hits. A name that nobody has gives no hits and no error.
func (a *Archive) Search(ctx context.Context, query Query) (*Results, error) { return nil, errUnbuilt }

// SearchAll is Search with every hit from query.Offset on (at most query.Limit, unless that is 0),
// read as they are needed. The Results hold the total and no hits.
func (a *Archive) SearchAll(ctx context.Context, query Query) (*Results, iter.Seq2[Hit, error], error) {
	return nil, nil, errUnbuilt
}

// Totals adds up the talk time of a search by one of the By constants.
func (a *Archive) Totals(ctx context.Context, query Query, by string) (*Totals, error) {
	return nil, errUnbuilt
}

// Complete lists the speakers whose name or alias may be what is being typed, the best first.
func (a *Archive) Complete(ctx context.Context, typed string, limit int) ([]SpeakerRef, error) {
	return nil, errUnbuilt
}

// Choices lists the stations, folders and groups.
func (a *Archive) Choices(ctx context.Context) (*Choices, error) { return nil, errUnbuilt }

// Similar ranks the archive's voices by their likeness to an example.
func (a *Archive) Similar(ctx context.Context, example Example) ([]Match, error) {
	return nil, errUnbuilt
}

// CloseCalls is the review queue.
func (a *Archive) CloseCalls(ctx context.Context, page Page) (*CloseCalls, error) {
	return nil, errUnbuilt
}

// Recurring lists the unknown voices that recur, or else those of them that are ignored.
func (a *Archive) Recurring(ctx context.Context, ignored bool, page Page) (*RecurringVoices, error) {
	return nil, errUnbuilt
}

// Speakers lists everyone, or those whom Complete would offer for name.
func (a *Archive) Speakers(ctx context.Context, name string, page Page) (*SpeakerList, error) {
	return nil, errUnbuilt
}

// Speaker shows a speaker with their samples.
func (a *Archive) Speaker(ctx context.Context, id int64) (*Speaker, error) { return nil, errUnbuilt }

// FindSpeaker finds the one speaker with this name or alias, or with this number as ID. It
// forgives no typo, because a command may go on to delete them.
func (a *Archive) FindSpeaker(ctx context.Context, nameOrID string) (SpeakerRef, error) {
	return SpeakerRef{}, errUnbuilt
}

// EditSpeaker renames a speaker, or changes their aliases, note or group.
func (a *Archive) EditSpeaker(ctx context.Context, id int64, edit SpeakerEdit) (*Speaker, error) {
	return nil, errUnbuilt
}

// MergeSpeakers gives all of one speaker's samples and decisions to another, and keeps the name as an alias.
func (a *Archive) MergeSpeakers(ctx context.Context, from, into int64) (*Speaker, error) {
	return nil, errUnbuilt
}

// DeleteSpeaker erases a speaker, with their samples and models, from the disk.
func (a *Archive) DeleteSpeaker(ctx context.Context, id int64) error { return errUnbuilt }

// Enroll adds samples. It fails if every clip is refused; otherwise Enrolled.Refused lists them.
func (a *Archive) Enroll(ctx context.Context, enrolment Enrolment) (*Enrolled, error) {
	return nil, errUnbuilt
}

// EnrollTree enrols a folder with one sub-folder per speaker, named after the speaker.
func (a *Archive) EnrollTree(ctx context.Context, dir string) ([]Enrolled, error) {
	return nil, errUnbuilt
}

// EnrollAnnotated enrols the names in an RTTM or Audacity label file from the audio of the same
// stem beside it. Given a folder, it takes every such pair below it.
func (a *Archive) EnrollAnnotated(ctx context.Context, path string) ([]Enrolled, error) {
	return nil, errUnbuilt
}

// SampleAudio is a sample as a WAV file.
func (a *Archive) SampleAudio(ctx context.Context, id int64) ([]byte, error) { return nil, errUnbuilt }

// RemoveSample erases a sample, and rebuilds the speaker from the rest.
func (a *Archive) RemoveSample(ctx context.Context, id int64) error { return errUnbuilt }

// ExportLibrary writes the speakers and their samples as a zip file.
func (a *Archive) ExportLibrary(ctx context.Context, w io.Writer) error { return errUnbuilt }

// ImportLibrary adds what ExportLibrary wrote.
func (a *Archive) ImportLibrary(ctx context.Context, file io.ReaderAt, size int64) (*Imported, error) {
	return nil, errUnbuilt
}

// Recording shows a recording.
func (a *Archive) Recording(ctx context.Context, id int64) (*Recording, error) {
	return nil, errUnbuilt
}

// FindRecording gives the ID of the recording in the file at an absolute path.
func (a *Archive) FindRecording(ctx context.Context, path string) (int64, error) {
	return 0, errUnbuilt
}

// Recordings lists the airings that pass a query's filters of date, station, folder and text, or
// only those of them whose audio is gone. The order is SortNewest, SortOldest or SortAdded.
func (a *Archive) Recordings(ctx context.Context, query Query, goneOnly bool) (*RecordingList, error) {
	return nil, errUnbuilt
}

// Media finds a readable file of a recording, or refuses with ErrOffline.
func (a *Archive) Media(ctx context.Context, recordingID int64) (Media, error) {
	return Media{}, errUnbuilt
}

// Correct stores a person's decision. Search shows it when Correct returns.
func (a *Archive) Correct(ctx context.Context, correction Correction) (*Decision, error) {
	return nil, errUnbuilt
}

// Undo takes a decision back, and returns it. An ID of 0 means the latest.
func (a *Archive) Undo(ctx context.Context, decisionID int64) (*Decision, error) {
	return nil, errUnbuilt
}

// Decisions lists the archive's standing decisions, the latest first.
func (a *Archive) Decisions(ctx context.Context, page Page) ([]Decision, error) {
	return nil, errUnbuilt
}

// EditAiring corrects an airing's date or title, and returns the airing that its files now belong to.
func (a *Archive) EditAiring(ctx context.Context, airingID int64, edit AiringEdit) (*Airing, error) {
	return nil, errUnbuilt
}

// ImportDates corrects dates and titles from a CSV with the columns path, date and title.
func (a *Archive) ImportDates(ctx context.Context, csv io.Reader) (*DatesImported, error) {
	return nil, errUnbuilt
}

// Purge erases the airings of a recording whose audio is gone and, if none is left, the recording
// with its voiceprints and decisions. It returns the number of airings.
func (a *Archive) Purge(ctx context.Context, recordingID int64) (int, error) { return 0, errUnbuilt }

// PurgeGone purges every airing whose audio is gone.
func (a *Archive) PurgeGone(ctx context.Context) (int, error) { return 0, errUnbuilt }

// Status is cheap enough to ask for every second.
func (a *Archive) Status(ctx context.Context) (*Status, error) { return nil, errUnbuilt }

// Pause stops or resumes the taking of new files. It outlasts a restart.
func (a *Archive) Pause(ctx context.Context, paused bool) error { return errUnbuilt }

// Failures lists the files that could not be indexed, or only in part.
func (a *Archive) Failures(ctx context.Context, page Page) (*FailureList, error) {
	return nil, errUnbuilt
}

// Retry queues a failed file again, or all of them if fileID is 0, and returns how many.
func (a *Archive) Retry(ctx context.Context, fileID int64) (int, error) { return 0, errUnbuilt }

// Reindex runs the re-index job now and waits for it, with or without a daemon. While another run
// is going on it refuses with ErrConflict. Status shows its progress.
func (a *Archive) Reindex(ctx context.Context) (*ReindexRun, error) { return nil, errUnbuilt }

// StartReindex has the daemon run the job in the background.
func (a *Archive) StartReindex(ctx context.Context) error { return errUnbuilt }

// ReindexHistory lists the runs, the latest first.
func (a *Archive) ReindexHistory(ctx context.Context, page Page) ([]ReindexRun, error) {
	return nil, errUnbuilt
}

// Check looks for damage, and repairs what can be derived again.
func (a *Archive) Check(ctx context.Context) (*CheckReport, error) { return nil, errUnbuilt }

// Backup writes all that cannot be derived again as one zip file, while work goes on.
func (a *Archive) Backup(ctx context.Context, w io.Writer) error { return errUnbuilt }

// Restore unpacks a backup into a data folder that holds no catalog.
func Restore(ctx context.Context, backupFile, dataDir string) error { return errUnbuilt }

// Library is the speakers of a data folder under one model, for labelling without storing.
type Library struct{}

// ReadLibrary reads the speakers without taking the data folder's lock, so it works beside a
// daemon. A folder that does not exist gives an empty library, and is not made.
func ReadLibrary(ctx context.Context, dataDir string, model *speakers.Model) (*Library, error) {
	return &Library{}, nil
}

// Lanes labels an analysis as Recording would show it: a lane for each voice, in the same order.
func (l *Library) Lanes(analysis *pipeline.Analysis) ([]Lane, error) { return nil, errUnbuilt }

// LibrarySpeaker is an enrolled speaker with their voiceprint.
type LibrarySpeaker struct {
	SpeakerRef
	Print speakers.Voiceprint
}

// Speakers lists those who have samples.
func (l *Library) Speakers() []LibrarySpeaker { return nil }

// EachSample visits the audio of every sample in a data folder, as a WAV file, without taking the lock.
func EachSample(ctx context.Context, dataDir string, visit func(speaker SpeakerRef, wav []byte) error) error {
	return errUnbuilt
}
