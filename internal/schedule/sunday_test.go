package schedule

import (
	"testing"
	"time"
)

func TestSevenIsSunday(t *testing.T) {
	monday := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	for days, want := range map[string]string{
		"7": "Su", "6,7": "SaSu", "5-7": "FrSaSu", "1-7/2": "MoWeFrSu", "2-7/2": "TuThSa", "0-7": "MoTuWeThFrSaSu",
		"7-7": "Su", "Sat-Sun": "SaSu", "fri-7": "FrSaSu", "1,6-7": "MoSaSu", "*/7": "Su", "sun-tue": "MoTuSu",
		"8": "", "5-8": "", "7-2": "", "5-7/0": "",
	} {
		got := ""
		if schedule, err := Parse("7 7 * * "+days, time.UTC); err == nil {
			for next := schedule.Next(monday); next.Day() <= 7; next = schedule.Next(next) {
				got += next.Weekday().String()[:2]
			}
		}
		if got != want {
			t.Errorf("%s runs on %q, want %q", days, got, want)
		}
	}
}
