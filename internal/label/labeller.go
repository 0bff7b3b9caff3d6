// Package label decides whose name each piece of speech has. A label is that result. It comes of the
// scores of the voice against the speakers, and of corrections, which are what a person said about it.
//
// correct.go stores a correction, and narrower.go keeps it off the turns that were corrected by
// themselves. overlap.go finds the voices that it means, effect.go adds up the
// corrections of a voice, and label.go combines them with the scores. rescore.go renews the scores
// when the speakers change.
package label

import (
	"sync"
	"sync/atomic"

	"indexd/internal/catalog"
	"indexd/internal/models"
	"indexd/internal/progress"
	"indexd/internal/roster"
)

// Labeller stores corrections, and keeps the labels up to date with the speakers.
type Labeller struct {
	catalog  *catalog.Catalog
	models   *models.Store
	roster   *roster.Roster
	progress *progress.Tracker

	// stepping keeps two callers of Settle from doing the same step.
	stepping   sync.Mutex
	relabelled atomic.Int64
}

// New makes a Labeller.
func New(c *catalog.Catalog, store *models.Store, r *roster.Roster, p *progress.Tracker) *Labeller {
	return &Labeller{catalog: c, models: store, roster: r, progress: p}
}

// Relabelled counts the times that Settle has changed a recording's labels.
func (l *Labeller) Relabelled() int { return int(l.relabelled.Load()) }
