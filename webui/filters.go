package webui

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"indexd/internal/contract"
	"indexd/webui/api"
)

// filterNames are the parameters in the form's collapsible "Filters" section.
var filterNames = []string{"from", "to", "time_from", "time_to", "guessed", "station", "folder", "group", "text", "min_seconds", "confirmed", "gone"}

// filters is the search form, which the appearances, the totals and the recordings share.
type filters struct {
	address
	Status  *contract.Status
	Choices *contract.Choices
	// Meant are the speakers who match the name.
	Meant []contract.SpeakerRef
	// Caveats say what uncertain dates did to the results.
	Caveats contract.Caveats
	// Problem says what is wrong with the search.
	Problem string
}

func (s *site) filters(r *http.Request) (filters, error) {
	status, err := s.archive.Status(r.Context())
	if err != nil {
		return filters{}, err
	}
	choices, err := s.archive.Search.Choices(r.Context())
	if err != nil {
		return filters{}, err
	}
	return filters{address: addressOf(r), Status: status, Choices: choices}, nil
}

// setSpeakers stores the speakers who match a search. For a search by id, it puts their current name in the form.
func (f *filters) setSpeakers(query contract.Query, meant []contract.SpeakerRef) {
	f.Meant = meant
	if query.SpeakerID != 0 && len(meant) == 1 {
		f.Set("speaker", meant[0].Name)
	}
}

// Mistake says what is wrong with the search, or what it names that does not exist.
func (f filters) Mistake() string {
	if f.Caveats.Unknown != "" {
		return sentence(f.Caveats.Unknown)
	}
	return f.Problem
}

// OtherGuessed links to the same search with the other rule for guessed dates.
func (f filters) OtherGuessed() link {
	if f.Caveats.GuessedIncluded {
		return link{Label: "Leave them out", URL: f.With("guessed", contract.ExcludeGuessed)}
	}
	return link{Label: "Include them", URL: f.With("guessed", contract.IncludeGuessed)}
}

// guessedRule is the rule for guessed dates, if the URL has one or if it made a difference.
func (f filters) guessedRule() string {
	switch {
	case f.Caveats.Guessed.Airings == 0:
		return f.Get("guessed")
	case f.Caveats.GuessedIncluded:
		return contract.IncludeGuessed
	}
	return contract.ExcludeGuessed
}

// Appearances links to the appearances behind some figures, with pairs of name and value set.
func (f filters) Appearances(pairs ...string) string {
	return f.At("/").With(append([]string{"by", "", "guessed", f.guessedRule()}, pairs...)...)
}

// SearchesWords reports whether the form has a field for what is said.
func (f filters) SearchesWords() bool { return f.Path == "/" && (f.Choices.Words || f.Has("said")) }

// Active counts the filters that are set.
func (f filters) Active() int {
	active := 0
	for _, name := range filterNames {
		if f.Has(name) {
			active++
		}
	}
	return active
}

// Confirmed reports whether the search is for confirmed turns only.
func (f filters) Confirmed() bool {
	confirmed, _ := strconv.ParseBool(f.Get("confirmed"))
	return confirmed
}

// Cleared is the same search without its filters.
func (f filters) Cleared() string {
	var pairs []string
	for _, name := range filterNames {
		pairs = append(pairs, name, "")
	}
	return f.With(pairs...)
}

// menu is a filter with a few values to choose from.
type menu struct {
	Label, Name, Chosen string
	Values              []string
}

// Menu also lists a value that only the URL has, so that submitting the form does not silently drop it.
func (f filters) Menu(label, name string, values []string) menu {
	chosen := f.Get(name)
	if chosen != "" && !slices.Contains(values, chosen) {
		values = append([]string{chosen}, values...)
	}
	return menu{label, name, chosen, values}
}

// Views are the ways to look at a search. They keep its rule for guessed dates, so that their figures agree.
func (f filters) Views() []link {
	if f.Path == "/similar" {
		// An example means nothing to the other views.
		f.Values = url.Values{}
	}
	return []link{
		{"Appearances", f.Appearances(), f.Path == "/"},
		{"Totals", f.At("/totals").With("sort", "", "limit", "", "said", "", "guessed", f.guessedRule()), f.Path == "/totals"},
		{"By example", "/similar", f.Path == "/similar"},
	}
}

// Export returns the API URL that exports all results of the search in a format.
func (f filters) Export(endpoint, format string) (string, error) {
	query, err := api.ParseQuery(f.Values)
	query.Page = contract.Page{}
	if endpoint == "totals" {
		query.Sort, query.Said = "", ""
		return address{"/api/v1/totals", api.EncodeQuery(query)}.With("format", format, "by", f.Get("by")), err
	}
	return address{"/api/v1/" + endpoint, api.EncodeQuery(query)}.With("format", format), err
}
