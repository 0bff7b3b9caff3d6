package speakers

import (
	"bytes"
	"slices"
	"testing"
)

// idle stands for networks that are given to a model and never run.
var idle = Networks{Embedder: struct{ Embedder }{}, Segmenter: struct{ Segmenter }{}}

func withNetworks(t *testing.T, model *Model, networks Networks) *Model {
	t.Helper()
	neural, err := model.WithNetworks(networks)
	if err != nil {
		t.Fatal(err)
	}
	return neural
}

func TestAStoredModelKeepsItsTier(t *testing.T) {
	speakerOnly := Networks{Embedder: idle.Embedder}
	ids := map[string]bool{Default().ID(): true}
	for _, own := range []Networks{speakerOnly, idle} {
		model := withNetworks(t, Default(), own)
		stored, err := Load(model.Bytes())
		if err != nil || stored.ID() != model.ID() || ids[model.ID()] || !stored.LacksNetwork() {
			t.Fatalf("model %s does not come back as a model of its own: %v", model.ID(), err)
		}
		ids[model.ID()] = true
		if given := withNetworks(t, stored, idle); given.ID() != model.ID() || given.Networks() != own || given.LacksNetwork() {
			t.Errorf("with both networks, model %s became %s and has %+v", model.ID(), given.ID(), given.Networks())
		}
		if given := withNetworks(t, stored, speakerOnly); given.ID() != model.ID() || given.LacksNetwork() != (own == idle) {
			t.Errorf("with one network, model %s became %s, and lacks one: %t", model.ID(), given.ID(), given.LacksNetwork())
		}
	}
}

func TestTheSpeakerTierHasTheIDAndBytesThatArchivesHold(t *testing.T) {
	model, want := withNetworks(t, Default(), Networks{Embedder: idle.Embedder}), Default().id
	want[idSize-1] = ^want[idSize-1]
	if model.id != want || !bytes.Equal(model.Bytes(), slices.Concat(Default().Bytes(), []byte("\nneural 1\n"))) {
		t.Errorf("the speaker tier of %s is %s, or its bytes differ", Default().ID(), model.ID())
	}
}
