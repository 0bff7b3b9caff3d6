package eval

import (
	"bytes"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"indexd/internal/testkit"
	"indexd/internal/timeline"
)

const (
	oneTurn      = "SPEAKER a 1 1.5 2 <NA> <NA> Ada <NA> <NA>\n"
	cleanRegions = "start\tend\tclass\tspeaker\tsex\tband\tcondition\n0\t1.5\tmusic\t-\t-\t-\t-\n1.5\t3.5\tspeech\tAda\tF\tnarrow\tmusic\n"
)

func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		testkit.Write(t, filepath.Join(dir, name), []byte(text))
	}
	return dir
}

func TestReadsASetAsPeopleSaveIt(t *testing.T) {
	for _, regions := range []string{
		cleanRegions,
		"\ufeff" + strings.ReplaceAll(cleanRegions, "\n", "\r\n\t\t\r\n"),
		"Class\t End\t\"Start\"\tBand\tSex\tCondition\nMUSIC\t1,5\t0\nSpeech\t3,5\t1,5\tNarrow\tfemale\tMusic",
	} {
		dir := folder(t, map[string]string{"a.b.RTTM": oneTurn, "a.b.Tsv": regions, "a.b.MP3": "", "a.b.txt": "", "._a.b.rttm": "\x00", "other.wav": ""})
		set, err := ReadSet(dir)
		want := []*Reference{{
			Name: "a.b", Audio: filepath.Join(dir, "a.b.MP3"), Turns: []timeline.Turn{timeline.Labelled(1.5, 3.5, "Ada")},
			Regions: []Region{{Span: span(0, 1.5), Class: "music"}, {span(1.5, 3.5), "speech", "f", "narrow", "music"}},
		}}
		if err != nil || !reflect.DeepEqual(set, want) {
			t.Errorf("%q gave %v, %v", regions, set, err)
		}
	}
}

func TestABadSetIsRefusedWithItsCause(t *testing.T) {
	withRegions := func(old, typed string) map[string]string {
		return map[string]string{"a.rttm": oneTurn, "a.wav": "", "a.tsv": strings.ReplaceAll(cleanRegions, old, typed)}
	}
	for cause, files := range map[string]map[string]string{
		"holds no reference turns":            {"a.wav": ""},
		"a.rttm: no recording":                {"a.rttm": oneTurn},
		"keep one of them":                    {"a.rttm": oneTurn, "a.wav": "", "a.mp3": ""},
		"a.rttm: line 2":                      {"a.rttm": oneTurn + "hello", "a.wav": ""},
		"a.tsv: line 1: expected the column":  withRegions("\t", ";"),
		`line 3: "soon" is not a time`:        withRegions("3.5", "soon"),
		"line 3: the span ends before":        withRegions("3.5", "1"),
		`line 3: class "talk"`:                withRegions("speech", "talk"),
		`line 3: sex "w"`:                     withRegions("F", "W"),
		`line 3: band "phone" is not wide, n`: withRegions("narrow", "phone"),
	} {
		if _, err := ReadSet(folder(t, files)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestSegmentsDoNotOverlap(t *testing.T) {
	reference := Reference{Turns: []timeline.Turn{timeline.Labelled(4, 9, "b"), timeline.Labelled(0, 5, "a"), timeline.Labelled(6, 7, "c"), timeline.Labelled(10, 11, "a")}}
	if got, want := reference.Segments(), []timeline.Span{span(0, 5), span(5, 9), span(10, 11)}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestReadPeopleLeavesOutWhatIsNoSample(t *testing.T) {
	dir := folder(t, map[string]string{
		"Ada/1.wav": "", "Ada/old/2.mp3": "", "Ada/notes.txt": "", "Ada/._1.wav": "", "Ada/@eaDir/1.wav": "", ".git/x": "", "README": "",
	})
	want := []Person{{"Ada", []string{filepath.Join(dir, "Ada", "1.wav"), filepath.Join(dir, "Ada", "old", "2.mp3")}}}
	if people, err := ReadPeople(dir); err != nil || !reflect.DeepEqual(people, want) {
		t.Errorf("got %v, %v", people, err)
	}
	if _, err := ReadPeople(filepath.Join(dir, "Ada", "old")); err == nil {
		t.Error("a folder with no speakers was taken")
	}
}

func FuzzRegions(f *testing.F) {
	f.Add([]byte(cleanRegions))
	f.Add([]byte("class\tend\tstart\nspeech\t9e8\t0\nmusic\t2\t2"))
	f.Fuzz(func(t *testing.T, text []byte) {
		reference := &Reference{Turns: []timeline.Turn{timeline.Labelled(1, 3, "Ada")}}
		if reference.readRegions(bytes.NewReader(text)) != nil {
			return
		}
		scorer := NewScorer([]string{"Ada"})
		scorer.Add(reference, []Voice{{Name: "Ada", Turns: turns(1, 3)}})
		if report := scorer.Report(); *report.DER != 0 || *report.FCA != 100 {
			t.Errorf("regions changed a perfect result to der %v, fca %v", *report.DER, *report.FCA)
		}
	})
}
