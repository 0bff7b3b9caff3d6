package index

import (
	"flag"
	"slices"
	"testing"
	"time"
	_ "time/tzdata"

	"pgregory.net/rapid"

	"indexd/internal/span"
)

// Property tests are seeded, unless -rapid.seed says otherwise.
func init() { _ = flag.Set("rapid.seed", "1") }

func TestAWindowKeepsTheMinutesThatAClockOnTheWallWould(t *testing.T) {
	zone, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	const minutes, layout = 48 * 60, "2006-01-02T15:04"
	rapid.Check(t, func(t *rapid.T) {
		// The clocks changed within a day or two of the first three.
		around, _ := time.Parse(time.DateOnly, rapid.SampledFrom([]string{"2019-03-30", "2019-10-26", "1945-05-23", "1969-12-31"}).Draw(t, "day"))
		moment := func(name string) time.Time {
			return around.Add(time.Duration(rapid.IntRange(0, minutes).Draw(t, name)) * time.Minute)
		}
		start, from, to := moment("start").In(zone), moment("from").Format(layout), moment("to").AddDate(0, 0, 3).Format(layout)
		timeFrom, timeTo := moment("time from").Format("15:04"), moment("time to").Format("15:04")
		window, err := ParseWindow(from, to, timeFrom, timeTo)
		if err != nil {
			t.Fatal(err)
		}
		var want span.Set
		for minute := range int64(minutes) {
			wall := start.Add(time.Duration(minute) * time.Minute).Format(layout)
			late, early := wall[11:] >= timeFrom, wall[11:] < timeTo
			if wall >= from && wall < to && (late && early || timeTo <= timeFrom && (late || early)) {
				want = want.Append(span.Span{Start: minute * 60_000, End: (minute + 1) * 60_000})
			}
		}
		clock := NewClock(start.Format(time.RFC3339), false, zone, minutes*60_000)
		if got := window.Cut(nil, clock, span.Span{End: minutes * 60_000}); !slices.Equal(got, want) {
			t.Fatalf("%v, want %v", got, want)
		}
	})
}

func FuzzParseWindow(f *testing.F) {
	f.Add("1984", "2019/3/5 7:00", "7", "24:00")
	f.Fuzz(func(t *testing.T, from, to, timeFrom, timeTo string) {
		if w, err := ParseWindow(from, to, timeFrom, timeTo); err == nil && (w.Period.Length() <= 0 || w.Hours.Length() < 0 || w.Hours.Length() > day) {
			t.Errorf("%+v is no window", w)
		}
	})
}
