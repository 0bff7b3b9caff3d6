package catalog

// A Setting is a named value that outlasts a restart.
type Setting[T string | int64 | bool] string

// The settings.
const (
	// IndexStamp tells whether the search index is in step.
	IndexStamp Setting[string] = "index stamp"
	// Created is when the catalog was made. It is 0 if an earlier version made it.
	Created Setting[int64] = "created"
	// Folders are the last daemon's, in JSON.
	Folders Setting[string] = "folders"
	// BaseModel is empty for the built-in one. NeuralModel is its neural tier, if that is in use.
	BaseModel   Setting[string] = "base model"
	NeuralModel Setting[string] = "neural model"
	// QueuedModel is the one for which older analyses were last queued.
	QueuedModel Setting[string] = "queued model"
	// QueuedReader is the version of the audio reader for which they were last queued.
	QueuedReader Setting[int64] = "queued reader"
	// ScoringSkipped is set when voices were passed over, because their model was missing.
	ScoringSkipped Setting[bool] = "scoring skipped"
	Paused         Setting[bool] = "paused"
	// ScheduleKept is the moment up to which every scheduled run has been made.
	ScheduleKept Setting[int64] = "schedule kept"
	// erasures is not 0 while the write-ahead log may still hold data that was erased.
	erasures Setting[int64] = "erasures"
	// hadWords is set once any recording has had words. From then on, IndexErasures counts the erasures whose words
	// the files of the search index may still hold.
	hadWords      Setting[bool]  = "had words"
	IndexErasures Setting[int64] = "index erasures"
	// RecognitionPlan names the recogniser and the folders' settings for which the recognition jobs were planned.
	RecognitionPlan Setting[string] = "recognition plan"
	// Enrolled counts the speakers who have a voiceprint.
	Enrolled Setting[int64] = "enrolled"
	// NamesRevision and LibraryRevision change with the speakers' names and with their voiceprints.
	NamesRevision   Setting[int64] = "names revision"
	LibraryRevision Setting[int64] = "library revision"
)

// Get gives the zero value if the setting was never set.
func (s Setting[T]) Get(tx *Tx) T {
	return scalar[T](tx, "SELECT value FROM meta WHERE key = ?", string(s))
}

// Set stores the value.
func (s Setting[T]) Set(tx *Tx, value T) {
	tx.exec("INSERT OR REPLACE INTO meta (key, value) VALUES (?, ?)", string(s), value)
}
