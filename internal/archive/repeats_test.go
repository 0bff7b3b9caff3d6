package archive

import (
	"math"
	"os"
	"testing"
	"time"

	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/ingest"
	"indexd/internal/job"
	"indexd/internal/testkit"
)

// airJingle stores the airings of one recording from one number up to another. They are an hour apart,
// and their files have one name and one time, as copies of a master do.
func (r *rig) airJingle(from, to int) {
	result := Talk("jingle").Result(job.Job{Model: r.models.CurrentID(), Stage: job.Analysis})
	var files []ingest.Analysed
	for i := from; i < to; i++ {
		name := time.Date(2010, 1, 1, i, 0, 0, 0, time.UTC).Format("2006-01-02T150405Z") + "/jingle.wav"
		testkit.Write(r.T, r.File(name), make([]byte, 1000))
		Check(os.Chtimes(r.File(name), time.Time{}, time.Unix(1e9, 0)))
		files = append(files, ingest.Analysed{Path: r.File(name), Size: 1000, Modified: time.Unix(1e9, 0), Result: result})
	}
	Check(r.Store.Add(r.Ctx, files))
	Check(r.catalog.Publish(r.Ctx))
}

// Allocations stand for the work, since they do not depend on how busy the machine is.
func TestOneMoreAiringCostsTheSameHoweverManyThereAre(t *testing.T) {
	r, aired := newRig(t), 0
	costAfter := func(airings int) float64 {
		r.airJingle(aired, airings)
		aired = airings
		// The search index merges its parts in the background now and then.
		least := math.Inf(1)
		for range 20 {
			least = min(least, testing.AllocsPerRun(1, func() { r.airJingle(aired, aired+1); aired++ }))
		}
		return least
	}
	if few, many := costAfter(100), costAfter(2000); many > 3*few {
		t.Errorf("an airing takes %.0f allocations after 100 others, and %.0f after 2,000", few, many)
	}
	Equal(t, "airings", Must(r.Search.Recordings(r.Ctx, contract.Query{}, false)).Total, aired)
}
