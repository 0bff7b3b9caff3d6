//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"slices"
	"time"

	"indexd/internal/contract"
)

// A request is one kind of thing that people ask for, with other names and dates each time.
type request struct {
	name    string
	address func() string
	// commonest is set if it is about the speaker with most appearances.
	commonest bool
}

func (b *bench) requests(hours int) []request {
	random := rand.New(rand.NewPCG(3, 4))
	// People ask about the speakers who are heard most, as often as those are heard.
	other := func() int {
		for {
			if speaker := b.skewed(random); speaker > 1 {
				return speaker
			}
		}
	}
	someone := func() string { return "speaker=" + url.QueryEscape(nameOf(other())) }
	period := func(layout string) string {
		return fmt.Sprintf("from=%s&to=%[1]s", airedAt(random.IntN(hours)).Format(layout))
	}
	filter := func() string {
		filters := []string{
			period("2006"), period("2006-01"), "time_from=06:30&time_to=09:00", "station=" + stations[random.IntN(len(stations))],
			"text=debate", "min_seconds=60", "sort=oldest", "sort=longest", "sort=confidence", "offset=500",
		}
		return filters[random.IntN(len(filters))]
	}
	fixed := func(address string) func() string { return func() string { return address } }
	commonest := "speaker=" + url.QueryEscape(nameOf(1))
	return []request{
		{name: "API: a speaker", address: func() string { return "/api/v1/search?" + someone() }},
		{name: "API: a speaker, filtered or sorted", address: func() string { return "/api/v1/search?" + someone() + "&" + filter() }},
		{name: "API: a name with a typo", address: func() string { return "/api/v1/search?" + someone() + "x" }},
		{name: "API: everyone in a month", address: func() string { return "/api/v1/search?" + period("2006-01") }},
		{name: "API: completing a name", address: func() string { return "/api/v1/speakers?limit=10&name=" + nameOf(other())[:3] }},
		{name: "API: status", address: fixed("/api/v1/status")},
		{name: "Page: home", address: fixed("/")},
		{name: "Page: a speaker's hits", address: func() string { return "/?" + someone() }},
		{name: "Page: a speaker's hits, filtered or sorted", address: func() string { return "/?" + someone() + "&" + filter() }},
		{name: "Page: a speaker's totals by month", address: func() string { return "/totals?by=month&" + someone() }},
		{name: "Page: everyone's totals in a month", address: func() string { return "/totals?" + period("2006-01") }},
		{name: "Page: recordings", address: fixed("/recordings")},
		{name: "Page: a recording", address: func() string { return fmt.Sprint("/recordings/", 1+random.IntN(hours)) }},
		{name: "Page: speakers", address: fixed("/speakers")},
		{name: "Page: a speaker", address: func() string { return fmt.Sprint("/speakers/", other()) }},
		{name: "Page: recurring voices", address: fixed("/review")},
		{name: "Page: close calls", address: fixed("/review/calls")},
		{name: "Page: status", address: fixed("/status")},
		{"API: the commonest speaker", fixed("/api/v1/search?" + commonest), true},
		{"Page: the commonest speaker, filtered or sorted", func() string { return "/?" + commonest + "&" + filter() }, true},
	}
}

// served is a generated archive's daemon, with what its start took.
type served struct {
	*daemon
	rescan usage
}

func (b *bench) served(hours int) served {
	return once(b, fmt.Sprint("served ", hours), func() (s served) {
		s.daemon = b.serveGenerated(b.copyOf(hours), hours)
		s.rescan = usage{wall: timed(func() { s.await(scanned) }), memory: s.peakMemory()}
		// The files hold no audio, so reading one would have failed.
		status := s.await(atRest)
		expect(status.Recordings == contract.Counts{Indexed: hours} && status.Queue.TotalFailures == 0, "after the scan the files are %+v", status.Recordings)
		return s
	})
}

