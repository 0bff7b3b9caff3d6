package main

import (
	"encoding/json"
	"math"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"indexd/internal/contract"
	"indexd/internal/testkit"
)

// feedReader reads a feed and its clips. urllib sends the password only in answer to a Basic challenge.
const feedReader = `
import feedparser, io, json, sys, urllib.request, wave

daemon, path, token = sys.argv[1:]
passwords = urllib.request.HTTPPasswordMgrWithDefaultRealm()
passwords.add_password(None, daemon, "any name", token)
handlers = lambda: [urllib.request.ProxyHandler({}), urllib.request.HTTPBasicAuthHandler(passwords)]

def fetch(url):
    return io.BytesIO(urllib.request.build_opener(*handlers()).open(url).read())

def seconds(url):
    clip = wave.open(fetch(url))
    return len(clip.readframes(clip.getnframes())) / clip.getsampwidth() / clip.getframerate()

feed = feedparser.parse(fetch(daemon + path))
if feed.bozo:
    raise feed.bozo_exception
json.dump({"version": feed.version, "title": feed.feed.title, "entries": [
    {"id": e.id, "title": e.title, "year": e.updated_parsed.tm_year, "link": e.link, "seconds": seconds(e.enclosures[0].href)}
    for e in feed.entries
]}, sys.stdout)
`

// pythonWithFeedparser also tries Debian's Python, which may not be the first on PATH.
func pythonWithFeedparser(t *testing.T) string {
	t.Helper()
	for _, python := range []string{"python3", "/usr/bin/python3"} {
		if exec.CommandContext(t.Context(), python, "-c", "import feedparser").Run() == nil {
			return python
		}
	}
	t.Skip("needs Python's feedparser")
	return ""
}

func TestAFeedLibraryReadsTheFeedAndItsClips(t *testing.T) {
	python, s := pythonWithFeedparser(t), newSite(t)
	const name = `Zoë <Ю> & "Co"`
	cut(t, "programmes/news-01", 8, 40, filepath.Join(s.watched, "2019-03-05 Q&A.wav"))
	s.run("enroll", name, filepath.Join(writeVoices(t, t.TempDir()), ada, "clip.wav"))
	d := s.serve()
	d.awaitFiles(contract.Counts{Indexed: 1})
	hits := fetch[contract.Results](d, "/search").Hits

	var feed struct {
		Version, Title string
		Entries        []struct {
			ID, Title, Link string
			Year            int
			Seconds         float64
		}
	}
	d.must(json.Unmarshal(testkit.Run(t, python, "-c", feedReader, d.URL, "/api/v1/search?speaker=zoe&format=atom", siteToken), &feed))
	if feed.Version != "atom10" || feed.Title == "" || len(feed.Entries) != 1 || len(hits) != 1 {
		t.Fatalf("the feed is %+v, and search finds %+v", feed, hits)
	}
	entry, turn := feed.Entries[0], hits[0].Turns[0]
	if entry.ID == "" || entry.Year < 2019 || entry.Title != name+" in 2019-03-05 Q&A.wav" || math.Abs(entry.Seconds-(turn.End-turn.Start)) > 0.02 {
		t.Errorf("the entry is %+v, and the turn %+v", entry, turn)
	}
	d.expect(strings.TrimPrefix(entry.Link, d.URL), "Q&amp;A")
}
