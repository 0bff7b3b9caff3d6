package airdate

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"time"
)

// Source is where a date came from.
type Source string

// The sources, from the most trusted down.
const (
	// FromCorrection marks a date that a person entered. Find never returns it; callers prefer it to Find's result.
	FromCorrection Source = "correction"
	FromPattern    Source = "pattern"
	FromName       Source = "name"
	FromTag        Source = "tag"
	// FromChunk is a bext or cart chunk, or a container's creation time.
	FromChunk    Source = "chunk"
	FromFileTime Source = "file time"
)

// Finding is a date with its source. The zero value means that there is none.
type Finding struct {
	Date
	Source Source
	// Guess is set if the date may well be that of a transfer or a copy.
	Guess bool
}

// Rules are a watched folder's settings.
type Rules struct {
	zone       *time.Location
	pattern    pattern
	trustChunk bool
}

// NewRules checks a folder's settings. The zone is an IANA name, or empty for the machine's. The
// pattern may be empty; it uses strftime's %Y %y %m %b %d %j %H %M %S and %s, and * and ?.
func NewRules(zone, datePattern string, trustChunk bool) (Rules, error) {
	rules := Rules{zone: time.Local, trustChunk: trustChunk}
	var err error
	if zone != "" {
		if rules.zone, err = time.LoadLocation(zone); err != nil {
			return Rules{}, fmt.Errorf("the time zone %q is not known; use a name such as Europe/Berlin or UTC", zone)
		}
	}
	if datePattern != "" {
		rules.pattern, err = compilePattern(datePattern)
	}
	return rules, err
}

// Zone is the folder's time zone, for Parse.
func (r Rules) Zone() *time.Location { return cmp.Or(r.zone, time.Local) }

// Evidence is what is known of a file.
type Evidence struct {
	// Path is relative to the watched folder, because that folder's own name is not a broadcast date.
	Path string
	// Tag and Origination are audio.Tags' Date and Origination.
	Tag, Origination string
	ModTime          time.Time
}

// Find returns a file's broadcast date, from the first source that has one. A later source that is not a guess may
// make it more precise, but not contradict it: a tag of 1984-06-02 refines a folder named 1984.
func (r Rules) Find(file Evidence) Finding {
	zone, path := r.Zone(), filepath.ToSlash(file.Path)
	named, weak := fromNames(path, zone)
	name := Finding{Date: named, Source: FromName}
	tag := Finding{Date: fromTag(file.Tag, zone), Source: FromTag}
	if weak {
		name, tag = tag, name
	}
	findings := []Finding{
		{Date: r.pattern.find(path, zone), Source: FromPattern},
		name,
		tag,
		{Date: fromTag(file.Origination, zone), Source: FromChunk, Guess: !r.trustChunk},
	}
	// A modification time of 0 means that it was never set.
	if file.ModTime.Unix() > 0 {
		findings = append(findings, Finding{Date{Start: file.ModTime.Truncate(time.Second).In(zone), Precision: Time}, FromFileTime, true})
	}
	var best Finding
	for _, next := range findings {
		if next.Precision > Unknown && (best.Precision == Unknown || !next.Guess && next.refines(best.Date)) {
			best = next
		}
	}
	return best
}

// fromTag takes as much of a tag's date as is certain.
func fromTag(text string, zone *time.Location) Date {
	// Zeros stand for a day or a month that is not known.
	date, _ := parse(strings.TrimSuffix(strings.TrimSuffix(text, "-00"), "-00"), zone, eitherOrder)
	if date.Precision == Unknown {
		date, _ = fromNames(text, zone)
	}
	if date.Precision == Unknown {
		date = yearIn(text, zone)
	}
	if date.Precision == Unknown || inFuture(date) {
		return Date{}
	}
	// The tag is still better evidence than the guesses that come after it.
	date.Circa = false
	return inZone(date, zone)
}

// yearInTag finds the year of a date whose other parts are wrong, at its start or at its end.
var yearInTag = []dateFormat{
	newFormat(`^\W*` + yearPart + `(?:\d\d){0,5}(?:\D|$)`),
	newFormat(`^\S{1,3}[-./ ]\S{1,3}[-./ ]` + yearPart + `(?:\D|$)`),
}

func yearIn(tag string, zone *time.Location) Date {
	for _, format := range yearInTag {
		var f fields
		if _, ok := format.read(normalize(tag), &f); ok {
			date, _ := f.date(zone) // An impossible year gives no date.
			return date
		}
	}
	return Date{}
}
