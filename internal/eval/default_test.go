package eval

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"indexd/internal/network"
	"indexd/internal/network/networktest"
	"indexd/internal/testkit"
	"indexd/pipeline"
	"indexd/speakers"
)

// bounds has limits by the figure's name. Those of recall and precision are the least allowed,
// and the others the most.
type bounds map[string]float64

// trial is a set with the bounds of each tier. They leave room for another seed of the model, and not
// for a fault. docs/accuracy.md has the figures themselves.
type trial struct {
	set, enrol string
	// wear and wearSamples are conditions of the corpus's wear script.
	wear, wearSamples string
	speakers          int
	builtIn, networks bounds
}

const news, newsSamples, studio, studioSamples = "newsroom/programmes", "newsroom/enrol", "studio/programmes", "studio/enrol"

func trials() []trial {
	all := []trial{
		{
			set: news, enrol: newsSamples,
			builtIn:  bounds{"der": 3.5, "speech_lost": 0.8, "music_as_speech": 6, "gender_error": 3, "bandwidth_error": 2, "hit_precision": 95, "hit_recall": 70},
			networks: bounds{"der": 2, "hit_precision": 97, "hit_recall": 93},
		},
		{
			set: studio, enrol: studioSamples,
			builtIn:  bounds{"der": 18, "named_false": 14, "hit_precision": 90, "hit_recall": 75},
			networks: bounds{"der": 8, "named_false": 8, "hit_precision": 90, "hit_recall": 90},
		},
		{
			set: studio, enrol: studioSamples, wearSamples: "am",
			builtIn:  bounds{"named_false": 14, "hit_precision": 90, "hit_recall": 60},
			networks: bounds{"named_false": 8, "hit_precision": 90, "hit_recall": 85},
		},
		{set: "short-turns", builtIn: bounds{"der": 5}},
		{set: "interviews", builtIn: bounds{"der": 5}},
		{set: "short-turns", speakers: 2, builtIn: bounds{"far": 5.9, "mdr": 5.3}},
		{set: "interviews", speakers: 2, builtIn: bounds{"far": 4.5, "mdr": 5.7}},
		{set: "real/broadcast", builtIn: bounds{"der": 25}, networks: bounds{"der": 12}},
		{set: "real/mixed", builtIn: bounds{"der": 21}, networks: bounds{"der": 6.5}},
		{set: "real/meetings", builtIn: bounds{"der": 36}, networks: bounds{"der": 24}},
	}
	for _, wear := range []string{"hiss", "am", "lowrate", "room", "rumble"} {
		all = append(all, trial{
			set: news, enrol: newsSamples, wear: wear,
			builtIn:  bounds{"der": 8, "speech_lost": 2.5, "named_false": 6, "hit_precision": 90, "hit_recall": 40},
			networks: bounds{"der": 6, "speech_lost": 2, "named_false": 6, "hit_precision": 92, "hit_recall": 70},
		})
	}
	return all
}

func TestTheDefaultHasNotGotWorse(t *testing.T) {
	for _, c := range trials() {
		t.Run(strings.TrimSpace(fmt.Sprint(c.set, " ", c.speakers, " ", c.wear, " ", c.wearSamples)), func(t *testing.T) {
			references, err := ReadSet(c.recordings(t))
			if err != nil {
				t.Fatal(err)
			}
			people := c.people(t)
			for tier, limits := range map[string]bounds{"built in": c.builtIn, "networks": c.networks} {
				if limits == nil {
					continue
				}
				library := NewLibrary(modelOf(t, tier))
				if skipped, err := Enrol(t.Context(), library, people, nil); err != nil || len(skipped) > 0 {
					t.Fatal(err, skipped)
				}
				set := &Set{References: references, Enrolled: Names(people)}
				report, err := set.Measure(t.Context(), library.Method(pipeline.Settings{Speakers: c.speakers}))
				if err != nil {
					t.Fatal(err)
				}
				limits.check(t, tier, figuresOf(t, report))
			}
		})
	}
}

func (b bounds) check(t *testing.T, tier string, figures map[string]any) {
	for name, limit := range b {
		t.Logf("%s: %s is %v", tier, name, figures[name])
		value, ok := figures[name].(float64)
		if least := strings.HasPrefix(name, "hit_"); !ok || least && value < limit || !least && value > limit {
			t.Errorf("%s: %s is beyond %v", tier, name, limit)
		}
	}
}

// recordings is the trial's folder. A worn one has only the first few recordings, to save time.
func (c trial) recordings(t *testing.T) string {
	dir := testkit.WAV(t, c.set)
	if c.wear == "" {
		return dir
	}
	some := t.TempDir()
	paths, _ := filepath.Glob(filepath.Join(dir, "*-0[1-4].*"))
	for _, path := range paths {
		if err := os.Symlink(path, filepath.Join(some, filepath.Base(path))); err != nil {
			t.Fatal(err)
		}
	}
	return worn(t, c.wear, some)
}

func (c trial) people(t *testing.T) []Person {
	if c.enrol == "" {
		return nil
	}
	people, err := ReadPeople(testkit.WAV(t, c.enrol))
	if err != nil {
		t.Fatal(err)
	}
	for i, person := range people {
		if c.wearSamples != "" {
			people[i].Files, _ = filepath.Glob(filepath.Join(worn(t, c.wearSamples, filepath.Dir(person.Files[0])), "*"))
		}
	}
	return people
}

func worn(t *testing.T, condition, dir string) string {
	testkit.Need(t, "ffmpeg")
	copies := t.TempDir()
	testkit.Run(t, "bash", testkit.Shared(t, "tools", "wear"), condition, dir, copies)
	return copies
}

func modelOf(t *testing.T, tier string) *speakers.Model {
	if tier == "built in" {
		return speakers.Default()
	}
	opened, err := network.Open(networktest.Dir(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(opened.Close)
	neural, err := speakers.Default().WithNetworks(opened.Networks)
	if err != nil {
		t.Fatal(err)
	}
	return neural
}
