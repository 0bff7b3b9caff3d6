package main

import (
	"encoding/json"
	"io"

	"indexd/internal/contract"
	"indexd/internal/timeline"
	"indexd/pipeline"
)

// report is what analyze prints as JSON, on one line for each file.
type report struct {
	Path     string          `json:"path"`
	Duration float64         `json:"duration"`
	Damage   string          `json:"damage,omitempty"`
	Model    string          `json:"model"`
	Voices   []reportedVoice `json:"voices"`
	Music    []timeline.Span `json:"music"`
	// Transcript is there with --words.
	Transcript *contract.Transcript `json:"transcript,omitempty"`
}

type reportedVoice struct {
	Label        string         `json:"label"`
	Speaker      *string        `json:"speaker"`
	Suggested    *string        `json:"suggested"`
	Confidence   float64        `json:"confidence"`
	EstimatedSex string         `json:"estimated_sex"`
	Seconds      float64        `json:"seconds"`
	Turns        []reportedTurn `json:"turns"`
}

type reportedTurn struct {
	timeline.Span
	Band     string `json:"band"`
	MusicBed bool   `json:"music_bed"`
}

func writeReport(w io.Writer, path, damage string, analysis *pipeline.Analysis, lanes []contract.Lane, said *contract.Transcript) error {
	out := report{
		Path: path, Duration: analysis.Duration, Damage: damage, Model: analysis.Model,
		Voices: []reportedVoice{}, Music: append([]timeline.Span{}, analysis.Music...), Transcript: said,
	}
	for i, voice := range analysis.Voices {
		out.Voices = append(out.Voices, reportVoice(voice, lanes[i]))
	}
	return json.NewEncoder(w).Encode(out)
}

func reportVoice(voice pipeline.Voice, lane contract.Lane) reportedVoice {
	out := reportedVoice{Label: lane.Label, Confidence: lane.Confidence, EstimatedSex: "male", Seconds: lane.Seconds}
	if voice.Female {
		out.EstimatedSex = "female"
	}
	if lane.Speaker != nil {
		out.Speaker = &lane.Speaker.Name
	}
	if lane.Suggested != nil {
		out.Suggested = &lane.Suggested.Name
	}
	for _, turn := range voice.Turns {
		band := "wide"
		if turn.Narrow {
			band = "narrow"
		}
		out.Turns = append(out.Turns, reportedTurn{turn.Span, band, turn.MusicBed})
	}
	return out
}
