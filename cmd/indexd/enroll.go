package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"indexd/internal/contract"
	"indexd/webui/api"
)

// speakerFlags say which speaker is meant when a name is ambiguous.
type speakerFlags struct {
	SpeakerID int64 `placeholder:"ID" xor:"who" help:"Choose the speaker by id, when the name fits more than one."`
	New       bool  `xor:"who" help:"Create a new speaker, even if one already has this name."`
}

func (f speakerFlags) who(name string) contract.Who {
	return contract.Who{Name: name, SpeakerID: f.SpeakerID, New: f.New}
}

type enrollCommand struct {
	Name        string   `arg:"" optional:"" help:"The speaker's name. A new name creates a speaker."`
	Files       []string `arg:"" optional:"" name:"file" type:"path" help:"Clips in which they speak."`
	From        string   `type:"path" placeholder:"DIR" xor:"source" help:"Enrol a folder with one sub-folder per speaker, named after the speaker."`
	Annotations string   `type:"path" placeholder:"PATH" xor:"source" help:"Enrol the people named in an RTTM or Audacity label file, from the audio file beside it. PATH may be a folder of such files."`
	Voice       []int64  `placeholder:"ID" xor:"source" help:"Enrol voices from indexed recordings."`
	Recording   string   `placeholder:"ID|FILE" xor:"source" help:"Enrol parts of an indexed recording. Needs --span."`
	Span        []span   `placeholder:"FROM-TO" help:"The part of the file, the recording or each voice to enrol, such as 1:30-2:05."`
	speakerFlags
	jsonFlag
}

func (*enrollCommand) Help() string {
	return `Examples:

  indexd enroll "Ada Okafor" interview.mp3 phone-in.wav
  indexd enroll "Ada Okafor" news.wav --span 1:30-2:05
  indexd enroll "Ada Okafor" --voice 412
  indexd enroll --from voices/

indexd then updates the labels of all recordings. It does not read their audio again.`
}

func (c *enrollCommand) Validate() error {
	named := c.Name != "" || c.SpeakerID != 0
	indexed := len(c.Voice) > 0 || c.Recording != ""
	switch {
	case c.From != "" || c.Annotations != "":
		if named || c.New || len(c.Span) > 0 {
			return errors.New("--from and --annotations read the names and spans from their files, so do not give any")
		}
	case !named || indexed == (len(c.Files) > 0):
		return errors.New("give a name, and either files, --voice or --recording")
	case c.Recording != "" && len(c.Span) == 0:
		return errors.New("--recording needs the --span in which they speak")
	case c.Recording == "" && len(c.Span) > 0 && (len(c.Span) != len(c.Voice)+len(c.Files) || len(c.Files) > 1):
		return errors.New("give one --span with one file, one for each --voice, or any number with --recording")
	}
	// If the name is left out, "enroll *.wav" would create a speaker named after the first clip.
	if info, err := os.Stat(c.Name); err == nil && info.Mode().IsRegular() && filepath.Ext(c.Name) != "" {
		return fmt.Errorf("%s is a file; the speaker's name comes first", c.Name)
	}
	return nil
}

func (c *enrollCommand) Run(s *session) error {
	result, err := c.enroll(s)
	if err != nil {
		return err
	}
	refused, enrolled := 0, 0
	for _, e := range result.Enrolled {
		s.noteEach("warning", e.Warnings)
		s.noteEach("refused", e.Refused)
		refused += len(e.Refused)
		if e.Speaker.ID != 0 {
			enrolled++
		}
	}
	err = s.show(c.jsonFlag, result, func() {
		for _, e := range result.Enrolled {
			printEnrolled(s, e)
		}
	})
	// A folder may have a few bad clips. But if a clip named on the command line is refused, the command fails.
	if enrolled == 0 || refused > 0 && c.From == "" && c.Annotations == "" {
		err = fmt.Errorf("%s refused, %s enrolled", count(refused, "clip"), count(enrolled, "speaker"))
	}
	return errors.Join(err, s.waitForLabels())
}

func (c *enrollCommand) enroll(s *session) (result api.Enrolments, err error) {
	defer s.showProgress()()
	if c.From != "" || c.Annotations != "" {
		err = s.post("/enroll/local", api.LocalEnrolment{Tree: c.From, Annotations: c.Annotations}, &result)
		return result, err
	}
	result.Enrolled = make([]contract.Enrolled, 1)
	if len(c.Files) > 0 {
		fields := api.FileEnrolment{Who: c.who(c.Name)}
		if len(c.Span) > 0 {
			fields.Cut = c.Span[0].cut()
		}
		// The files are uploaded, because the daemon may have no permission to read them.
		return result, s.Upload(s.ctx, "/enroll/files", api.Values(fields), c.Files, &result.Enrolled[0])
	}
	recording, err := s.recording(c.Recording)
	if err != nil {
		return result, err
	}
	enrolment := contract.Enrolment{Who: c.who(c.Name)}
	enrolment.Clips = make([]contract.Clip, max(len(c.Voice), len(c.Span)))
	for i, voice := range c.Voice {
		enrolment.Clips[i].VoiceID = voice
	}
	for i, span := range c.Span {
		enrolment.Clips[i].RecordingID, enrolment.Clips[i].Start, enrolment.Clips[i].End = recording, span.Start, span.End
	}
	return result, s.post("/enroll", enrolment, &result.Enrolled[0])
}

func printEnrolled(s *session, e contract.Enrolled) {
	if e.Speaker.ID == 0 {
		return
	}
	speech := 0.0
	for _, sample := range e.Samples {
		speech += sample.Seconds
	}
	who := "speaker"
	if e.Created {
		who = "new speaker"
	}
	s.say("%s (%s %d): added %s, %s of speech", e.Speaker.Name, who, e.Speaker.ID, count(len(e.Samples), "sample"), clock(speech))
}
