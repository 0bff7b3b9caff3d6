package contract

import "indexd/internal/timeline"

// Query is a search. Every field may be left empty; with no speaker, everyone named is found.
type Query struct {
	// Speaker is a name or an alias. Case, accents, word order and one typo are forgiven, and part
	// of a name will do, but only the closest kind of match counts.
	Speaker string
	// SpeakerID picks one speaker, and overrides Speaker.
	SpeakerID int64
	Group     string
	// From and To are inclusive, on the station's clock: 1970s, 1984, 1984-06, 1984-06-02 or 1984-06-02T07:30.
	From, To string
	// TimeFrom and TimeTo are times of day, such as 07:00. The stretch may cross midnight.
	TimeFrom, TimeTo string
	// Guessed is IncludeGuessed or ExcludeGuessed. It matters only where the answer depends on dates.
	// Empty means that a search includes them, to find everyone, and that a report does not.
	Guessed string
	Station string
	// Folder is the absolute path of a watched folder or of any folder below one.
	Folder string
	// Text holds words, or their beginnings, of the file's name or the title. A file's whole name
	// finds only that file.
	Text string
	// Said holds words, "phrases" and beginnings* that one speaker must all say in a recording. Speech with no
	// name is searched too, unless a speaker or a group is given.
	Said string
	// MinSeconds is the least talk time, after the other filters have cut the turns.
	MinSeconds    float64
	ConfirmedOnly bool
	// Sort is one of the Sort constants; empty means SortNewest.
	Sort string
	Page
}

// Whether a query trusts dates that are guesses.
const (
	IncludeGuessed = "include"
	ExcludeGuessed = "exclude"
)

// The orders of a search. Hits with no date come last.
const (
	SortNewest     = "newest"
	SortOldest     = "oldest"
	SortLongest    = "longest"
	SortConfidence = "confidence"
	// SortAdded puts what was indexed or named last first, as a feed needs.
	SortAdded = "added"
)

// Results is one page of a search.
type Results struct {
	Total int   `json:"total"`
	Hits  []Hit `json:"hits"`
	// Speakers are those whom the query's name was taken to mean. None means that nobody has that name.
	Speakers []SpeakerRef `json:"speakers"`
	Caveats
}

// Caveats are what a person must know before they rely on an answer.
type Caveats struct {
	// Unknown says which speaker, group or station of the query does not exist, and names the near
	// matches. There are then no results. A report is refused with this message.
	Unknown string `json:"unknown,omitempty"`
	// Guessed is what passes the filters of date and time only by a date that is a guess. It is part
	// of the answer if GuessedIncluded is set, and otherwise it was left out.
	Guessed         Affected `json:"guessed"`
	GuessedIncluded bool     `json:"guessed_included"`
	// Imprecise was left out, because its date is unknown or too coarse: 1984, for a search of 1984-06.
	Imprecise Affected `json:"imprecise"`
	// Words says, for a search for words, how much of the talk that passes the other filters has any.
	Words *Coverage `json:"words,omitempty"`
}

// Affected measures the part of an answer that a caveat is about.
type Affected struct {
	Airings int `json:"airings"`
	// Seconds is talk time.
	Seconds float64 `json:"seconds"`
	// Examples are the paths of up to three of the airings.
	Examples []string `json:"examples,omitempty"`
}

// Hit is one speaker's appearance in one airing. Its turns are cut to the query's filters. In a search for
// words they are the passages that match, and Speaker is empty for speech with no name.
type Hit struct {
	Speaker   string `json:"speaker"`
	SpeakerID int64  `json:"speaker_id"`
	Group     string `json:"group"`
	Airing
	// Confidence is the mean over the talk time. A confirmed turn counts as 1.
	Confidence float64 `json:"confidence"`
	// Confirmed is set when a person has confirmed every turn.
	Confirmed        bool    `json:"confirmed"`
	Seconds          float64 `json:"seconds"`
	ConfirmedSeconds float64 `json:"confirmed_seconds"`
	// OlderModel is set when an older model named some of the turns: those that are not confirmed.
	OlderModel bool            `json:"older_model"`
	Turns      []timeline.Turn `json:"turns"`
	// Named is when the airing was indexed or, if that came later, when the speaker was first named in it.
	Named string `json:"named"`
}

// Airing is one broadcast of a recording: a station and a date, and the files that hold it.
type Airing struct {
	AiringID    int64 `json:"airing_id"`
	RecordingID int64 `json:"recording_id"`
	// Path is the best file. Copies are the others.
	Path    string   `json:"path"`
	Copies  []string `json:"copies,omitempty"`
	Title   string   `json:"title"`
	Station string   `json:"station"`
	// Aired is as precise as what is known: 1970s, 1984, 1984-06, 1984-06-02, an RFC 3339 time, or null.
	Aired *string `json:"aired"`
	// TimeZone is the station's, such as Europe/Oslo. Empty means that of the daemon's machine.
	TimeZone string `json:"time_zone"`
	// AiredSource says where the date came from.
	AiredSource  string `json:"aired_source"`
	AiredGuessed bool   `json:"aired_guessed"`
	// Duration is the length of the recording.
	Duration  float64 `json:"duration"`
	AudioGone bool    `json:"audio_gone"`
	// Added is when it was first indexed, in RFC 3339.
	Added string `json:"added"`
	// Version changes with the date and the title. Send it with an edit, to have the edit refused if
	// someone else has made one meanwhile.
	Version string `json:"version"`
}

// Choices are the values that a search's filters can take.
type Choices struct {
	Stations []string `json:"stations"`
	Folders  []string `json:"folders"`
	Groups   []string `json:"groups"`
	// Words is set if there are words to search.
	Words bool `json:"words,omitempty"`
}
