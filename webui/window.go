package webui

import (
	"math"

	"indexd/internal/timeline"
)

const (
	// A recording longer than wholeSeconds opens on one hour of it.
	maxWholeSeconds  = 2 * 3600
	narrowestSeconds = 15
	zoomFactor       = 4
)

// window is the stretch of a recording that its page shows.
type window struct {
	timeline.Span
	// Moment is the time that the URL points to, if Cued is set.
	Moment float64
	Cued   bool

	at       address
	duration float64
}

func readWindow(at address, duration float64) (window, error) {
	w := window{at: at, duration: duration, Cued: at.Has("t")}
	var err error
	if w.Moment, err = at.number("t", 0); err != nil {
		return w, err
	}
	w.Cued = w.Cued && w.Moment < duration
	usual := timeline.Span{End: duration}
	if duration > maxWholeSeconds {
		usual.Start = 3600 * math.Floor(w.Moment/3600)
		usual.End = usual.Start + 3600
	}
	from, err := at.number("from", usual.Start)
	if err != nil {
		return w, err
	}
	to, err := at.number("to", from+usual.Seconds())
	w.Span = w.fit(from, to-from)
	return w, err
}

// fit moves and cuts a stretch until it lies in the recording.
func (w window) fit(start, width float64) timeline.Span {
	width = min(max(width, narrowestSeconds), w.duration)
	start = min(max(start, 0), w.duration-width)
	return timeline.Span{Start: start, End: start + width}
}

// link returns the URL of another window, or "" if the window would not change.
func (w window) link(start, width float64) string {
	span := w.fit(start, width)
	if math.Abs(span.Start-w.Start)+math.Abs(span.End-w.End) < 0.01 {
		return ""
	}
	return w.linkTo(span)
}

func (w window) linkTo(span timeline.Span) string {
	return w.at.With("from", seconds(span.Start), "to", seconds(span.End), "t", "")
}

func (w window) zoom(width float64) string {
	centre := w.Start + w.Seconds()/2
	if w.Cued {
		centre = w.Moment
	}
	width = max(width, narrowestSeconds)
	return w.link(centre-width/2, width)
}

// Moves are the links that pan and zoom. One that would change nothing has no URL.
func (w window) Moves() []link {
	return []link{
		{Label: "Earlier", URL: w.link(w.Start-w.Seconds(), w.Seconds())},
		{Label: "Later", URL: w.link(w.End, w.Seconds())},
		{Label: "Zoom in", URL: w.zoom(w.Seconds() / zoomFactor)},
		{Label: "Zoom out", URL: w.zoom(w.Seconds() * zoomFactor)},
		{Label: "Whole", URL: w.link(0, w.duration)},
	}
}

// Partial reports whether some of the recording lies outside the window.
func (w window) Partial() bool { return w.Seconds() < w.duration-0.01 }

// Range is the window as scripts read it.
func (w window) Range() string { return spanList(w.Span) }

// Ticks are the marks of its time axis.
func (w window) Ticks() []tick { return ticks(w.Span) }

// Cue is what the play button plays: from the moment, or else the window's start, to its end.
func (w window) Cue() string {
	if w.Cued && w.Moment < w.End {
		return spanList(timeline.Span{Start: w.Moment, End: w.End})
	}
	return w.Range()
}

func (w window) shows(span timeline.Span) bool { return span.Overlaps(w.Span) }
