package recordings_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"indexd/internal/catalog"
	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/recordings"
	"indexd/internal/refusal"
)

func TestAVaguelyDatedRepeatIsAnAiringOfItsOwn(t *testing.T) {
	for other, want := range map[string]int{
		"1984.wav": 2, "1984-06 repeat.wav": 2, "1984/Harbour.wav": 1, "1984/06/harbour.mp3": 1, "copy.wav": 1, "1984-06-02 copy.wav": 1, "1985/harbour.wav": 2,
	} {
		r := newRig(t)
		r.Add(other, Talk("one"))
		r.Add("1984-06-02_0700/harbour.wav", Talk("one"))
		Equal(t, other, len(r.recording(other).Airings), want)
	}
}

func TestTwoEditsOfOneAiringConflict(t *testing.T) {
	r := newRig(t)
	r.Add("a.wav", Talk("one"))
	seen := r.recording("a.wav").Airings[0]
	edited := Must(r.EditAiring(r.Ctx, seen.AiringID, contract.AiringEdit{Aired: new("circa 1975"), Version: seen.Version}))
	Equal(t, "the date", fmt.Sprint(*edited.Aired, edited.AiredGuessed), "1975true")
	_, err := r.EditAiring(r.Ctx, seen.AiringID, contract.AiringEdit{Aired: new("1984"), Version: seen.Version})
	Equal(t, "a conflict", errors.Is(err, refusal.ErrConflict), true)
	Must(r.EditAiring(r.Ctx, seen.AiringID, contract.AiringEdit{Aired: new("1984"), Version: edited.Version}))
}

func TestAnImportShowsWhatItWillDoAndCanBeUndone(t *testing.T) {
	r := newRig(t)
	for name, audio := range map[string]string{"1950.wav": "a", "1960.wav": "b", "1970.wav": "c", "1971.wav": "c"} {
		r.Add(name, Talk(audio))
	}
	r.setState("1971.wav", catalog.Gone)
	edit := func(name string, edit contract.AiringEdit) {
		Must(r.EditAiring(r.Ctx, r.recording(name).Airings[0].AiringID, edit))
	}
	edit("1950.wav", contract.AiringEdit{Aired: new("1951")})
	const sheet = "path,date,title\n1950.wav,1970s,A\n1960.wav,1962,B\n1971.wav,1970,\n"

	preview := Must(r.PreviewDates(r.Ctx, strings.NewReader(sheet)))
	Equal(t, "the first change", preview.Changes[0], contract.DateChange{Line: 2, Path: r.File("1950.wav"), OldAired: "1951", Aired: "1970s", Title: "A", Overrides: true})
	Equal(t, "after the preview", r.AiringTexts("1950.wav"), []string{"1950.wav +0 1951"})
	imported := Must(r.ImportDates(r.Ctx, strings.NewReader(sheet)))
	Equal(t, "the changes", imported.Changes, preview.Changes)
	Equal(t, "merged airings", len(r.AiringTexts("1970.wav")), 1)
	Equal(t, "imports", len(Must(r.DateImports(r.Ctx))), 1)

	edit("1960.wav", contract.AiringEdit{Aired: new("1963")})
	r.Update(func(tx *catalog.Tx) {
		moved, _ := tx.FileAt(r.File("1950.wav"))
		moved.Path = r.File("moved.wav")
		tx.PutFile(moved)
		recordings.Regroup(tx, moved.Recording)
	})
	Equal(t, "kept", Must(r.UndoDates(r.Ctx, imported.ID)).Kept, []string{r.File("1960.wav")})
	Equal(t, "the earlier correction", r.AiringTexts("moved.wav"), []string{"moved.wav +0 1951"})
	Equal(t, "the later correction", r.AiringTexts("1960.wav"), []string{"1960.wav +0 1963"})
	Equal(t, "the title", r.recording("1960.wav").Airings[0].Title, "")
	Equal(t, "the airing whose audio is gone", len(r.AiringTexts("1970.wav")), 2)
	_, err := r.UndoDates(r.Ctx, imported.ID)
	Equal(t, "a second undo", errors.Is(err, refusal.ErrNotFound), true)
}

func TestRegroupingOneFileGivesTheSameAiringsAsRegroupingAll(t *testing.T) {
	dates := []string{"1980s", "1984", "1984-06", "1984-06-02", "1984-06-03", "1984-06-02T07:00:00Z", "1984-06-02T09:00:00Z", "1984-06-03T07:00:00Z", "1983-01-01T07:00:00Z"}
	r := newRig(t)
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		r.Update(func(tx *catalog.Tx) {
			id := tx.PutAnalysis(catalog.Recording{Duration: 1000}, catalog.Outline{})
			for i := range 14 {
				file := catalog.File{Path: fmt.Sprintf("/%d/%d/%d.wav", seed, i, random.IntN(3)), State: catalog.Present, Recording: id}
				file.Station, file.Aired, file.Guessed = fmt.Sprint(random.IntN(2)), dates[random.IntN(len(dates))], random.IntN(6) == 0
				if random.IntN(8) == 0 {
					file.FixedAired = dates[random.IntN(len(dates))]
				}
				tx.PutFile(file)
				recordings.RegroupFile(tx, file)
				airings := tx.Airings(id)
				recordings.Regroup(tx, id)
				Equal(t, fmt.Sprintf("seed %d, file %d", seed, i), airings, tx.Airings(id))
			}
		})
	}
}

func TestARepeatTouchesOnlyItsOwnAiring(t *testing.T) {
	r := newRig(t)
	r.Add("jingle.wav", Talk("one"))
	id := r.RecordingID("jingle.wav")
	var counts []int
	r.Update(func(tx *catalog.Tx) {
		for day := range 300 {
			file := catalog.File{Path: fmt.Sprint("/", day), State: catalog.Present, Recording: id}
			file.Aired = time.Date(2000, 1, day, 7, 0, 0, 0, time.UTC).Format(time.RFC3339)
			tx.PutFile(file)
			_, before := tx.StaleAiringsRange()
			recordings.RegroupFile(tx, file)
			_, after := tx.StaleAiringsRange()
			counts = []int{len(tx.FilesAround(file)), int(after - before)}
		}
	})
	Equal(t, "files read, and airings marked", counts, []int{3, 1})
}

func TestImportsAreUndoneInAnyOrder(t *testing.T) {
	r := newRig(t)
	r.Add("1950.wav", Talk("one"))
	first := Must(r.ImportDates(r.Ctx, strings.NewReader("path,date,title\n1950.wav,1951,A\n")))
	second := Must(r.ImportDates(r.Ctx, strings.NewReader("path,date,title\n1950.wav,1952,B\n")))
	Must(r.UndoDates(r.Ctx, first.ID))
	Equal(t, "without the first", r.AiringTexts("1950.wav"), []string{"1950.wav +0 1952"})
	Must(r.UndoDates(r.Ctx, second.ID))
	Equal(t, "without both", r.AiringTexts("1950.wav"), []string{"1950.wav +0 1950"})
	Equal(t, "the title", r.recording("1950.wav").Airings[0].Title, "")
}
