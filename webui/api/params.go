package api

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"net/url"
	"reflect"
	"slices"
	"strconv"

	"indexd/internal/contract"

	"github.com/gorilla/schema"
)

// In these structs, the json tag names the parameter. The help tag describes it, both in the OpenAPI file and in the
// commands' help.

// Paging selects part of a list.
type Paging struct {
	Limit  int `json:"limit,omitempty" placeholder:"N" help:"Return at most this many, up to 10000."`
	Offset int `json:"offset,omitempty" placeholder:"N" help:"Skip this many first."`
}

func (p Paging) page() contract.Page { return contract.Page{Offset: p.Offset, Limit: p.Limit} }

// AiringFilters pick airings, whoever speaks in them.
type AiringFilters struct {
	From    string `json:"from,omitempty" placeholder:"DATE" help:"Aired in or after 1970s, 1984, June 1984, 1984-06-02 or 1984-06-02T07:30, in the station's time zone."`
	To      string `json:"to,omitempty" placeholder:"DATE" help:"Aired in or before this."`
	Guessed string `json:"guessed,omitempty" placeholder:"RULE" help:"Whether filters and reports by date include or exclude dates that are guesses. Searches include them by default, and reports do not."`
	Station string `json:"station,omitempty" placeholder:"NAME" help:"Only this station."`
	Folder  string `json:"folder,omitempty" type:"path" placeholder:"DIR" help:"Only files in or below this folder."`
	Text    string `json:"text,omitempty" placeholder:"WORDS" help:"Words of the file's name or the title, or a file's whole name."`
}

// Filters narrow a search or a report.
type Filters struct {
	Speaker       string `json:"speaker,omitempty" arg:"" optional:"" name:"name" help:"A name or an alias. Case, accents and word order do not matter, and one typo is allowed. The default is all speakers."`
	SpeakerID     int64  `json:"speaker_id,omitempty" placeholder:"ID" help:"Choose the speaker by id, when two have the same name."`
	Group         string `json:"group,omitempty" placeholder:"NAME" help:"Only speakers of this group."`
	AiringFilters `embed:""`
	TimeFrom      string  `json:"time_from,omitempty" placeholder:"HH:MM" help:"Only turns after this time of day."`
	TimeTo        string  `json:"time_to,omitempty" placeholder:"HH:MM" help:"Only turns before this time of day."`
	MinSeconds    float64 `json:"min_seconds,omitempty" placeholder:"N" help:"Only appearances with at least this many seconds of talk."`
	Confirmed     bool    `json:"confirmed,omitempty" help:"Only what a person has confirmed."`
}

// Search is the parameters of a search.
type Search struct {
	Filters `embed:""`
	Said    string `json:"said,omitempty" placeholder:"WORDS" help:"Words, \"a phrase\" or the beginning* of a word, all said by one speaker. Case and accents do not matter. The turns are then the passages that match."`
	Sort    string `json:"sort,omitempty" placeholder:"ORDER" help:"newest (the default), oldest, longest, confidence or added."`
	Paging  `embed:""`
}

func (s Search) query() contract.Query {
	return contract.Query{
		Speaker: s.Speaker, SpeakerID: s.SpeakerID, Group: s.Group,
		From: s.From, To: s.To, Guessed: s.Guessed, TimeFrom: s.TimeFrom, TimeTo: s.TimeTo,
		Station: s.Station, Folder: s.Folder, Text: s.Text, Said: s.Said,
		MinSeconds: s.MinSeconds, ConfirmedOnly: s.Confirmed, Sort: s.Sort, Page: s.page(),
	}
}

// ParseQuery reads the search in a page's URL, which may have other parameters too.
func ParseQuery(values url.Values) (contract.Query, error) {
	var search Search
	err := decodeValues(lenientDecoder, values, &search)
	return search.query(), err
}

// EncodeQuery undoes ParseQuery.
func EncodeQuery(q contract.Query) url.Values {
	return Values(Search{
		Filters: Filters{
			Speaker: q.Speaker, SpeakerID: q.SpeakerID, Group: q.Group,
			AiringFilters: AiringFilters{From: q.From, To: q.To, Guessed: q.Guessed, Station: q.Station, Folder: q.Folder, Text: q.Text},
			TimeFrom:      q.TimeFrom, TimeTo: q.TimeTo,
			MinSeconds: q.MinSeconds, Confirmed: q.ConfirmedOnly,
		},
		Said: q.Said, Sort: q.Sort, Paging: Paging{Limit: q.Limit, Offset: q.Offset},
	})
}

// Values encodes one of this package's parameter structs for a URL or a form.
func Values(parameters any) url.Values {
	encoder := schema.NewEncoder()
	encoder.SetAliasTag("json")
	encoder.RegisterEncoder(0.0, func(v reflect.Value) string { return strconv.FormatFloat(v.Float(), 'f', -1, 64) })
	values := url.Values{}
	if err := encoder.Encode(parameters, values); err != nil {
		panic(err) // It fails only on a type that it cannot encode.
	}
	return values
}

// The API is strict, because a misspelt filter would silently widen a report.
var strictDecoder, lenientDecoder = newDecoder(false), newDecoder(true)

func newDecoder(ignoreUnknown bool) *schema.Decoder {
	decoder := schema.NewDecoder()
	decoder.SetAliasTag("json")
	decoder.IgnoreUnknownKeys(ignoreUnknown)
	decoder.RegisterConverter(0.0, func(text string) reflect.Value {
		number, err := strconv.ParseFloat(cmp.Or(text, "0"), 64) // A form sends its empty fields too.
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return reflect.Value{}
		}
		return reflect.ValueOf(number)
	})
	return decoder
}

func decodeQuery(query string, target any) error {
	values, err := url.ParseQuery(query)
	if err != nil {
		return BadRequest("the URL's query is malformed: %v", err)
	}
	return decodeValues(strictDecoder, values, target)
}

func decodeValues(decoder *schema.Decoder, values url.Values, target any) error {
	for name, given := range values {
		// The decoder would keep only the last. A page's form may send one value twice.
		if len(given) > 1 && (decoder == strictDecoder || slices.Min(given) != slices.Max(given)) {
			return BadRequest("the parameter %q is given more than once", name)
		}
	}
	err := decoder.Decode(target, values)
	invalid, ok := errors.AsType[schema.MultiError](err)
	if !ok {
		return err
	}
	name := slices.Min(slices.Collect(maps.Keys(invalid)))
	conversion, ok := errors.AsType[schema.ConversionError](invalid[name])
	if !ok {
		return BadRequest("there is no parameter %q here", name)
	}
	wanted := "a whole number"
	if kind := conversion.Type.Kind(); kind == reflect.Bool {
		wanted = "true or false"
	} else if kind == reflect.Float64 {
		wanted = "a number"
	}
	return BadRequest("%s must be %s, not %q", name, wanted, values.Get(name))
}
