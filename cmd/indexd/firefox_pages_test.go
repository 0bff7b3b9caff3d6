package main

import (
	"path/filepath"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"indexd/internal/contract"
	"indexd/internal/network/networktest"
)

func TestThePagesInFirefox(t *testing.T) {
	s := newSite(t)
	cut(t, "programmes/news-01", 8, 40, filepath.Join(s.watched, tuesday))
	s.run("enroll", ada, filepath.Join(writeVoices(t, t.TempDir()), ada, "clip.wav"))
	d := s.serve()
	f := startFirefox(t)
	d.awaitFiles(contract.Counts{Indexed: 1})
	proxy, _ := startNginx(d, "location / { proxy_pass "+manualsDaemon+"; proxy_http_version 1.1; }")
	adaSpeaks := func() (seconds float64) {
		for _, hit := range fetch[contract.Results](d, "/search?speaker=okafor").Hits {
			seconds += hit.Seconds
		}
		return seconds
	}
	before := adaSpeaks()

	for _, base := range []string{d.URL, "https://" + proxy} {
		t.Log("Log in, search and play at", base)
		f.logIn(base+"/", s.secret())
		f.typeInto("main [name=speaker]", "okafor"+enterKey)
		f.see("h2", "1 appearance of "+ada)
		f.click(".hit [data-play]", "")
		if played := f.until(`((audio) => audio.error?.message ?? audio.currentTime > 0.3)(document.querySelector("audio"))`); played != true {
			t.Fatal("playing failed:", played)
		}

		t.Log("Reject the name, and undo that.")
		f.click(".hit a.title", "")
		f.click(`#lanes [aria-label^="Reject"]`, "")
		f.see("#corrections", "Rejected "+ada)
		rejected := adaSpeaks()
		f.click(".toast button", "Undo")
		f.see("#corrections", "None so far")
		if undone := adaSpeaks(); rejected >= before || undone != before {
			t.Errorf("Ada spoke for %g s, then %g s after the rejection, and %g s after undoing it", before, rejected, undone)
		}

		t.Log("Give one turn another name, and undo that after a reload.")
		f.click(`#turns [aria-label^="Correct the turn"]`, "")
		f.typeInto("#naming [name=name]", "Sam Rivera"+enterKey)
		f.see("#turns", "Sam Rivera")
		f.open(f.until("location.href").(string))
		f.click("#corrections button", "Undo")
		f.see("#corrections", "None so far")

		for _, page := range []string{"Recordings", "Speakers", "Review", "Status"} {
			f.click("header nav a", page)
			f.see("header [aria-current]", page)
		}
		f.click("header button", "Log out")
		f.see("h1", "Log in")
	}
}

func TestTheStatusPageShowsTheNetworksAndAWorker(t *testing.T) {
	networks := "network: '" + networktest.Dir(t) + "'"
	c, machine := newCluster(t, server.Options{}), newSite(t)
	c.configure(networks)
	machine.configure(networks + "\nworkers: 1")
	cut(t, "programmes/news-01", 30, 45, filepath.Join(c.watched, tuesday))
	d := c.daemon()
	f := startFirefox(t)
	f.logIn(d.URL+"/status", c.secret())
	f.see("main", "worker is connected")

	// The page is not loaded again, so it must follow by itself.
	worker := machine.start("worker", "--nats", c.url, c.watched)
	status := d.awaitFiles(contract.Counts{Indexed: 1})
	if status.Network != contract.NetworkActive || len(status.Workers) != 1 || status.Workers[0].Model != status.Model {
		t.Fatalf("the status is %+v", status)
	}
	f.see("#model", "in use")
	f.see("#model", status.Model)
	f.see("#workers", status.Workers[0].Name)
	f.see("#workers", "1 file")
	f.see("#workers", "0 of 1 busy")
	f.until(`!document.body.innerText.includes("worker is connected")`)

	worker.stop()
	f.see("main", "worker is connected")
	f.until(`!document.querySelector("#workers")`)
}
