// Package roster says who the speakers are: it finds them by name, and holds their voiceprints. Its
// functions work inside a transaction of the use case that calls them.
package roster

import (
	"sync"
	"sync/atomic"

	"indexd/internal/models"
)

// Roster caches the names and the voiceprints, each by its revision in the catalog.
type Roster struct {
	models *models.Store
	names  atomic.Pointer[Names]

	mu     sync.Mutex
	prints *Voiceprints
}

// New makes a roster with empty caches.
func New(store *models.Store) *Roster { return &Roster{models: store, prints: &Voiceprints{}} }
