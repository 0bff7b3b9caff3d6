package recordings_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"indexd/internal/catalog"
	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/lists"
	"indexd/internal/recordings"
)

// rig is a Recordings on a bare catalog.
type rig struct {
	*Base
	*recordings.Recordings
}

func newRig(t *testing.T) *rig {
	b := NewBase(t)
	return &rig{b, recordings.New(b.Catalog, b.Models, b.Roster, b.Progress, b.Watched())}
}

func (r *rig) recording(name string) *contract.Recording {
	return Must(r.Show(r.Ctx, Must(r.Find(r.Ctx, r.File(name)))))
}

func (r *rig) setState(name, state string) {
	r.Update(func(tx *catalog.Tx) {
		file, _ := tx.FileAt(r.File(name))
		file.State = state
		tx.PutFile(file)
		recordings.Regroup(tx, file.Recording)
	})
}

func TestDatesAndTitlesAreCorrectedFromASpreadsheet(t *testing.T) {
	r := newRig(t)
	for i, name := range []string{"a/one.wav", "a/Two.wav", "a/same.wav", "b/same.wav"} {
		r.Add(name, Talk(fmt.Sprint(i)))
	}
	report := Must(r.ImportDates(r.Ctx, strings.NewReader("\uFEFFPath;Date;Title\r\na\\one.wav;1984-06-02 07:30;Café\r\ntwo.WAV;1950;\r\nsame.wav;1960;\r\nnone.wav;1960;\r\nb/same.wav;02/06/1984;\r\n")))
	Equal(t, "corrected", report.Corrected, 2)
	for i, want := range []string{"line 4: same.wav may be", "line 5: none.wav is not indexed", "two ways"} {
		Equal(t, report.Refused[i], strings.Contains(report.Refused[i], want), true)
	}
	Equal(t, "airings", slices.Concat(r.AiringTexts("a/one.wav"), r.AiringTexts("a/Two.wav")), []string{"one.wav +0 1984-06-02T07:30:00+02:00", "Two.wav +0 1950"})
	Equal(t, "title", r.recording("a/one.wav").Airings[0].Title, "Café")

	airing := Must(r.EditAiring(r.Ctx, r.recording("a/Two.wav").Airings[0].AiringID, contract.AiringEdit{Aired: new("")}))
	Equal(t, "the source once the correction is taken back", airing.AiredSource, "file time")
}

func TestCorrectingOneCopysDateAgainDoesNotCountItTwice(t *testing.T) {
	r := newRig(t)
	r.Add("a.wav", Talk("one"))
	r.Add("b.wav", Talk("one"))
	aired := func(rows string) []string {
		Must(r.ImportDates(r.Ctx, strings.NewReader("path,date\n"+rows)))
		return slices.Sorted(slices.Values(lists.Map(r.recording("a.wav").Airings, func(a contract.Airing) string { return *a.Aired })))
	}
	Must(r.EditAiring(r.Ctx, r.recording("a.wav").Airings[0].AiringID, contract.AiringEdit{Aired: new("1984")}))
	Equal(t, "one copy named", aired("a.wav,1985\n"), []string{"1985"})
	Equal(t, "a repeat", aired("a.wav,1985\nb.wav,1986\n"), []string{"1985", "1986"})
}

func TestACopyThatHasGonePassesItsCorrectedDateOn(t *testing.T) {
	r := newRig(t)
	r.Add("a.wav", Talk("one"))
	Must(r.EditAiring(r.Ctx, r.recording("a.wav").Airings[0].AiringID, contract.AiringEdit{Aired: new("1984")}))
	r.Add("b.wav", Talk("one"))
	Equal(t, "airings", r.AiringTexts("b.wav"), []string{"a.wav +1 1984"})
	r.setState("a.wav", catalog.Gone)
	Equal(t, "airings once the first copy has gone", r.AiringTexts("b.wav"), []string{"b.wav +0 1984"})
}

func TestPurgingTakesOnlyWhatIsGoneOrNamed(t *testing.T) {
	r := newRig(t)
	for name, audio := range map[string]string{"2019-03-05.wav": "one", "2019-04-05.wav": "one", "gone.wav": "two", "excluded.wav": "three"} {
		r.Add(name, Talk(audio))
		r.Name(name, 0, "Ada")
	}
	r.setState("2019-03-05.wav", catalog.Gone)
	r.setState("gone.wav", catalog.Gone)
	r.setState("excluded.wav", catalog.Excluded)
	scan := func(context.Context) (bool, error) { return true, nil }
	Equal(t, "purged", Must(r.PurgeGone(r.Ctx, scan)).Airings, 2)
	Equal(t, "purged by name", Must(r.Purge(r.Ctx, Must(r.Find(r.Ctx, r.File("excluded.wav"))))), 1)
	Equal(t, "what is left", r.Confirmed(), []string{"Ada 2019-04-05.wav 0-10 30-40"})
	r.View(func(tx *catalog.Tx) { Equal(t, "recordings", tx.Counts().Recordings(), 1) })
	Equal(t, "purged the second time", Must(r.PurgeGone(r.Ctx, scan)).Airings, 0)
}
