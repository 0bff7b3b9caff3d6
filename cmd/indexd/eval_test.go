package main

import (
	"encoding/json"
	"encoding/xml"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"indexd/internal/eval"
	"indexd/internal/rttm"
	"indexd/internal/testkit"
)

// smallSet copies one recording of the corpus with its references, and the samples of its speakers.
func smallSet(t *testing.T, setName, name string) (set, enrol string) {
	t.Helper()
	set, enrol = t.TempDir(), t.TempDir()
	for _, extension := range []string{".rttm", ".tsv"} {
		testkit.Copy(t, testkit.Corpus(t, setName, name+extension), filepath.Join(set, name+extension))
	}
	testkit.Copy(t, testkit.WAV(t, setName, name), filepath.Join(set, name+".wav"))
	references, err := eval.ReadSet(set)
	if err != nil {
		t.Fatal(err)
	}
	for _, turn := range references[0].Turns {
		if _, err := os.Stat(filepath.Join(testkit.Corpus(t, "newsroom", "enrol"), turn.Label)); err == nil {
			testkit.Copy(t, testkit.WAV(t, "newsroom", "enrol", turn.Label, "clip"), filepath.Join(enrol, rttm.Name(turn.Label), "clip.wav"))
		}
	}
	return set, enrol
}

func decodeOutput[T any](t *testing.T, program string, args ...string) (value T) {
	t.Helper()
	if err := json.Unmarshal(testkit.Run(t, program, args...), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestEvalAgreesWithAnalyzeAndTheIndependentScorer(t *testing.T) {
	indexd, script, data := testkit.Binary(t), testkit.Shared(t, "tools", "score"), t.TempDir()
	set, enrol := smallSet(t, "newsroom/programmes", "news-01")
	testkit.Run(t, indexd, "--data", data, "enroll", "--from", enrol)
	for classifier, library := range map[string][]string{"auto": {"--data", t.TempDir(), "--enroll", enrol}, "hierarchy": {"--data", data}} {
		out := t.TempDir()
		testkit.Run(t, indexd, "--data", data, "analyze", filepath.Join(set, "news-01.wav"), "--out", out, "--classifier", classifier)
		want := decodeOutput[map[string]float64](t, "python3", script, set, out, enrol)
		got := decodeOutput[map[string]any](t, indexd, append([]string{"eval", set, "--json", "--classifier", classifier}, library...)...)
		if len(want) != 10 || want["hit_recall"] == 0 {
			t.Errorf("%s: the script gave %v", classifier, want)
		}
		for name, value := range want {
			if figure, ok := got[name].(float64); !ok || math.Abs(figure-value) > 0.1 {
				t.Errorf("%s: %s is %v, and %v by the script", classifier, name, got[name], value)
			}
		}
	}
}

func TestEvalClassifiesTheReferenceTurns(t *testing.T) {
	set, _ := smallSet(t, "interviews", "interview-01")
	// The guest is enrolled from their first answer, since ml does not survive a change of microphone.
	enrol := t.TempDir()
	testkit.Write(t, filepath.Join(enrol, "reader-2902", "answer.wav"),
		testkit.FFmpeg(t, "-i", filepath.Join(set, "interview-01.wav"), "-ss", "1.6", "-to", "28", "-f", "wav", "-"))
	for _, classifier := range []string{"auto", "ml"} {
		report := decodeOutput[eval.Report](t, testkit.Binary(t), "--data", t.TempDir(), "eval", set, "--enroll", enrol, "--json", "--reference-turns", "--classifier", classifier)
		if *report.SpeechLost > 1 || *report.MDR > 0 || *report.FCA < 95 {
			t.Errorf("%s: speech_lost %v, mdr %v, fca %v", classifier, *report.SpeechLost, *report.MDR, *report.FCA)
		}
	}
}

func TestEvalDrawsBothPapersCharts(t *testing.T) {
	indexd, dir := testkit.Binary(t), t.TempDir()
	set, enrol := smallSet(t, "short-turns", "short-01")
	sweep := decodeOutput[eval.Sweep](t, indexd, "--data", dir, "eval", set, "--enroll", enrol, "--json", "--sweep", filepath.Join(dir, "sweep.svg"))
	if ml := sweep.FCA["ml"]; len(sweep.FCA) != 3 || len(ml) != len(sweep.Thresholds) || ml[1] <= ml[len(ml)-1] {
		t.Errorf("ml should lose accuracy as changes are missed: %+v", sweep)
	}
	det := decodeOutput[eval.DET](t, indexd, "--data", dir, "eval", set, "--speakers", "2", "--json", "--det", filepath.Join(dir, "det.svg"))
	if first, last := det.Curve[0], det.Curve[len(det.Curve)-1]; first.FAR <= last.FAR || first.MDR >= last.MDR || len(det.Segmenters) != 7 {
		t.Errorf("the curve should trade false changes for missed ones: %+v", det)
	}
	for file, points := range map[string]int{"sweep.svg": 3 * len(sweep.Thresholds), "det.svg": len(det.Curve) + len(det.Segmenters)} {
		var svg struct {
			Circles []struct {
				X float64 `xml:"cx,attr"`
				Y float64 `xml:"cy,attr"`
			} `xml:"circle"`
		}
		text, err := os.ReadFile(filepath.Join(dir, file))
		if err != nil {
			t.Fatal(err)
		}
		if err := xml.Unmarshal(text, &svg); err != nil || len(svg.Circles) < points {
			t.Errorf("%s has %d of %d points: %v", file, len(svg.Circles), points, err)
		}
		for _, c := range svg.Circles {
			if !(c.X > 0 && c.X < 720 && c.Y > 0 && c.Y < 460) {
				t.Errorf("%s has a point at %v", file, c)
			}
		}
	}
}

func TestEvalRefusesFlagsThatWouldDoNothingOrHarm(t *testing.T) {
	dir := t.TempDir()
	for flags, cause := range map[string]string{
		"":                                  "holds no reference turns",
		"--det talk.wav":                    "must end in .svg",
		"--det a.svg --sweep b.svg":         "can't be used together",
		"--sweep a.svg --classifier ml":     "choose their own",
		"--reference-turns --segmenter bic": "needs no --segmenter",
		"--threshold 3":                     "is for --segmenter bic",
		"--gaussians 64":                    "is for --classifier ml",
		"--classifier ml --gaussians 48":    "gaussians 48",
	} {
		output, err := exec.CommandContext(t.Context(), testkit.Binary(t), append([]string{"--data", dir, "eval", dir}, strings.Fields(flags)...)...).CombinedOutput()
		if err == nil || !strings.Contains(string(output), cause) {
			t.Errorf("%s: got %v, %q; want %q", flags, err, output, cause)
		}
	}
}
