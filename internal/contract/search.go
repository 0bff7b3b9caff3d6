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
	// From and To are inclusive, on the station's clock: 1984, 1984-06, 1984-06-02 or 1984-06-02T07:30.
	From, To string
	// TimeFrom and TimeTo are times of day, such as 07:00. The stretch may cross midnight.
	TimeFrom, TimeTo string
	Station          string
	// Folder is the absolute path of a watched folder or of any folder below one.
	Folder string
	// Text holds words, or their beginnings, of the file's name or the title.
	Text string
	// MinSeconds is the least talk time, after the other filters have cut the turns.
	MinSeconds    float64
	ConfirmedOnly bool
	// Sort is one of the Sort constants; empty means SortNewest.
	Sort string
	Page
}

// The orders of a search. Hits with no date come last.
const (
	SortNewest     = "newest"
	SortOldest     = "oldest"
	SortLongest    = "longest"
	SortConfidence = "confidence"
	// SortAdded puts what was indexed last first, as a feed needs.
	SortAdded = "added"
)

// Results is one page of a search.
type Results struct {
	Total int   `json:"total"`
	Hits  []Hit `json:"hits"`
	// Speakers are those whom the query's name was taken to mean. None means that nobody has that name.
	Speakers []SpeakerRef `json:"speakers"`
}

// Hit is one speaker's appearance in one airing. Its turns are cut to the query's filters.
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
	// Aired is as precise as what is known: 1984, 1984-06, 1984-06-02, an RFC 3339 time, or null.
	Aired *string `json:"aired"`
	// AiredSource says where the date came from.
	AiredSource  string `json:"aired_source"`
	AiredGuessed bool   `json:"aired_guessed"`
	// Duration is the length of the recording.
	Duration  float64 `json:"duration"`
	AudioGone bool    `json:"audio_gone"`
	// Added is when it was first indexed, in RFC 3339.
	Added string `json:"added"`
}

// Choices are the values that a search's filters can take.
type Choices struct {
	Stations []string `json:"stations"`
	Folders  []string `json:"folders"`
	Groups   []string `json:"groups"`
}
