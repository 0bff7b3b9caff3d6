package schedule

import (
	"testing"
	"time"
)

func TestSchedulesThatCannotWorkAreRefused(t *testing.T) {
	for text, good := range map[string]bool{
		"": true, "OFF": true, "@daily": true, "@every 6h": true, "0 3 * * sun": true,
		"0 0 30 2 *": false, "@every -1h": false, "CRON_TZ=UTC": false, "nightly": false,
	} {
		if _, err := Parse(text, nil); (err == nil) != good {
			t.Errorf("%q: got the error %v", text, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("30 4 * * 1,fri-sun/2,7")
	f.Add("@every 6h")
	f.Fuzz(func(t *testing.T, text string) {
		if schedule, err := Parse(text, time.UTC); err == nil && !schedule.Off() && schedule.Next(time.Now()).IsZero() {
			t.Errorf("%q was accepted, but never runs", text)
		}
	})
}
