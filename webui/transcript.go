package webui

import (
	"fmt"
	"slices"

	"indexd/internal/contract"
	"indexd/internal/timeline"
)

// mostPassages are about three hours of talk.
const mostPassages = 2500

type passageRow struct {
	contract.Passage
	// Opens is set on the first passage of a speaker's turn.
	Opens bool
	// Play runs from the passage to the end of the window.
	Play string
}

// listPassages fills in the part of the transcript that lies in the window.
func (p *recordingPage) listPassages() {
	if p.Transcript == nil {
		return
	}
	for _, passage := range p.Transcript.Passages {
		if !p.Window.shows(passage.Span) || p.At.Has("speaker_id") && (passage.Speaker == nil || p.At.Get("speaker_id") != fmt.Sprint(passage.Speaker.ID)) {
			continue
		}
		if p.MorePassages = len(p.Passages) == mostPassages; p.MorePassages {
			break
		}
		opens := len(p.Passages) == 0 || p.Passages[len(p.Passages)-1].Label != passage.Label
		p.Passages = append(p.Passages, passageRow{passage, opens, spanList(timeline.Span{Start: passage.Start, End: max(p.Window.End, passage.End)})})
	}
}

// TextCorrections are those in the window.
func (p recordingPage) TextCorrections() []contract.TextCorrection {
	if p.Transcript == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(p.Transcript.Corrections), func(c contract.TextCorrection) bool { return !p.Window.shows(c.Span) })
}

// Transcribable reports whether there is a recogniser, and speech for it that nobody has asked for yet.
func (p recordingPage) Transcribable() bool {
	t := p.Transcript
	return p.Status.Recognition != nil && !p.AudioGone && len(p.Lanes) > 0 && (t == nil || t.Source == "" && !t.Requested && t.TranscribedSeconds < t.Seconds)
}

// quote is a passage that a search has found.
type quote struct {
	timeline.Turn
	// Play goes on for a while after it.
	Play      string
	AudioGone bool
}

// textPart is some of a quote's text.
type textPart struct {
	Text   string
	Marked bool
}

// Parts cuts the text at the edges of its marks.
func (q quote) Parts() (parts []textPart) {
	text, at := []rune(q.Text), 0
	for _, mark := range q.Marks {
		parts, at = append(parts, textPart{string(text[at:mark[0]]), false}, textPart{string(text[mark[0]:mark[1]]), true}), mark[1]
	}
	return append(parts, textPart{string(text[at:]), false})
}

// Quotes are the passages of a hit in a search for words.
func (h hitRow) Quotes() (quotes []quote) {
	const context = 30
	for _, turn := range h.Turns {
		if turn.Text != "" {
			quotes = append(quotes, quote{turn, spanList(timeline.Span{Start: turn.Start, End: min(turn.End+context, h.Duration)}), h.AudioGone})
		}
	}
	return quotes
}
