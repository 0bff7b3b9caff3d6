package webui

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"indexd/internal/contract"
	"indexd/internal/export"
	"indexd/internal/timeline"
)

const turnsPerPage = 100

type recordingPage struct {
	*contract.Recording
	At     address
	Status *contract.Status
	// Airing is the one that the page was reached by, or else the first.
	Airing contract.Airing
	Window window
	// These hold only what lies in the window.
	Voices      []laneRow
	Turns       []turnRow
	Corrections []contract.Decision
	Pager       pager
	Passages    []passageRow
	// MorePassages is set if the window holds too many to show.
	MorePassages bool

	OverviewPath, LoudnessPath, MusicPath string
}

var recordingView = newView[recordingPage]("recording.html", "Recordings", "transcript.html")

func (s *site) showRecording(w http.ResponseWriter, r *http.Request) error {
	id, err := pathID(r)
	if err != nil {
		return err
	}
	recording, err := s.archive.Recordings.Show(r.Context(), id)
	if err != nil {
		return err
	}
	page, err := newRecordingPage(recording, addressOf(r))
	if err != nil {
		return err
	}
	if page.Status, err = s.archive.Status(r.Context()); err != nil {
		return err
	}
	return recordingView.render(w, r, export.Title(page.Airing), page)
}

func newRecordingPage(recording *contract.Recording, at address) (recordingPage, error) {
	window, err := readWindow(at, recording.Duration)
	if err != nil {
		return recordingPage{}, err
	}
	page := recordingPage{
		Recording: recording, At: at, Window: window, Airing: at.airingOf(recording),
		OverviewPath: loudnessPath(recording.Loudness, timeline.Span{End: recording.Duration}),
		LoudnessPath: loudnessPath(recording.Loudness, window.Span),
		MusicPath:    blocksPath(recording.Music, window.Span),
	}
	for _, decision := range recording.Decisions {
		if !window.Partial() || slices.ContainsFunc(decision.Spans, window.shows) {
			page.Corrections = append(page.Corrections, decision)
		}
	}
	for _, lane := range recording.Lanes {
		if path := blocksPath(spansOf(lane.Turns), window.Span); path != "" {
			page.Voices = append(page.Voices, laneRow{lane, recording.ID, path})
		}
	}
	page.listPassages()
	return page, page.listTurns()
}

// listTurns fills in one page of turns: by default, the page with the time that the URL points to.
func (p *recordingPage) listTurns() error {
	var turns []turnRow
	for i := range p.Voices {
		lane := &p.Voices[i]
		if p.At.Has("speaker_id") && p.At.Get("speaker_id") != strconv.FormatInt(lane.Speaker.IDOrZero(), 10) {
			continue
		}
		for _, turn := range lane.Turns {
			if p.Window.shows(turn.Span) {
				turns = append(turns, turnRow{turn, lane, &p.Airing})
			}
		}
	}
	slices.SortStableFunc(turns, func(a, b turnRow) int { return cmp.Compare(a.Start, b.Start) })
	shown, err := p.At.page(turnsPerPage)
	if p.Window.Cued && !p.At.Has("offset") {
		cued := slices.IndexFunc(turns, func(turn turnRow) bool { return turn.End > p.Window.Moment })
		shown.Offset = max(cued, 0) / turnsPerPage * turnsPerPage
	}
	p.Turns, p.Pager = contract.PageOf(turns, shown), p.At.pager(shown, len(turns))
	return err
}

// OnAir is the time of day of a moment, if that is known.
func (p recordingPage) OnAir(seconds float64) string { return timeOnAir(p.Airing, seconds, "15:04") }

// clockRun is a stretch of a recording in which the station's clock runs evenly.
type clockRun struct {
	timeline.Span
	// Clock is the time of day at its start, in seconds.
	Clock float64 `json:"clock"`
}

