package speakers

// The generic classes are the outputs of a model's class network: log odds for each block.
const (
	Speech = iota
	// Music plays, alone or under speech.
	Music
	// Narrow and Female mean something only where there is speech.
	Narrow
	Female
	GenericClasses
)
