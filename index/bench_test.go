//go:build unix

package index

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"indexd/internal/span"
)

var (
	benchHours = flag.Int("hours", 2000, "size of the benchmark's archive")
	benchDir   = flag.String("keep", "", "folder in which the benchmark keeps its index for the next run")
)

// generatedHour is a recording like those of internal/bench: 30 of 5,000 speakers, drawn by Zipf's law.
func generatedHour(hour int) []Document {
	random := rand.New(rand.NewPCG(uint64(hour), 1))
	aired := time.Date(2002, 1, 1, 2*hour, 0, 0, 0, time.UTC)
	station := fmt.Sprint("P", 1+random.IntN(4))
	title := []string{"News", "Morning Report", "Debate", "Culture Hour", "Sport", "Farming Today", "Late Talk"}[random.IntN(7)]
	place := &Place{Station: station, Paths: []string{filepath.Join("/srv/archive", station, aired.Format("2006/01"), title+aired.Format(" 2006-01-02_1504.wav"))}}
	entry := Entry{
		Airing: int64(hour + 1), Recording: int64(hour + 1), Clock: Clock{Dated: true, Start: aired.UnixMilli()},
		Stretch: span.Span{End: 3_600_000}, Talk: 120_000,
	}
	documents := []Document{{entry, place}}
	for len(documents) <= 30 {
		entry.Speaker = int64(math.Round(0.5 * math.Pow(10_001, random.Float64())))
		if slices.ContainsFunc(documents, func(d Document) bool { return d.Speaker == entry.Speaker }) {
			continue
		}
		start := random.Int64N(3_200_000)
		entry.Stretch = span.Span{Start: start, End: start + 340_000 + random.Int64N(25_000)}
		entry.Named = aired.UnixMilli()
		entry.Talk, entry.Confidence = 12_000+random.Int32N(100_000), int16(8000+random.IntN(2000))
		documents = append(documents, Document{entry, place})
	}
	return documents
}

func generatedHours(first, end int) map[int64][]Document {
	recordings := map[int64][]Document{}
	for hour := first; hour < end; hour++ {
		recordings[int64(hour+1)] = generatedHour(hour)
	}
	return recordings
}

func generatedIndex(b *testing.B) *Index {
	dir, stamp := *benchDir, fmt.Sprint(*benchHours)
	if dir == "" {
		dir = b.TempDir()
	}
	dir = filepath.Join(dir, "index-"+stamp)
	if x, err := Open(dir, stamp); err == nil {
		return x
	}
	x, err := Create(dir)
	if err != nil {
		b.Fatal(err)
	}
	for first := 0; first < *benchHours; first += 256 {
		end := min(first+256, *benchHours)
		if err := x.Replace(b.Context(), Contents{Airings: generatedHours(first, end)}, "", fmt.Sprint(end)); err != nil {
			b.Fatal(err)
		}
	}
	return x
}

// measure also reports CPU time, which other work on the machine disturbs less than the time by the clock.
func measure(b *testing.B, work func() error) {
	cpu := func() float64 {
		var usage syscall.Rusage
		if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
			b.Fatal(err)
		}
		return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e6
	}
	before := cpu()
	for b.Loop() {
		if err := work(); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric((cpu()-before)/float64(b.N), "cpu-ms/op")
}

var benchFilters = []struct {
	name   string
	filter Filter
}{
	{"speaker-1000", Filter{Speakers: []int64{1000}}},
	{"speaker-100", Filter{Speakers: []int64{100}}},
	{"speaker-10", Filter{Speakers: []int64{10}}},
	{"speaker-1", Filter{Speakers: []int64{1}}},
	{"speaker-1-on-a-station", Filter{Speakers: []int64{1}, Station: "P1"}},
	{"airings", Filter{Speakers: []int64{Unnamed}}},
	{"everyone-in-a-month", Filter{Month: "2002-02"}},
	{"everyone", Filter{}},
}

// BenchmarkEach reads what the searches and reports of internal/bench read. For the size of the targets:
//
//	go test ./index -run - -bench Each -timeout 0 -hours 100000 -keep DIR
func BenchmarkEach(b *testing.B) {
	x := generatedIndex(b)
	defer x.Close()
	for _, request := range benchFilters {
		b.Run(request.name, func(b *testing.B) {
			entries := 0
			measure(b, func() error { return x.Each(b.Context(), request.filter, func(Entry) { entries++ }) })
			b.ReportMetric(float64(entries/b.N), "entries/op")
		})
	}
}

// BenchmarkReplace adds 256 recordings at a time, as a rebuild does.
func BenchmarkReplace(b *testing.B) {
	x, err := Create(filepath.Join(b.TempDir(), "index"))
	if err != nil {
		b.Fatal(err)
	}
	defer x.Close()
	end := 0
	measure(b, func() error {
		end += 256
		return x.Replace(b.Context(), Contents{Airings: generatedHours(end-256, end)}, "", "")
	})
}
