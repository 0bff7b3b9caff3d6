package main

import (
	"errors"

	"indexd/internal/contract"
	"indexd/internal/lists"
	"indexd/internal/timeline"
)

type correctCommand struct {
	Action    string `arg:"" enum:"confirm,reject,assign,nobody,ignore" help:"One of ${enum}."`
	Name      string `arg:"" optional:"" help:"The speaker. For confirm and reject, the default is the voice's current label or suggested name."`
	Voice     int64  `placeholder:"ID" xor:"speech" required:"" help:"The voice to correct. Add --span to correct only a part of it."`
	Recording string `placeholder:"ID|FILE" xor:"speech" required:"" help:"The recording to correct. Needs --span."`
	Span      []span `placeholder:"FROM-TO" help:"The times to correct, such as 1:30-2:05. If two people talk at once, use --voice to say which one you mean."`
	speakerFlags
	jsonFlag
}

func (*correctCommand) Help() string {
	return `Actions:

  confirm   the name is right
  reject    the name is wrong, so indexd does not give it to this speech
  assign    the speech is this person's; they do not have to be enrolled
  nobody    the speech is none of the speakers, and indexd never labels it again
  ignore    leave this voice out of the recurring voices, such as an advert

Examples:

  indexd correct reject --voice 412
  indexd correct nobody --voice 412 --span 4:07-4:09
  indexd correct assign "Ada Okafor" --recording news.wav --span 1:30-2:05`
}

func (c *correctCommand) Validate() error {
	if c.Recording != "" && len(c.Span) == 0 {
		return errors.New("--recording and --span go together")
	}
	return nil
}

func (c *correctCommand) Run(s *session) error {
	recording, err := s.recording(c.Recording)
	if err != nil {
		return err
	}
	correction := contract.Correction{Action: c.Action, VoiceID: c.Voice, RecordingID: recording, Who: c.who(c.Name)}
	correction.Spans = lists.Map(c.Span, func(s span) timeline.Span { return timeline.Span(s) })
	var decision contract.Decision
	if err := s.post("/decisions", correction, &decision); err != nil {
		return err
	}
	return errors.Join(s.show(c.jsonFlag, decision, func() { correctionTable(s, decision) }), s.waitForLabels())
}
