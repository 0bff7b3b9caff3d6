package api

import (
	"io"
	"net/http"
	"time"

	"indexd/internal/contract"
)

var maintenanceRoutes = []route{
	{"GET /status", handle(inQuery, status), "Show the state of the archive and the work on it", nil},
	{"POST /pause", handle(inJSON, pause), "Pause or resume analysis", nil},
	{"GET /failures", handle(inQuery, listFailures), "List files that could not be indexed, or only in part", nil},
	{"POST /retry", handle(inJSON, retry), "Queue one failed file again, or all", nil},
	{"GET /reindex", handle(inQuery, reindexHistory), "List the runs of the re-index job", nil},
	{"POST /reindex", handle(inJSON, reindex), "Run the re-index job", nil},
	{"POST /networks", handle(inJSON, downloadNetworks), "Start the download of the speaker and segmentation networks", nil},
	{"POST /settle", handle(inJSON, settle), "Wait until changes to the library show in search results", nil},
	{"POST /check", handle(inJSON, check), "Look for damage, and repair what can be rebuilt", nil},
	{"GET /backup", handle(inQuery, backup), "Make a backup", []string{zipType}},
	{"GET /openapi.yaml", handle(inQuery, describe), "Describe the API", []string{yamlType}},
}

func status(c *call, _ none) (*contract.Status, error) { return c.archive.Status(c.ctx) }

// Health is all that a caller learns without logging in.
type Health struct {
	OK bool `json:"ok"`
}

func health(c *call, _ none) (Health, error) {
	if _, err := c.archive.Status(c.ctx); err != nil {
		return Health{}, problem(http.StatusServiceUnavailable, "unhealthy", "the catalog cannot be read")
	}
	return Health{OK: true}, nil
}

// Pause stops or resumes analysis.
type Pause struct {
	Paused *bool `json:"paused"`
}

func pause(c *call, in Pause) (none, error) {
	if in.Paused == nil {
		return none{}, BadRequest("paused must be true or false")
	}
	return none{}, c.archive.Queue.Pause(c.ctx, *in.Paused)
}

func listFailures(c *call, in Paging) (*contract.FailureList, error) {
	return c.archive.Queue.Failures(c.ctx, in.page())
}

// Retry picks the failed files to queue again.
type Retry struct {
	FileID *int64 `json:"file_id,omitempty" help:"One file of the list of failures. With none, all are queued."`
}

// Retried counts the files that were queued again.
type Retried struct {
	Queued int `json:"queued"`
}

func retry(c *call, in Retry) (Retried, error) {
	var id int64
	if in.FileID != nil {
		if id = *in.FileID; id == 0 {
			return Retried{}, BadRequest("no failed file has the id 0; a damaged file is read again when it changes, and leaving out the id queues all the others")
		}
	}
	queued, err := c.archive.Queue.Retry(c.ctx, id)
	return Retried{queued}, err
}

// ReindexHistory is a page of runs, the latest first.
type ReindexHistory struct {
	Runs []contract.ReindexRun `json:"runs"`
}

func reindexHistory(c *call, in Paging) (ReindexHistory, error) {
	runs, err := c.archive.Reindex.History(c.ctx, in.page())
	return ReindexHistory{runs}, err
}

// Reindex says how to run the job.
type Reindex struct {
	Wait bool `json:"wait,omitempty" help:"Answer when the run has ended. Closing the connection interrupts the run."`
}

// Reindexed holds the run if the caller waited for it.
type Reindexed struct {
	Run *contract.ReindexRun `json:"run"`
}

func reindex(c *call, in Reindex) (Reindexed, error) {
	if !in.Wait {
		return Reindexed{}, c.archive.StartReindex()
	}
	run, err := c.archive.Reindex.RunNow(c.ctx)
	return Reindexed{run}, err
}

func downloadNetworks(c *call, _ none) (none, error) {
	return none{}, c.archive.DownloadNetworks()
}

func settle(c *call, _ none) (none, error) { return none{}, c.archive.Settle(c.ctx) }

func check(c *call, _ none) (*contract.CheckReport, error) { return c.archive.Check(c.ctx) }

func backup(c *call, _ none) (none, error) {
	name := "indexd-backup-" + time.Now().Format(time.DateOnly) + ".zip"
	return none{}, c.download(zipType, name, func(w io.Writer) error { return c.archive.Backup(c.ctx, w) })
}
