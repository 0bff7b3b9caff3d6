// Package schedule reads the cron expression of the re-index job.
package schedule

import (
	"cmp"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"indexd/internal/refusal"
)

// Default is nightly, outside the hours that daylight saving skips or repeats.
const Default = "30 4 * * *"

// Schedule is a cron expression with the times that it stands for.
type Schedule struct {
	cron.Schedule
	Text string
}

// Off reports whether the job never runs by itself. Next must then not be called.
func (s Schedule) Off() bool { return s.Schedule == nil }

// Parse reads a cron expression, or "off". Empty text means Default, and a nil zone the machine's.
func Parse(text string, zone *time.Location) (Schedule, error) {
	text = strings.TrimSpace(cmp.Or(text, Default))
	if strings.EqualFold(text, "off") {
		return Schedule{Text: text}, nil
	}
	bad := func(why any) error {
		return refusal.Invalid("the schedule %q cannot be used (%v): give five cron fields such as %q, or @daily, @every 6h or off", text, why, Default)
	}
	if strings.Contains(text, "TZ=") {
		return Schedule{}, bad("the time zone is a setting of its own")
	}
	if interval, repeats := strings.CutPrefix(text, "@every "); repeats {
		if every, err := time.ParseDuration(interval); err == nil && every < time.Second {
			return Schedule{}, bad("the interval is under a second")
		}
	}
	schedule, err := cron.NewParser(cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor).Parse(withSundayAsZero(text))
	if err != nil {
		return Schedule{}, bad(err)
	}
	if spec, ok := schedule.(*cron.SpecSchedule); ok && zone != nil {
		spec.Location = zone
	}
	if schedule.Next(time.Now()).IsZero() {
		return Schedule{}, bad("that day never comes")
	}
	return Schedule{schedule, text}, nil
}