// StationClock lets the page's script read times of day. A change to or from summer time starts a
// new run. There are none if the time of the airing is not known.
func (p recordingPage) StationClock() (runs []clockRun) {
	for start := 0.0; start < p.Duration; start = runs[len(runs)-1].End {
		moment, known := export.OnAir(p.Airing, start)
		if !known {
			return nil
		}
		moment = moment.Round(time.Millisecond)
		hour, minute, second := moment.Clock()
		run := clockRun{timeline.Span{Start: start, End: p.Duration}, float64(3600*hour+60*minute+second) + float64(moment.Nanosecond())/1e9}
		if _, change := moment.ZoneBounds(); change.After(moment) {
			run.End = min(run.End, start+change.Sub(moment).Seconds())
		}
		runs = append(runs, run)
	}
	return runs
}

// Hours links to each hour of a long recording, labelled with its broadcast time if that is known.
func (p recordingPage) Hours() []link {
	var hours []link
	for start := 0.0; start < p.Duration && p.Duration > maxWholeSeconds; start += 3600 {
		label := cmp.Or(p.OnAir(start), fmt.Sprintf("%.0f h", start/3600))
		shown := p.Window.fit(start, 3600)
		hours = append(hours, link{label, p.Window.linkTo(shown), math.Abs(shown.Start-p.Window.Start) < 1 && p.Window.Partial()})
	}
	return hours
}

// Purgeable reports whether the audio of any airing is gone.
func (p recordingPage) Purgeable() bool {
	return slices.ContainsFunc(p.Airings, func(airing contract.Airing) bool { return airing.AudioGone })
}

// Offline reports whether every file of the recording lies in a folder that cannot be read.
func (p recordingPage) Offline() bool {
	for _, airing := range p.Airings {
		for _, path := range append([]string{airing.Path}, airing.Copies...) {
			offline := slices.ContainsFunc(p.Status.Folders, func(folder contract.FolderStatus) bool {
				return !folder.Online && strings.HasPrefix(path, folder.Path+string(filepath.Separator))
			})
			if !offline && !airing.AudioGone {
				return false
			}
		}
	}
	return true
}

// Target is the start of a correction of a span that the user types. The page's script adds the span.
func (p recordingPage) Target() contract.Correction { return contract.Correction{RecordingID: p.ID} }

type laneRow struct {
	contract.Lane
	recordingID int64
	Path        string
}

// Key identifies the lane when the page is drawn again.
func (l laneRow) Key() string { return fmt.Sprintf("lane-%d-%s", l.VoiceID, seconds(l.Turns[0].Start)) }

// TurnTarget is the start of a correction of one of the lane's turns. The page's script adds the span.
func (l laneRow) TurnTarget() contract.Correction {
	return contract.Correction{RecordingID: l.recordingID, VoiceID: l.VoiceID}
}

// Target is the start of a correction of the whole lane.
func (l laneRow) Target() contract.Correction {
	target := l.TurnTarget()
	if l.Part {
		target.Spans = spansOf(l.Turns)
	}
	return target
}

// Proposed is the name that a person can confirm or reject, or nil.
func (l laneRow) Proposed() *contract.SpeakerRef {
	if l.Confirmed {
		return nil
	}
	return cmp.Or(l.Speaker, l.Suggested)
}

// Answer confirms or rejects the proposed name. It says which name, in case the label has changed
// since the page was drawn.
func (l laneRow) Answer(action string) contract.Correction {
	correction := l.Target()
	correction.Action, correction.SpeakerID = action, l.Proposed().ID
	return correction
}

type turnRow struct {
	timeline.Turn
	Lane   *laneRow
	airing *contract.Airing
}

// OnAir is the time of day at which the turn began, if that is known.
func (t turnRow) OnAir() string { return timeOnAir(*t.airing, t.Start, time.TimeOnly) }

func timeOnAir(airing contract.Airing, seconds float64, layout string) string {
	if moment, known := export.OnAir(airing, seconds); known {
		return moment.Format(layout)
	}
	return ""
}
