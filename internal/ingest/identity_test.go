package ingest

import (
	"os"
	"slices"
	"testing"
	"time"

	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/job"
	"indexd/internal/testkit"
	"indexd/pipeline/audio"
)

func TestReorganisedFoldersAreNotDecodedAgain(t *testing.T) {
	r := newRig(t)
	r.Put("old/a.wav", Talk("one"))
	Check(os.Chtimes(r.File("old/a.wav"), time.Time{}, time.Unix(1e9, 5e8)))
	r.scan()
	r.Workers.Read(job.Opening)
	r.Move("old", "new")
	r.scan()
	Equal(t, "decoded", r.Workers.Read(job.Fingerprint), nil)
	Equal(t, "airings", r.AiringTexts("new/a.wav"), []string{"a.wav +0"})
}

func TestAFileThatIsOverwrittenIsAnotherRecording(t *testing.T) {
	r := newRig(t)
	r.Put("monday.wav", Talk("last week"))
	r.scan()
	r.Name("monday.wav", 0, "Ada")
	r.Put("monday.wav", Talk("this week, longer"))
	r.scan()
	Equal(t, "labels", r.LaneTexts("monday.wav"), []string{"unknown-1 0-10 30-40", "unknown-2 12-28"})
	Equal(t, "last week's audio is gone", r.Hits()[0].AudioGone, true)

	r.Put("monday.wav", Script{Fault: &job.Fault{Reason: "not audio", Remedy: job.SetAside}})
	r.scan()
	Equal(t, "counts", r.counts(), contract.Counts{Failed: 1, Missing: 2})
}

func TestInvariant2AFileThatIsAppendedToStaysOneRecording(t *testing.T) {
	r := newRig(t)
	start := slices.Concat(Take(t, Ada, 0), Take(t, Ben, 0))
	r.PutAudio("current.wav", start)
	r.scan()
	id := r.RecordingID("current.wav")
	r.Correct(contract.Assign, "current.wav", 1, 5, "Ada")

	start = slices.Concat(start, Take(t, Cleo, 0), Take(t, Ada, 1), Take(t, Ben, 1), Take(t, Cleo, 1))
	r.PutAudio("current.wav", start)
	r.scan()
	r.Remove("current.wav")
	r.PutAudio("2019-03-05.wav", start, Take(t, Dev, 0))
	r.scan()

	Equal(t, "ID and length", []int64{r.RecordingID("2019-03-05.wav"), r.stored().Audio}, []int64{id, 7 * TakeSeconds * 1000})
	Equal(t, "confirmed time", r.Confirmed(), []string{"Ada 2019-03-05.wav 1-5"})
	Equal(t, "counts", r.counts(), contract.Counts{Indexed: 1})
}

func TestAMasterAndItsAccessCopyCountOnce(t *testing.T) {
	for _, masterFirst := range []bool{true, false} {
		r := newRig(t)
		r.useRealReader()
		source := ClipOf(t, Take(t, Ada, 0), Take(t, Ben, 0), Take(t, Ada, 1)).Path
		steps := []func(){
			func() { testkit.Copy(t, source, r.File("masters/1984-06-02 news.wav")) },
			func() {
				testkit.FFmpeg(t, "-i", source, "-af", "volume=-4dB", "-b:a", "48k", r.File("1984-06-02 News.mp2"))
			},
		}
		if !masterFirst {
			slices.Reverse(steps)
		}
		for _, step := range steps {
			step()
			r.scan()
		}
		// Another programme of the same name, date and length is no copy.
		r.PutAudio("regional/1984-06-02 news.wav", Take(t, Ada, 0), Take(t, Ben, 0), Take(t, Cleo, 1))
		r.scan()
		Equal(t, "airings", r.AiringTexts("1984-06-02 News.mp2"), []string{"1984-06-02 news.wav +1 1984-06-02"})
		Equal(t, "recordings", r.stored().Recordings(), 2)
	}
}

func TestSilenceIsIndexedWithNoVoices(t *testing.T) {
	r := newRig(t)
	r.useRealReader()
	r.PutAudio("silence.wav", make([]float32, 3*audio.Rate))
	r.scan()
	Equal(t, "lanes", r.LaneTexts("silence.wav"), []string{})
	Equal(t, "airings", r.AiringTexts("silence.wav"), []string{"silence.wav +0"})
}
