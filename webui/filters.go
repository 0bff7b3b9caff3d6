package webui

import (
	"net/http"
	"slices"
	"strconv"

	"indexd/internal/contract"
	"indexd/webui/api"
)

// filterNames are the parameters in the form's collapsible "Filters" section.
var filterNames = []string{"from", "to", "time_from", "time_to", "station", "folder", "group", "text", "min_seconds", "confirmed", "gone"}

// filters is the search form, which the appearances, the totals and the recordings share.
type filters struct {
	address
	Status  *contract.Status
	Choices *contract.Choices
	// Meant are the speakers who match the name.
	Meant []contract.SpeakerRef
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

// Views are the ways to look at a search.
func (f filters) Views() []link {
	return []link{
		{"Appearances", f.At("/").With("by", "", "voice_id", ""), f.Path == "/"},
		{"Totals", f.At("/totals").With("sort", "", "limit", "", "voice_id", ""), f.Path == "/totals"},
		{"By example", "/similar", f.Path == "/similar"},
	}
}

// Export returns the API URL that exports all results of the search in a format.
func (f filters) Export(endpoint, format string) (string, error) {
	query, err := api.ParseQuery(f.Values)
	query.Page = contract.Page{}
	if endpoint == "totals" {
		query.Sort = ""
		return address{"/api/v1/totals", api.EncodeQuery(query)}.With("format", format, "by", f.Get("by")), err
	}
	return address{"/api/v1/" + endpoint, api.EncodeQuery(query)}.With("format", format), err
}
