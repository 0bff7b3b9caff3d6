package eval

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"indexd/internal/rttm"
	"indexd/internal/testkit"
	"indexd/internal/timeline"
)

func span(start, end float64) timeline.Span { return timeline.Span{Start: start, End: end} }

func turns(edges ...float64) (all []timeline.Turn) {
	for i := 0; i < len(edges); i += 2 {
		all = append(all, timeline.Turn{Span: span(edges[i], edges[i+1])})
	}
	return all
}

func figuresOf(t *testing.T, report *Report) (figures map[string]any) {
	t.Helper()
	text, err := json.Marshal(report)
	if err == nil {
		err = json.Unmarshal(text, &figures)
	}
	if err != nil {
		t.Fatal(err)
	}
	return figures
}

// example is 50 s: music, Ada for 20 s, Bo on the telephone for 4 s, and a stranger for 16 s.
func example() *Report {
	scorer := NewScorer([]string{"Ada Núñez", "Bo", "Cy"})
	scorer.Add(&Reference{
		Name:  "example",
		Turns: []timeline.Turn{timeline.Labelled(10, 30, "ada_nu\u0301n\u0303ez"), timeline.Labelled(30, 34, "Bo"), timeline.Labelled(34, 50, "stranger")},
		Regions: []Region{
			{Span: span(0, 10), Class: "music"},
			{span(10, 30), "speech", "f", "wide", "studio"},
			{span(30, 34), "speech", "m", "narrow", "telephone"},
			{span(34, 50), "speech", "m", "wide", "music"},
		},
	}, []Voice{
		{Name: "Ada Núñez", Likeliest: "Ada Núñez", Confidence: 0.95, Female: true, Turns: turns(8, 30)},
		{Likeliest: "Bo", Confidence: 0.4, Female: true, Turns: turns(30, 34)},
		{Name: "Cy", Likeliest: "Cy", Confidence: 0.91, Turns: turns(34, 40)},
		{Turns: turns(40, 46)},
	})
	return scorer.Report()
}

func TestFiguresOfAWorkedExample(t *testing.T) {
	report := example()
	figures := figuresOf(t, report)
	for name, share := range map[string]float64{
		"der": (1.75 + 5.75 + 3.75) / 38.5, "far": 1.0 / 3, "mdr": 0,
		"speech_lost": 4.0 / 40, "music_as_speech": 2.0 / 10, "non_speech_kept": 2.0 / 10, "non_speech_added": 2.0 / 40,
		"gender_error": 4.0 / 36, "bandwidth_error": 4.0 / 36, "music_bed_error": 12.0 / 36,
		"fca": 38.0 / 50, "named_miss": 4.0 / 24, "named_false": 8.0 / 24, "hit_precision": 0.5, "hit_recall": 0.5,
		"calibration_error": (0.86 + 0.6) / 3,
	} {
		if got, ok := figures[name].(float64); !ok || math.Abs(got-100*share) > 0.006 {
			t.Errorf("%s is %v, want %.2f", name, figures[name], 100*share)
		}
	}
	none, all := new(0.0), new(100.0)
	for name, table := range map[string][2]any{
		"world":       {report.World, &SpeakerRow{"", 26, 4, new(30.77), new(15.38)}},
		"speakers":    {report.Speakers, []SpeakerRow{{"Ada Núñez", 20, 2, none, new(10.0)}, {"Bo", 4, 0, all, none}, {"Cy", 0, 6, nil, nil}}},
		"lengths":     {report.ByLength, []LengthRow{{"under 5 s", 0, nil, 1, none}, {"5 to 15 s", 1, none, 0, nil}, {"over 15 s", 1, all, 1, all}}},
		"reliability": {report.Reliability, []ReliabilityRow{{0, 0.5, 1, 0.4, 100}, {0.9, 0.99, 2, 0.93, 50}}},
	} {
		if !reflect.DeepEqual(table[0], table[1]) {
			t.Errorf("the table of %s is wrong: %v", name, figures)
		}
	}
}

func TestTextHasEveryTable(t *testing.T) {
	var text strings.Builder
	if err := example().WriteText(&text); err != nil {
		t.Fatal(err)
	}
	words := strings.Join(strings.Fields(text.String()), " ")
	for _, row := range []string{"fca 76.0", "example 3 4 2 29.2", "Ada Núñez 20.0 0.0 2.0 10.0", "under 5 s 0 - 1 0.0", "0.90 to 0.99 2 0.930 50.0"} {
		if !strings.Contains(words, row) {
			t.Errorf("no %q in\n%s", row, &text)
		}
	}
}

