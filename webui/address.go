package webui

import (
	"maps"
	"math"
	"net/http"
	"net/url"
	"strconv"

	"indexd/internal/contract"
	"indexd/webui/api"
)

// address is the URL of a page, which holds all of its state.
type address struct {
	Path string
	url.Values
}

func addressOf(r *http.Request) address {
	values := r.URL.Query()
	maps.DeleteFunc(values, func(name string, _ []string) bool { return values.Get(name) == "" })
	return address{r.URL.Path, values}
}

// With returns the URL of the list's first page, with pairs of name and value set. An empty value removes the
// parameter.
func (a address) With(pairs ...string) string {
	values := maps.Clone(a.Values)
	values.Del("offset")
	for i := 0; i < len(pairs); i += 2 {
		if values.Del(pairs[i]); pairs[i+1] != "" {
			values.Set(pairs[i], pairs[i+1])
		}
	}
	return (&url.URL{Path: a.Path, RawQuery: values.Encode()}).String()
}

// At is the same query at another path.
func (a address) At(path string) address { return address{path, a.Values} }

// number reads a parameter that cannot be negative.
func (a address) number(name string, otherwise float64) (float64, error) {
	if !a.Has(name) {
		return otherwise, nil
	}
	value, err := strconv.ParseFloat(a.Get(name), 64)
	if err != nil || !(value >= 0 && value <= math.MaxInt32) {
		return 0, api.BadRequest("%s must be a number, 0 or more, and is %q", name, a.Get(name))
	}
	return value, nil
}

func (a address) page(size int) (contract.Page, error) {
	offset, err := a.number("offset", 0)
	return contract.Page{Offset: int(offset), Limit: size}, err
}

// airingOf picks the airing that the URL names. A link outlives a purged airing, and then gives the first.
func (a address) airingOf(recording *contract.Recording) contract.Airing {
	for _, airing := range recording.Airings {
		if strconv.FormatInt(airing.AiringID, 10) == a.Get("airing") {
			return airing
		}
	}
	return recording.Airings[0]
}

// pager holds the links to the previous and the next page of a list.
type pager struct {
	First, Last, Total int
	Previous, Next     string
}

func (a address) pager(page contract.Page, total int) pager {
	p := pager{First: page.Offset + 1, Last: min(page.Offset+page.Limit, total), Total: total}
	if page.Offset > 0 {
		p.Previous = a.With("offset", strconv.Itoa(max(min(page.Offset, total)-page.Limit, 0)))
	}
	if p.Last < total {
		p.Next = a.With("offset", strconv.Itoa(p.Last))
	}
	return p
}

// PastEnd reports that the list has entries, but none as late as this page.
func (p pager) PastEnd() bool { return p.Total > 0 && p.First > p.Total }

// option is a value of a parameter, and what a page calls it.
type option struct{ Value, Label string }

// tabs links to each value of a parameter. The first is the default.
func (a address) tabs(name string, options ...option) []link {
	links := make([]link, len(options))
	for i, o := range options {
		links[i] = link{o.Label, a.With(name, o.Value), a.Get(name) == o.Value || i == 0 && !a.Has(name)}
	}
	return links
}
