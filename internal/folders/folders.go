// Package folders holds the settings of the watched folders, and tells which folder a path lies in.
package folders

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"indexd/internal/airdate"
	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/input"
	"indexd/internal/lists"
	"indexd/internal/refusal"
	"indexd/internal/whisper"
	"indexd/pipeline"
	"indexd/pipeline/audio"
	"indexd/watcher"
)

// Settings are what a user says about a watched folder.
type Settings struct {
	Path    string `json:"path"`
	Station string `json:"station,omitempty"`
	// Zone is the IANA time zone of the times in its file names; empty means the machine's.
	Zone string `json:"zone,omitempty"`
	// DatePattern is the folder's own way to spell a date in a file name.
	DatePattern string `json:"date_pattern,omitempty"`
	// TrustChunkDate takes the date of a bext or cart chunk as known, not as a guess.
	TrustChunkDate bool `json:"trust_chunk_date,omitempty"`
	// Track and Channel count from 1; 0 means all of them.
	Track    int               `json:"track,omitempty"`
	Channel  int               `json:"channel,omitempty"`
	Analysis pipeline.Settings `json:"settings"`
	// Exclude holds patterns of names to leave out, besides the watcher's own.
	Exclude []string `json:"exclude,omitempty"`
	// Transcribe says whose speech is recognised; empty means everyone's.
	Transcribe string `json:"transcribe,omitempty"`
	// Language is the code of the one that is spoken; empty means that it is detected.
	Language string `json:"language,omitempty"`
}

// The values of Transcribe.
const (
	TranscribeAll   = "all"
	TranscribeNamed = "named"
	TranscribeNone  = "none"
)

// Check reports a setting that New would refuse. It does not look at the disk.
func (s Settings) Check() error {
	_, err := newFolder(s)
	return err
}

// Folder is a watched folder whose settings have been checked.
type Folder struct {
	Settings
	dates airdate.Rules
}

func newFolder(settings Settings) (f Folder, err error) {
	f.Settings = settings
	if f.Station, err = input.CleanLine("station", f.Station, contract.MaxNameLength); err != nil {
		return f, err
	}
	if f.Track < 0 || f.Channel < 0 {
		return f, refusal.Invalid("tracks and channels count from 1")
	}
	if f.Transcribe = strings.ToLower(f.Transcribe); !slices.Contains([]string{"", TranscribeAll, TranscribeNamed, TranscribeNone}, f.Transcribe) {
		return f, refusal.Invalid("%.40q is not one of all, named and none", settings.Transcribe)
	}
	if f.Language != "" {
		if f.Language, err = whisper.LanguageCode(f.Language); err != nil {
			return f, refusal.AsInvalid(err)
		}
	}
	if f.dates, err = airdate.NewRules(f.Zone, f.DatePattern, f.TrustChunkDate); err == nil {
		err = f.Analysis.Check()
	}
	for _, pattern := range f.Exclude {
		if err == nil {
			err = watcher.CheckPattern(pattern)
		}
	}
	return f, refusal.AsInvalid(err)
}

// Describe works out what a file and its folder say about the broadcast.
func (f Folder) Describe(path string, stamp catalog.Stamp, tags audio.Tags) catalog.Broadcast {
	relative, _ := filepath.Rel(f.Path, path)
	date := f.dates.Find(airdate.Evidence{Path: relative, Tag: tags.Date, Origination: tags.Origination, ModTime: time.Unix(0, stamp.Modified)})
	return catalog.Broadcast{
		Station: f.Station, Zone: f.Zone, Title: tags.Title,
		Aired: date.String(), Source: string(date.Source), Guessed: date.Guess || date.Precision == airdate.Unknown,
	}
}

// AnalysisKey is stored with each analysis, to tell when the folder's settings for it have changed,
// or the way in which files are read.
func (f Folder) AnalysisKey() string { return encode(f.Analysis) + readerKey }

var readerKey = fmt.Sprintf(" reader %d", audio.ReaderVersion)

// OfOlderReader reports that an analysis key was stored by a version that read files in another way.
func OfOlderReader(key string) bool { return !strings.HasSuffix(key, readerKey) }

// List is all the watched folders.
type List []Folder

// New checks the settings, and makes their paths absolute. No folder may hold the data folder.
func New(settings []Settings, data string) (list List, err error) {
	for _, setting := range settings {
		f, err := newFolder(setting)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", setting.Path, err)
		}
		if f.Path, err = filepath.Abs(f.Path); err != nil {
			return nil, err
		}
		if Within(realPath(data), realPath(f.Path)) {
			return nil, refusal.Invalid("the data folder %s lies in the watched folder %s, where nothing may be written: choose another with --data", data, f.Path)
		}
		list = append(list, f)
	}
	return list, nil
}

// Of finds the innermost folder that holds a path.
func (list List) Of(path string) (owner Folder, found bool) {
	for _, f := range list {
		if Within(path, f.Path) && len(f.Path) > len(owner.Path) {
			owner, found = f, true
		}
	}
	return owner, found
}

// Encode returns the form in which catalog.Folders stores the list.
func (list List) Encode() string { return encode(list.settings()) }

func (list List) settings() []Settings {
	return lists.Map(list, func(f Folder) Settings { return f.Settings })
}

// Last reads the folders that were last watched or scanned.
func Last(tx *catalog.Tx) (list List, err error) {
	var stored []Settings
	if text := catalog.Folders.Get(tx); text != "" {
		if err := json.Unmarshal([]byte(text), &stored); err != nil {
			return nil, err
		}
	}
	for _, settings := range stored {
		f, err := newFolder(settings)
		if err != nil {
			return nil, err
		}
		list = append(list, f)
	}
	return list, nil
}

// encode is for plain structs, which cannot fail.
func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}
