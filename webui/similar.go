package webui

import (
	"context"
	"crypto/rand"
	"net/http"
	"strconv"
	"time"

	"indexd/internal/contract"
	"indexd/internal/refusal"
	"indexd/webui/api"
)

const (
	matchesPerStep = 30
	// An uploaded clip's voiceprint stays in memory for this long.
	exampleLifetime = time.Hour
)

type similarPage struct {
	Form filters
	// Example says what was searched for, and is empty before a search.
	Example string
	Matches []matchRow
	// More is the URL of a longer list, if there are more voices.
	More string
}

type matchRow struct {
	contract.Match
	Strip strip
}

// example is what to search for, or why that cannot be done.
type example struct {
	name string
	rank contract.Ranker
	err  error
}

var similarView = newView[similarPage]("similar.html", "Search")

// receiveExample gives the search for an uploaded clip a URL, so that Back and Reload need no new upload.
func (s *site) receiveExample(w http.ResponseWriter, r *http.Request) error {
	var sent example
	upload, err := api.ReceiveFiles(w, r)
	if sent.err = err; err == nil {
		defer upload.Remove()
		sent.name = upload.Files[0].Name
		sent.rank, sent.err = s.archive.Review.Ranker(r.Context(), upload.Files[0])
	}
	key := rand.Text()
	s.examples.Store(key, sent)
	time.AfterFunc(exampleLifetime, func() { s.examples.Delete(key) })
	http.Redirect(w, r, "/similar?clip="+key, http.StatusSeeOther)
	return nil
}

func (s *site) showSimilar(w http.ResponseWriter, r *http.Request) error {
	page := similarPage{Form: filters{address: addressOf(r)}}
	status, problem, err := splitFormError(s.findSimilar(r.Context(), &page))
	if err != nil {
		return err
	}
	page.Form.Problem = problem
	return similarView.renderStatus(w, r, status, "Search by example", page)
}

func (s *site) findSimilar(ctx context.Context, page *similarPage) error {
	if !page.Form.Has("clip") && !page.Form.Has("voice_id") {
		return nil
	}
	limit, err := page.Form.number("limit", matchesPerStep)
	if err != nil {
		return err
	}
	wanted := s.exampleAt(ctx, page.Form.address)
	if wanted.err != nil {
		return wanted.err
	}
	// One more than is shown tells whether the list goes on.
	shown := min(max(int(limit), 1), contract.MaxPageSize-1)
	matches, err := wanted.rank(ctx, shown+1)
	if err != nil {
		return err
	}
	if page.Example = wanted.name; len(matches) > shown {
		matches, page.More = matches[:shown], page.Form.With("limit", strconv.Itoa(shown+matchesPerStep))
	}
	for _, match := range matches {
		page.Matches = append(page.Matches, matchRow{match, newStrip(match.Airing, match.Turns, 0)})
	}
	return nil
}

func (s *site) exampleAt(ctx context.Context, at address) example {
	if at.Has("clip") {
		stored, _ := s.examples.Load(at.Get("clip"))
		if sent, found := stored.(example); found {
			return sent
		}
		return example{err: refusal.NotFound("indexd no longer remembers that clip, so choose it again")}
	}
	id, err := at.number("voice_id", 0)
	if err != nil {
		return example{err: err}
	}
	rank, err := s.archive.Review.Ranker(ctx, contract.Clip{VoiceID: int64(id)})
	return example{"the chosen voice", rank, err}
}
