package api

import (
	"cmp"
	"io"
	"net/url"

	"indexd/internal/contract"
	"indexd/internal/export"
)

var searchRoutes = []route{
	{"GET /search", handle(inQuery, search), "Find appearances", []string{csvType, atomType}},
	{"GET /totals", handle(inQuery, totals), "Add up talk time", []string{csvType}},
	{"GET /choices", handle(inQuery, choices), "List the stations, folders and groups", nil},
	{"GET /similar", handle(inQuery, similarToIndexed), "Rank voices by their similarity to an indexed voice or span", nil},
	{"POST /similar", handle(inForm, similarToUpload), "Rank voices by their similarity to a clip", nil},
}

// SearchRequest is a search and the form of its answer.
type SearchRequest struct {
	Search
	Format string `json:"format,omitempty" help:"csv and json return all results unless there is a limit; atom returns the most recently indexed or named. The default is one page of JSON."`
}

func search(c *call, in SearchRequest) (*contract.Results, error) {
	query := in.query()
	switch in.Format {
	case "":
		return c.archive.Search.Page(c.ctx, query)
	case "atom":
		query.Sort, query.Limit = contract.SortAdded, cmp.Or(query.Limit, contract.DefaultPageSize)
	case "csv", "json":
	default:
		return nil, BadRequest("format must be csv, json or atom, not %q", in.Format)
	}
	results, hits, err := c.archive.Search.All(c.ctx, query, in.Format != "atom")
	if err != nil {
		return nil, err
	}
	switch in.Format {
	case "atom":
		return nil, c.download(atomType, "", func(w io.Writer) error { return export.Atom(w, c.publicURL(), hits) })
	case "csv":
		choices, err := c.archive.Search.Choices(c.ctx)
		if err != nil {
			return nil, err
		}
		return nil, c.download(csvType, "appearances.csv", func(w io.Writer) error { return export.SearchCSV(w, hits, choices.Words || in.Said != "") })
	}
	return nil, c.download(jsonType, "appearances.json", func(w io.Writer) error { return export.SearchJSON(w, results, hits) })
}

// publicURL is the request's address as the caller knows it.
func (c *call) publicURL() *url.URL {
	self := &url.URL{Scheme: "http", Host: c.r.Host, Path: c.r.URL.Path, RawQuery: c.r.URL.RawQuery}
	if proxy, ok := c.ctx.Value(proxyKey{}).(*url.URL); ok {
		self.Scheme, self.Host = proxy.Scheme, proxy.Host
	}
	return self
}

// TotalsRequest is the parameters of the airtime report.
type TotalsRequest struct {
	Filters
	By     string `json:"by,omitempty" help:"speaker (the default), group, station or month."`
	Format string `json:"format,omitempty" help:"json (the default) or csv."`
}

func totals(c *call, in TotalsRequest) (*contract.Totals, error) {
	if in.Format != "" && in.Format != "json" && in.Format != "csv" {
		return nil, BadRequest("format must be json or csv, not %q", in.Format)
	}
	report, err := c.archive.Search.Totals(c.ctx, Search{Filters: in.Filters}.query(), cmp.Or(in.By, contract.BySpeaker))
	if err != nil || in.Format != "csv" {
		return report, err
	}
	return nil, c.download(csvType, "airtime.csv", func(w io.Writer) error { return export.TotalsCSV(w, report, Values(in.Filters)) })
}

func choices(c *call, _ none) (*contract.Choices, error) { return c.archive.Search.Choices(c.ctx) }

// ClipExample is the fields that go with a clip to search for.
type ClipExample struct {
	Cut
	Limit int `json:"limit,omitempty" help:"Return at most this many."`
}

// IndexedExample picks speech in the archive to search for.
type IndexedExample struct {
	VoiceID     int64 `json:"voice_id,omitempty" help:"An indexed voice."`
	RecordingID int64 `json:"recording_id,omitempty" help:"A recording, with start and end, in place of a voice."`
	ClipExample
}

// Matches are voices, the most alike first.
type Matches struct {
	Matches []contract.Match `json:"matches"`
}

func similarToIndexed(c *call, in IndexedExample) (Matches, error) {
	if (in.VoiceID == 0) == (in.RecordingID == 0) {
		return Matches{}, BadRequest("give either voice_id or recording_id")
	}
	clip := contract.Clip{RecordingID: in.RecordingID, Start: in.Start, End: in.End}
	matches, err := c.archive.Review.Similar(c.ctx, contract.Example{Clip: clip, VoiceID: in.VoiceID, Limit: in.Limit})
	return Matches{matches}, err
}

func similarToUpload(c *call, in ClipExample) (Matches, error) {
	clip, err := c.upload.only()
	if err != nil {
		return Matches{}, err
	}
	clip.Start, clip.End = in.Start, in.End
	matches, err := c.archive.Review.Similar(c.ctx, contract.Example{Clip: clip, Limit: in.Limit})
	return Matches{matches}, err
}
