package speakers

import (
	"slices"
	"testing"

	"indexd/internal/vec"
)

func TestWearDoesNotChangeTheNeuralView(t *testing.T) {
	model := withNetworks(t, Default(), idle)
	clean, worn := model.Embeddings[0], slices.Clone(model.Embeddings[0])
	for _, direction := range model.WearDirections {
		vec.AddScaled(worn, 20, direction.Change)
	}
	cosine := func(m *Model) float32 {
		view := func(embedding []float32) part {
			e := m.NewEvidence()
			e.vectors[NeuralView], e.seconds[NeuralView] = embedding, 10
			return m.views[NeuralView].in(m.Print(e))
		}
		return m.views[NeuralView].cosine(view(clean), view(worn))
	}
	// An older model must go on making the voiceprints that archives hold.
	older := *model
	older.WearDirections = nil
	if with, without := cosine(model), cosine(&older); with < 0.999 || without > 0.9 {
		t.Errorf("a worn voice has a cosine of %g with the clean one, and of %g in a model without directions", with, without)
	}
}
