package contract

import "time"

// Status is the state of the archive and of the work on it.
type Status struct {
	Recordings Counts `json:"recordings"`
	// AudioSeconds is the length of all recordings.
	AudioSeconds float64 `json:"audio_seconds"`
	Speakers     int     `json:"speakers"`
	Model        string  `json:"model"`
	// Network is one of the Network constants. Problems says why it is unavailable.
	Network string `json:"network"`
	// SegmentationNetwork is set when that network is installed too.
	SegmentationNetwork bool     `json:"segmentation_network"`
	Download            Download `json:"download"`
	// Outdated counts the recordings that another model analysed.
	Outdated int            `json:"outdated"`
	Daemon   bool           `json:"daemon"`
	Folders  []FolderStatus `json:"folders"`
	Queue    Queue          `json:"queue"`
	// Recognition is left out unless Whisper is installed, here or on a worker.
	Recognition *Recognition `json:"recognition,omitempty"`
	// Workers are those on other machines.
	Workers []Worker `json:"workers,omitempty"`
	// Tasks is the long work in hand, such as relabelling after an enrolment.
	Tasks []Task `json:"tasks"`
	// RelabelPending is set while labels do not yet reflect the library.
	RelabelPending bool          `json:"relabel_pending"`
	Reindex        ReindexStatus `json:"reindex"`
	// Problems need a person's attention: a full disk, a missing model, no ffmpeg.
	Problems []string `json:"problems"`
}

// The states of the speaker network.
const (
	NetworkAbsent = "absent"
	NetworkOff    = "off"
	// NetworkReady is installed, and is taken up by the daemon or the next enrolment or re-index.
	NetworkReady  = "ready"
	NetworkActive = "active"
	// NetworkUnavailable is installed or in use, and cannot run.
	NetworkUnavailable = "unavailable"
)

// Download is the state of the latest download of the networks that the daemon was asked for.
type Download struct {
	Running bool `json:"running"`
	// Done and Total are bytes. Total is 0 until the first have come.
	Done  int `json:"done"`
	Total int `json:"total"`
	// Error says why it failed and what to do instead. It may have several lines.
	Error string `json:"error"`
}

// Counts are numbers of files, so two copies of a recording count twice.
type Counts struct {
	Indexed int `json:"indexed"`
	// Pending files are settling, queued, being analysed or waiting for another try.
	Pending int `json:"pending"`
	// Failed files are set aside, wait for ffmpeg, or have failed several tries.
	Failed int `json:"failed"`
	// Missing files have gone from a readable folder.
	Missing int `json:"missing"`
}

// FolderStatus is the state of a watched folder.
type FolderStatus struct {
	Path    string `json:"path"`
	Station string `json:"station"`
	Online  bool   `json:"online"`
	// Problems say why it is offline, what in it cannot be read, or why files appear late.
	Problems []string   `json:"problems"`
	LastScan *time.Time `json:"last_scan"`
}

// Queue is the state of analysis. The totals count since the process started.
type Queue struct {
	Paused  bool        `json:"paused"`
	Workers int         `json:"workers"`
	Active  []ActiveJob `json:"active"`
	// Waiting counts the files not yet done, the active ones and those to analyse again included.
	Waiting int `json:"waiting"`
	// Done counts the files finished since the queue was last empty.
	Done int `json:"done"`
	// SecondsLeft is an estimate, or null while there is none.
	SecondsLeft   *float64 `json:"seconds_left"`
	TotalAnalysed int      `json:"total_analysed"`
	TotalFailures int      `json:"total_failures"`
	// TotalAudioSeconds were analysed in TotalWorkSeconds of the workers' time.
	TotalAudioSeconds float64 `json:"total_audio_seconds"`
	TotalWorkSeconds  float64 `json:"total_work_seconds"`
}

// ActiveJob is a file that is being read. Progress runs from 0 to 1, and stays 0 if it is not known.
type ActiveJob struct {
	Path     string    `json:"path"`
	Started  time.Time `json:"started"`
	Progress float64   `json:"progress"`
}

// Worker is a process that takes jobs from the daemon. Its totals count since the daemon met it.
type Worker struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Model   string `json:"model"`
	// Whisper is its model for speech recognition, if it has one.
	Whisper string `json:"whisper,omitempty"`
	// Slots is how many files it can read at once, and Active how many it is reading.
	Slots  int `json:"slots"`
	Active int `json:"active"`
	// Analysed files held AudioSeconds, and took WorkSeconds of its slots' time.
	Analysed     int     `json:"analysed"`
	AudioSeconds float64 `json:"audio_seconds"`
	WorkSeconds  float64 `json:"work_seconds"`
	// Speed is the seconds of audio that it analyses in a second with every slot in use, or 0 until that is known.
	Speed float64 `json:"speed"`
	// Problem says why it takes no job, or why it gave the last one back.
	Problem string `json:"problem"`
}

// Task is long work in hand. Total is 0 if it is not known.
type Task struct {
	What  string `json:"what"`
	Done  int    `json:"done"`
	Total int    `json:"total"`
}

// ReindexStatus is the state of the re-index job.
type ReindexStatus struct {
	Schedule string     `json:"schedule"`
	Next     *time.Time `json:"next"`
	Running  bool       `json:"running"`
	// Last is the latest run, which may be the running one.
	Last *ReindexRun `json:"last"`
}

// ReindexRun is one run of the re-index job.
type ReindexRun struct {
	ID int64 `json:"id"`
	// Trigger is manual, schedule, missed, resumed or model.
	Trigger  string     `json:"trigger"`
	Started  time.Time  `json:"started"`
	Finished *time.Time `json:"finished"`
	// Outcome is running, done, interrupted or failed.
	Outcome string `json:"outcome"`
	Error   string `json:"error"`
	// Relabelled counts the recordings whose labels changed, and Analysed those that were analysed
	// or, in a run that nobody waited for, queued to be analysed again.
	Relabelled int `json:"relabelled"`
	Analysed   int `json:"analysed"`
}

// Failure is a file that could not be indexed, or only in part.
type Failure struct {
	FileID   int64  `json:"file_id"`
	Path     string `json:"path"`
	Reason   string `json:"reason"`
	Attempts int    `json:"attempts"`
	// State is failed (set aside), waiting (for ffmpeg, or a later try), retrying, or damaged
	// (indexed as far as it goes, or subtitles that cannot be read; FileID is then 0, and there is nothing to retry).
	State   string     `json:"state"`
	NextTry *time.Time `json:"next_try"`
}

// FailureList is a page of failures.
type FailureList struct {
	Total    int       `json:"total"`
	Failures []Failure `json:"failures"`
}

// CheckReport is what Check found.
type CheckReport struct {
	Repaired []string `json:"repaired"`
	// Problems cannot be repaired from what is there.
	Problems []string `json:"problems"`
}
