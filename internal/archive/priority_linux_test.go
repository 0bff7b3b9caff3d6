package archive

import (
	"context"
	"testing"

	"indexd/internal/job"

	"golang.org/x/sys/unix"
)

func TestAnalysisRunsAtLowPriority(t *testing.T) {
	var niceness int
	r := newRig(t, intercept(func(context.Context, job.Job) (*job.Result, bool) {
		niceness = 20 - must(unix.Getpriority(unix.PRIO_PROCESS, unix.Gettid()))
		return nil, false
	}))
	r.put("a.wav", talk("one"))
	r.scan()
	equal(t, "niceness is at least 10", niceness >= 10, true)
}
