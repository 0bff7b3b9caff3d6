package main

import (
	"errors"
	"fmt"

	"indexd/internal/contract"
	"indexd/internal/export"
	"indexd/internal/timeline"
)

type wordsCommand struct {
	Show       wordsShow       `cmd:"" help:"List a recording's passages, with who says each."`
	Transcribe wordsTranscribe `cmd:"" help:"Recognise the speech of a recording or of a speaker before all other."`
	Correct    wordsCorrect    `cmd:"" help:"Correct what is said in a passage."`
	Undo       wordsUndo       `cmd:"" help:"Undo a correction of what is said."`
}

type wordsShow struct {
	recordingArgument
	jsonFlag
}

func (c *wordsShow) Run(s *session) error {
	path, err := c.path(s)
	if err != nil {
		return err
	}
	var recording contract.Recording
	if err := s.get(path, nil, &recording); err != nil {
		return err
	}
	words := recording.Transcript
	if words == nil {
		return fmt.Errorf("recording %d has no words: put an SRT or WebVTT file beside it, or run `indexd words transcribe %[1]d`", recording.ID)
	}
	return s.show(c.jsonFlag, words, func() {
		table(s, "SPAN SPEAKER CORRECTION TEXT", words.Passages, "No words.", func(p contract.Passage) []any {
			correction := ""
			if p.CorrectionID != 0 {
				correction = fmt.Sprint(p.CorrectionID)
			}
			return []any{fmt.Sprintf("%.3f-%.3f", p.Start, p.End), p.Label, correction, p.Text}
		})
		if words.TranscribedSeconds < words.Seconds {
			s.note("%s of its %s of talk have words.", clock(words.TranscribedSeconds), clock(words.Seconds))
		}
	})
}

type wordsTranscribe struct {
	Recording string `arg:"" optional:"" help:"A recording's id, or one of its files."`
	Speaker   string `placeholder:"NAME|ID" help:"All that this speaker says, in place of a recording."`
	jsonFlag
}

func (*wordsTranscribe) Help() string {
	return "The daemon does the work in the background. With no daemon, the command does it and waits."
}

func (c *wordsTranscribe) Validate() error {
	if (c.Recording == "") == (c.Speaker == "") {
		return errors.New("give either a recording or --speaker")
	}
	return nil
}

func (c *wordsTranscribe) Run(s *session) (err error) {
	var wish contract.Transcribe
	if wish.RecordingID, err = s.recording(c.Recording); err != nil {
		return err
	}
	if c.Speaker != "" {
		speaker, err := s.speaker(c.Speaker)
		if wish.SpeakerID = speaker.ID; err != nil {
			return err
		}
	}
	var requested contract.Requested
	if err := s.post("/transcribe", wish, &requested); err != nil {
		return err
	}
	return s.show(c.jsonFlag, requested, func() {
		outcome := map[bool]string{true: "Recognised", false: "First in the queue:"}[s.Hosting()]
		s.say("%s %s of talk in %s.", outcome, clock(requested.Seconds), count(requested.Recordings, "recording"))
	})
}

type wordsCorrect struct {
	recordingArgument
	Text string `arg:"" help:"What is said. An empty text takes the words away."`
	Span span   `required:"" placeholder:"FROM-TO" help:"The passage's span, as indexd words show prints it."`
	jsonFlag
}

func (c *wordsCorrect) Run(s *session) error {
	id, err := s.recording(c.Recording)
	if err != nil {
		return err
	}
	var made contract.TextCorrection
	if err := s.post("/text-corrections", contract.TextEdit{RecordingID: id, Span: timeline.Span(c.Span), Text: c.Text}, &made); err != nil {
		return err
	}
	return s.show(c.jsonFlag, made, func() { s.say("Corrected. `indexd words undo %d` takes it back.", made.ID) })
}

type wordsUndo struct {
	Correction int64 `arg:"" help:"The correction's id, as indexd words show prints it."`
}

func (c *wordsUndo) Run(s *session) error {
	var undone contract.TextCorrection
	if err := s.delete(at("text-corrections", c.Correction), &undone); err != nil {
		return err
	}
	s.say("Undone: %q at %s in recording %d.", undone.Text, export.Timecode(undone.Start), undone.RecordingID)
	return nil
}

func describeRecognition(r contract.Recognition) string {
	if r.Recordings == 0 {
		return r.Model + "; nothing waiting"
	}
	text := fmt.Sprintf("%s; %s of talk waiting in %s", r.Model, clock(r.Seconds), count(r.Recordings, "recording"))
	if r.SecondsLeft != nil {
		text += ", about " + clock(*r.SecondsLeft) + " left"
	}
	return text
}