// The random recordings have overlaps on both sides, tiny turns, wrong names, and output past the reference's end.
func TestAgreesWithTheIndependentScorer(t *testing.T) {
	script := testkit.Shared(t, "tools", "score")
	for seed := range uint64(6) {
		random, dir := rand.New(rand.NewPCG(seed, 0)), t.TempDir()
		names := []string{"Ada_Okafor", "Bo", "Cy", "Di", "Ed", "", "", ""}
		for _, name := range names[:3] {
			testkit.Write(t, filepath.Join(dir, "enrol", rttm.Name(name), "sample"), nil)
		}
		outputs := map[string][]Voice{}
		for _, file := range []string{"a", "b", "c"} {
			var reference, regions, output strings.Builder
			regions.WriteString("start\tend\tclass\n")
			voices := make([]Voice, len(names))
			const line = "SPEAKER %s 1 %.3f %.3f <NA> <NA> %s <NA> <NA>\n"
			draw := func(most int) float64 { return float64(1+random.IntN(1000*most)) / 1000 }
			for at, heard, musicEnd := 2.0, 0.0, 0.0; at < 90; {
				speaker, length := random.IntN(5), draw(6)
				if random.IntN(8) == 0 && at >= musicEnd {
					musicEnd = at + length
					fmt.Fprintf(&regions, "%.3f\t%.3f\tmusic\n", at, at+length)
				} else {
					fmt.Fprintf(&reference, line, file, at, length, names[speaker])
				}
				if random.IntN(3) == 0 {
					speaker = random.IntN(len(names))
				}
				start := max(0, heard-float64(random.IntN(2)), math.Round(100*(at+draw(2)-1))/100)
				heard = start + math.Round(100*length)/100
				voices[speaker].Name = rttm.Name(names[speaker])
				voices[speaker].Turns = append(voices[speaker].Turns, turns(start, heard)...)
				label := names[speaker]
				if label == "" {
					label = fmt.Sprint("unknown-", speaker)
				}
				fmt.Fprintf(&output, line, file, start, heard-start, label)
				at += max(0.5, length+draw(2)-0.5)
			}
			for path, text := range map[string]string{
				"set/" + file + ".rttm": reference.String(), "set/" + file + ".tsv": regions.String(),
				"set/" + file + ".wav": "", "out/" + file + ".rttm": output.String(),
			} {
				testkit.Write(t, filepath.Join(dir, path), []byte(text))
			}
			outputs[file] = voices
		}
		set, err := ReadSet(filepath.Join(dir, "set"))
		if err != nil {
			t.Fatal(err)
		}
		scorer := NewScorer([]string{"Ada Okafor", "Bo", "Cy"})
		for _, reference := range set {
			scorer.Add(reference, outputs[reference.Name])
		}
		var want map[string]float64
		if err := json.Unmarshal(testkit.Run(t, "python3", script, filepath.Join(dir, "set"), filepath.Join(dir, "out"), filepath.Join(dir, "enrol")), &want); err != nil || len(want) != 10 {
			t.Fatalf("the script gave %v, %v", want, err)
		}
		figures := figuresOf(t, scorer.Report())
		for name, value := range want {
			if got, ok := figures[name].(float64); !ok || math.Abs(got-value) > 0.02 {
				t.Errorf("seed %d: %s is %v, and %v by the script", seed, name, figures[name], value)
			}
		}
	}
}

func TestHeaviestPairingIsTheBestOfAllPairings(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		rows, columns, weights := random.IntN(6), random.IntN(6), map[[2]int]int{}
		for range random.IntN(2*rows*columns + 1) {
			weights[[2]int{random.IntN(rows), random.IntN(columns)}] = random.IntN(20)
		}
		var best func(row, taken int) int
		best = func(row, taken int) int {
			if row == rows {
				return 0
			}
			total := best(row+1, taken)
			for column := range columns {
				if taken>>column&1 == 0 {
					total = max(total, weights[[2]int{row, column}]+best(row+1, taken|1<<column))
				}
			}
			return total
		}
		if got, want := maxWeightMatching(rows, columns, weights), best(0, 0); got != want {
			t.Fatalf("%v: %d, want %d", weights, got, want)
		}
	}
}
