package export

import (
	"cmp"
	"crypto/sha256"
	"encoding/xml"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"time"

	"github.com/google/uuid"

	"indexd/internal/contract"
	"indexd/internal/timeline"
)

type atomLink struct {
	Rel  string `xml:"rel,attr"`
	Type string `xml:"type,attr"`
	Href string `xml:"href,attr"`
}

type atomEntry struct {
	ID      string     `xml:"id"`
	Title   string     `xml:"title"`
	Updated string     `xml:"updated"`
	Links   []atomLink `xml:"link"`
	Summary string     `xml:"summary"`
}

type atomFeed struct {
	XMLName xml.Name    `xml:"http://www.w3.org/2005/Atom feed"`
	ID      string      `xml:"id"`
	Title   string      `xml:"title"`
	Updated string      `xml:"updated"`
	Author  string      `xml:"author>name"`
	Link    atomLink    `xml:"link"`
	Entries []atomEntry `xml:"entry"`
}

// Atom writes hits as a feed (RFC 4287) whose URL is self. It holds them all in memory, so pass one page, sorted by
// contract.SortAdded.
func Atom(w io.Writer, self *url.URL, hits Hits) error {
	subject := cmp.Or(self.Query().Get("speaker"), self.Query().Get("group"), "Speakers")
	feed := atomFeed{
		ID:      self.String(),
		Updated: time.Now().UTC().Format(time.RFC3339),
		Author:  "indexd",
		Link:    atomLink{"self", "application/atom+xml", self.String()},
	}
	for hit, err := range hits {
		if err != nil {
			return err
		}
		if self.Query().Has("speaker_id") {
			// The name in the URL is the one that the speaker had when someone subscribed.
			subject = hit.Speaker
		}
		feed.Entries = append(feed.Entries, entryOf(hit, self.Scheme+"://"+self.Host))
	}
	if feed.Title = subject + " on the air"; self.Query().Has("said") {
		feed.Title = subject + " saying " + self.Query().Get("said")
	}
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	if err := encoder.Encode(feed); err != nil {
		return err
	}
	_, err := fmt.Fprintln(w)
	return err
}

func entryOf(hit contract.Hit, daemon string) atomEntry {
	// The ID leaves out the name, the path and the daemon's address, so that a change to them does not make the entry
	// look new.
	identity := fmt.Appendf(nil, "%d %d %s", hit.SpeakerID, hit.AiringID, hit.Named)
	entry := atomEntry{
		ID:      uuid.NewHash(sha256.New(), uuid.Nil, identity, 8).URN(),
		Title:   SpeakerOf(hit) + " in " + Title(hit.Airing),
		Updated: hit.Named,
		Summary: "Speaks for " + talkTime(hit.Seconds).String(),
	}
	if hit.Station != "" {
		entry.Summary += " on " + hit.Station
	}
	if hit.Aired != nil && !hit.AiredGuessed {
		entry.Summary += ", aired " + *hit.Aired
	}
	switch {
	case hit.SpeakerID == 0:
		entry.Summary += "."
	case hit.Confirmed:
		entry.Summary += ". Confirmed."
	case hit.OlderModel:
		entry.Summary += ". Recognised automatically by an older model, " + Sureness(hit.Confidence) + " sure."
	default:
		entry.Summary += ". Recognised automatically, " + Sureness(hit.Confidence) + " sure."
	}
	var first timeline.Turn
	if len(hit.Turns) > 0 {
		first = hit.Turns[0]
	}
	if first.Text != "" {
		entry.Summary += " “" + first.Text + "”"
	}
	entry.Links = []atomLink{{"alternate", "text/html", fmt.Sprintf("%s/recordings/%d?t=%.2f&airing=%d", daemon, hit.RecordingID, first.Start, hit.AiringID)}}
	if !hit.AudioGone {
		clip := fmt.Sprintf("%s/api/v1/recordings/%d/audio?start=%.2f&end=%.2f&airing=%d", daemon, hit.RecordingID, first.Start, first.End, hit.AiringID)
		entry.Links = append(entry.Links, atomLink{"enclosure", "audio/wav", clip})
	}
	return entry
}

// SpeakerOf is what people call a hit's speaker. Only a search for words finds speech with no name.
func SpeakerOf(hit contract.Hit) string { return cmp.Or(hit.Speaker, "Unknown speaker") }

// Title is what people call an airing: its title, or else its file's name.
func Title(airing contract.Airing) string { return cmp.Or(airing.Title, filepath.Base(airing.Path)) }

// Sureness formats a confidence as a percentage. It stops at 99%, because only a confirmed label is certain.
func Sureness(confidence float64) string { return fmt.Sprintf("%.0f%%", min(100*confidence, 99)) }