func (b *bench) search() {
	small, large := b.served(b.searched/10), b.searched
	arrivals := b.arriving()
	smallOthers, smallCommonest := b.askDuringIngest(small.daemon, large/10, arrivals[:len(arrivals)/4])
	check(small.stop())
	check(os.RemoveAll(small.data))

	s := b.served(large)
	others, commonest := b.askDuringIngest(s.daemon, large, arrivals)
	b.target(searchTargets, text("Search and pages over %d hours (%d appearances), during ingest", large, large*namedVoices), "p95 "+duration(others.wall), "≤ 50 ms", others.wall <= 0.05)
	b.target(searchTargets, "The same for the commonest speaker", "p95 "+duration(commonest.wall), "≤ 250 ms", commonest.wall <= 0.25)
	b.target(searchTargets, text("Rescan of %d unchanged files", large), duration(s.rescan.wall)+", reading no audio", "≤ 10 s", s.rescan.wall <= 10)
	sizes := text("%d → %d hours", large/10, large)
	b.growth("Search and pages during ingest, p95", sizes, smallOthers, others)
	b.growth("The same for the commonest speaker", sizes, smallCommonest, commonest)
	b.growth("Rescan", sizes, small.rescan, s.rescan)
	b.otherRequests(s.daemon)
	b.idleSince()
}

// askDuringIngest makes one request after another for as long as every worker has a file, and
// gives the 95th percentiles.
func (b *bench) askDuringIngest(d *daemon, hours int, arrivals []string) (others, commonest usage) {
	dropInto(b.incoming(), arrivals...)
	d.await(func(s contract.Status) bool { return s.Queue.Waiting > 0 || s.Recordings.Indexed > hours })
	requests := b.requests(hours)
	times := make([][]float64, len(requests))
	for busy := true; busy; {
		for i, r := range requests {
			times[i] = append(times[i], d.fetch(r.address()))
			// With no pause the requests would take a core from the ingest that they are to compete with.
			time.Sleep(10 * time.Millisecond)
		}
		status := d.status()
		busy = status.Recordings.Pending >= status.Queue.Workers
	}
	d.await(atRest)
	pooled := map[bool][]float64{}
	for i, r := range requests {
		pooled[r.commonest] = slices.Concat(pooled[r.commonest], times[i])
		if hours == b.searched {
			b.add(requestRows, r.name, duration(percentile(times[i], 50)), duration(percentile(times[i], 95)), text("%d", len(times[i])))
		}
	}
	return usage{wall: percentile(pooled[false], 95), memory: d.peakMemory()}, usage{wall: percentile(pooled[true], 95), memory: d.peakMemory()}
}

// otherRequests are those that change something, or that go over very many appearances.
func (b *bench) otherRequests(d *daemon) {
	add := func(work string, seconds float64) {
		b.add(featureRows, text("%s, %d hours", work, b.searched), duration(seconds))
	}
	add("`serve`, until it answers", d.startUp)
	add("`search` through the daemon", d.run("search", nameOf(b.speakers/10)).wall)
	add("A correction and its undoing", timed(func() {
		check(d.Send(b.ctx, http.MethodPost, "/decisions", map[string]any{"action": contract.Nobody, "voice_id": 1}, nil))
		check(d.Send(b.ctx, http.MethodDelete, "/decisions/latest", nil, nil))
	}))
	add("Renaming a speaker and finding them", timed(func() {
		check(d.Send(b.ctx, http.MethodPatch, "/speakers/100", map[string]string{"name": "Renamed"}, nil))
		d.fetch("/api/v1/search?speaker=Renamed")
	}))
	add("Page: everyone's totals for all time", d.fetch("/totals"))
	add("Page: everyone's hits, the longest first", d.fetch("/?sort=longest"))
	add("Page: a group's hits", d.fetch("/?group=Party+3"))
	add("Atom feed of everyone", d.fetch("/api/v1/search?format=atom"))
	add("CSV of every hit of the tenth commonest speaker", d.fetch("/api/v1/search?format=csv&speaker_id=10"))
}

type moment struct {
	time time.Time
	cpu  float64
}

// idleSince is when the largest archive's daemon was left alone.
func (b *bench) idleSince() moment {
	return once(b, "idle", func() moment {
		s := b.served(b.searched)
		s.await(atRest)
		return moment{time.Now(), s.cpu()}
	})
}

func (b *bench) idle() {
	since, s := b.idleSince(), b.served(b.searched)
	select {
	case <-time.After(b.watch - time.Since(since.time)):
	case <-b.ctx.Done():
	}
	seconds := time.Since(since.time).Seconds()
	share := (s.cpu() - since.cpu) / seconds
	b.target(searchTargets, "The idle daemon on those files, with its periodic scans", text("%.2f%% of a core over %.0f s", 100*share, seconds), "< 1%", share < 0.01)
	check(s.stop())
	b.add(featureRows, text("`search` with no daemon, %d hours", b.searched), duration(s.run("search", nameOf(b.speakers/10)).wall))
}
