package ingest

import (
	"context"
	"testing"

	"golang.org/x/sys/unix"

	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/job"
)

func TestAnalysisRunsAtLowPriority(t *testing.T) {
	var niceness int
	r := newRig(t)
	r.Workers.Intercept = func(context.Context, job.Job) (*job.Result, bool) {
		niceness = 20 - Must(unix.Getpriority(unix.PRIO_PROCESS, unix.Gettid()))
		return nil, false
	}
	r.Put("a.wav", Talk("one"))
	r.scan()
	Equal(t, "niceness is at least 10", niceness >= 10, true)
}
