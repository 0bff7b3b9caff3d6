package archive

import (
	"context"
	"path/filepath"

	"indexd/speakers"
)

// NetworkFolder is where a data folder keeps the speaker network.
func NetworkFolder(data string) string { return filepath.Join(data, "models") }

// CurrentModel is the model with which an archive of these options would analyse, with its network
// if it has one. It takes no lock and makes nothing.
func CurrentModel(ctx context.Context, options Options) (*speakers.Model, error) {
	if options.Model == nil {
		return speakers.Default(), nil
	}
	return options.Model, nil
}
