package schedule

import "testing"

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
