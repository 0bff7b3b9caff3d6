package archive

import (
	"context"

	"indexd/internal/contract"
)

// Transcribe puts some speech first in the queue. With no daemon, it waits until that is recognised.
func (a *Archive) Transcribe(ctx context.Context, wish contract.Transcribe) (contract.Requested, error) {
	requested, err := a.Words.Request(ctx, wish)
	if err == nil && !a.options.Daemon {
		err = a.Words.DrainRequests(ctx)
	}
	return requested, err
}
