package main

import (
	"indexd/internal/contract"
	"indexd/webui/api"
)

type recurringCommand struct {
	api.RecurringListing `embed:""`
	jsonFlag
}

func (*recurringCommand) Help() string {
	return `Listen to the clips. Then enrol the person from the clips that you checked, or ignore a voice such as an advert:

  indexd enroll "Ada Okafor" --voice 412,530 --span 1:30-2:00,0:12-0:41
  indexd correct ignore --voice 412`
}

func (c *recurringCommand) Run(s *session) error {
	return list(s, c.jsonFlag, "/recurring", c.RecurringListing, func(page contract.RecurringVoices) {
		if len(page.Voices) == 0 {
			s.note("No such voices.")
		}
		for i, voice := range page.Voices {
			if i > 0 {
				s.say("")
			}
			s.say("Heard on %s, for %s in %s", count(voice.Days, "day"), clock(voice.Seconds), count(voice.Recordings, "recording"))
			for _, decision := range voice.IgnoredBy {
				s.say("Ignored by correction %d", decision)
			}
			table(s, "VOICE AIRED LISTEN FILE", voice.Clips, "No clips.", func(clip contract.VoiceClip) []any {
				return []any{clip.VoiceID, aired(clip.Airing), spanOf(clip.Listen), fileOf(clip.Airing)}
			})
		}
		s.noteNextPage(c.Paging, len(page.Voices), page.Total)
	})
}
