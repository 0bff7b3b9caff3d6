package eval

import (
	"testing"

	"indexd/internal/network"
	"indexd/internal/network/networktest"
	"indexd/internal/testkit"
	"indexd/pipeline"
	"indexd/speakers"
)

// The bounds leave room for another seed of the model, and not for a fault. docs/accuracy.md has
// the figures themselves.
func TestTheDefaultHasNotGotWorse(t *testing.T) {
	type bounds map[string]float64
	for _, c := range []struct {
		set, enrol      string
		speakers        int
		neural          bool
		atMost, atLeast bounds
	}{
		{
			set: "newsroom/programmes", enrol: "newsroom/enrol",
			atMost:  bounds{"der": 4, "speech_lost": 0.8, "music_as_speech": 10, "gender_error": 3, "bandwidth_error": 2},
			atLeast: bounds{"fca": 89, "hit_precision": 95, "hit_recall": 75},
		},
		{set: "short-turns", atMost: bounds{"der": 5}},
		{set: "interviews", atMost: bounds{"der": 5}},
		{set: "short-turns", speakers: 2, atMost: bounds{"far": 5.9, "mdr": 5.3}},
		{set: "interviews", speakers: 2, atMost: bounds{"far": 4.5, "mdr": 5.7}},
		{set: "real/broadcast", atMost: bounds{"der": 22}},
		{set: "real/meetings", atMost: bounds{"der": 45}},
		{set: "real/broadcast", neural: true, atMost: bounds{"der": 11}},
		{set: "real/meetings", neural: true, atMost: bounds{"der": 40, "mdr": 70}},
		{set: "newsroom/programmes", enrol: "newsroom/enrol", neural: true, atMost: bounds{"der": 3}, atLeast: bounds{"fca": 96, "hit_precision": 98, "hit_recall": 93}},
	} {
		model := speakers.Default()
		if c.neural {
			model = withNetwork(t, model)
		}
		references, err := ReadSet(testkit.WAV(t, c.set))
		if err != nil {
			t.Fatal(err)
		}
		set, library := &Set{References: references}, NewLibrary(model)
		if c.enrol != "" {
			people, err := ReadPeople(testkit.WAV(t, c.enrol))
			if err != nil {
				t.Fatal(err)
			}
			if skipped, err := Enrol(t.Context(), library, people, nil); err != nil || len(skipped) > 0 {
				t.Fatal(err, skipped)
			}
			set.Enrolled = Names(people)
		}
		report, err := set.Measure(t.Context(), library.Method(pipeline.Settings{Speakers: c.speakers}))
		if err != nil {
			t.Fatal(err)
		}
		figures := figuresOf(t, report)
		for sign, limits := range map[float64]bounds{1: c.atMost, -1: c.atLeast} {
			for name, limit := range limits {
				t.Logf("%s, speakers %d, neural %t: %s is %v", c.set, c.speakers, c.neural, name, figures[name])
				if value, ok := figures[name].(float64); !ok || sign*value > sign*limit {
					t.Errorf("%s, speakers %d, neural %t: %s is beyond %v", c.set, c.speakers, c.neural, name, limit)
				}
			}
		}
	}
}

func withNetwork(t *testing.T, model *speakers.Model) *speakers.Model {
	networks, err := network.Open(networktest.Dir(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(networks.Close)
	neural, err := model.WithNetworks(networks.Networks)
	if err != nil {
		t.Fatal(err)
	}
	return neural
}
