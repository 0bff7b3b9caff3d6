package main

import "indexd/internal/contract"

type samplesCommand struct {
	List   samplesList   `cmd:"" default:"withargs" help:"List a speaker's samples."`
	Play   samplesPlay   `cmd:"" help:"Write a sample as WAV, to pipe to a player."`
	Remove samplesRemove `cmd:"" help:"Remove a sample. The speaker keeps their other samples. This cannot be undone."`
}

type samplesList struct {
	speakerArgument
	jsonFlag
}

func (c *samplesList) Run(s *session) error {
	path, err := c.path(s)
	if err != nil {
		return err
	}
	return list(s, c.jsonFlag, path, nil, func(speaker contract.Speaker) { sampleTable(s, speaker) })
}

func sampleTable(s *session, speaker contract.Speaker) {
	table(s, "SAMPLE SPEECH ADDED SOURCE", speaker.Samples, "No samples.", func(sample contract.Sample) []any {
		source := sample.Source
		if sample.Withdrawn {
			source += " (not used: corrected to someone else)"
		} else if !sample.HasAudio {
			source += " (audio offline)"
		}
		return []any{sample.ID, clock(sample.Seconds), moment(&sample.Added), source}
	})
}

type samplesPlay struct {
	Sample int64 `arg:"" help:"The sample's id."`
	outFlag
}

func (c *samplesPlay) Run(s *session) error {
	if _, err := c.format(nil, "wav"); err != nil {
		return err
	}
	return s.downloadBinary(c.Out, "", at("samples", c.Sample)+"/audio", nil)
}

type samplesRemove struct {
	Sample int64 `arg:"" help:"The sample's id."`
	yesFlag
}

func (c *samplesRemove) Run(s *session) error {
	if err := c.confirm(s.ctx, "remove the sample"); err != nil {
		return err
	}
	if err := s.delete(at("samples", c.Sample), nil); err != nil {
		return err
	}
	s.say("Removed sample %d.", c.Sample)
	return s.waitForLabels()
}
