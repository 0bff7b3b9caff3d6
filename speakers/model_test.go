package speakers

import (
	"bytes"
	"slices"
	"testing"
)

// cohortVoice is a real voiceprint of the built-in model.
func cohortVoice(i int) Voiceprint {
	voiceprint := Default().newVoiceprint()
	for _, v := range Default().views[:NeuralView] {
		copy(v.in(voiceprint), v.cohort[i])
		v.write(v.in(voiceprint), v.decode(v.cohort[i][partVector:]), 30)
	}
	return voiceprint
}

func TestTheBuiltInModelKeepsItsLimits(t *testing.T) {
	neural, err := Default().WithNetworks(Networks{})
	if err != nil {
		t.Fatal(err)
	}
	if len(Default().Bytes()) > 25e6 || neural.printSize > 8000 {
		t.Errorf("the model has %d bytes, and a voiceprint %d", len(Default().Bytes()), neural.printSize)
	}
}

func TestEachTierLoadsAsItself(t *testing.T) {
	neural, _ := Default().WithNetworks(Networks{})
	for _, model := range []*Model{Default(), neural} {
		loaded, err := Load(model.Bytes())
		if err != nil || loaded.ID() != model.ID() || loaded.Neural() != model.Neural() {
			t.Errorf("model %s does not come back: %v", model.ID(), err)
		}
	}
}

func TestADamagedModelIsRefused(t *testing.T) {
	whole := Default().Bytes()
	changed := slices.Clone(whole)
	changed[len(changed)/2] ^= 1
	for _, data := range [][]byte{nil, []byte(signature), whole[:len(whole)/2], changed} {
		if _, err := Load(data); err == nil {
			t.Errorf("%d bytes were taken for a model", len(data))
		}
	}
}

func TestInvariant8TwoKindsOfVoiceprintAreNeverCompared(t *testing.T) {
	neural, _ := Default().WithNetworks(Networks{})
	own, foreign := cohortVoice(0), neural.newVoiceprint()
	if own.Model() != Default().ID() || foreign.Model() == own.Model() {
		t.Fatalf("the voiceprints name models %s and %s", own.Model(), foreign.Model())
	}
	for _, other := range []Voiceprint{foreign, foreign[:len(own)], own[:100], nil} {
		_, comparing := Default().Compare(own, other)
		_, combining := Default().Combine([]Voiceprint{own, other})
		_, placing := Default().Landmarks(other)
		if comparing == nil || combining == nil || placing == nil {
			t.Errorf("%d foreign bytes give %v, %v and %v", len(other), comparing, combining, placing)
		}
	}
}

func TestACombinedVoiceprintMatchesItsPartsAndNoOthers(t *testing.T) {
	a, b, c, stranger := cohortVoice(10), cohortVoice(20), cohortVoice(30), cohortVoice(40)
	combined, _ := Default().Combine([]Voiceprint{a, b, c})
	if again, _ := Default().Combine([]Voiceprint{c, a, b}); !bytes.Equal(combined, again) {
		t.Error("the order of the samples matters")
	}
	own, _ := Default().Compare(combined, b)
	reversed, _ := Default().Compare(b, combined)
	other, _ := Default().Compare(combined, stranger)
	if own != reversed || own < SamePersonScore || other > CandidateScore {
		t.Errorf("a part scores %g and %g, and a stranger %g", own, reversed, other)
	}
	if nearest, _ := Default().Landmarks(combined); !slices.Equal(slices.Sorted(slices.Values(nearest[:3])), []int{10, 20, 30}) {
		t.Errorf("the landmarks are %v", nearest)
	}
}

func BenchmarkCompare(b *testing.B) {
	var voices []Voiceprint
	for i := range 64 {
		voices = append(voices, cohortVoice(i))
	}
	for i := 0; b.Loop(); i++ {
		_, _ = Default().Compare(voices[i%64], voices[i/64%64])
	}
}

func TestDefaultIDIsThatOfTheBuiltInModel(t *testing.T) {
	if got, want := DefaultID(), Default().ID(); got != want {
		t.Errorf("DefaultID is %s, and the model's is %s", got, want)
	}
}
