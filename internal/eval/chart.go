package eval

import (
	"fmt"
	"html"
	"io"
	"math"
	"strings"
)

// The layout of a chart, in pixels. The legend is to the right of the plot.
const (
	chartWidth, chartHeight = 720, 460
	plotLeft, plotRight     = 64, 530
	plotTop, plotBottom     = 48, 400
)

// seriesColours are Okabe and Ito's and a grey, which colour-blind readers can tell apart.
var seriesColours = []string{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999"}

// axis runs from its first tick to its last. Values beyond them are drawn at the edge.
type axis struct {
	title string
	ticks []float64
	scale func(float64) float64
}

// share is how far along the axis a value lies, from 0 to 1.
func (a axis) share(value float64) float64 {
	low, high := a.ticks[0], a.ticks[len(a.ticks)-1]
	return (a.scale(min(max(value, low), high)) - a.scale(low)) / (a.scale(high) - a.scale(low))
}

// linearAxis covers low to high with about six round ticks.
func linearAxis(title string, low, high float64) axis {
	high = max(high, low+1)
	step := math.Pow(10, math.Floor(math.Log10((high-low)/8)))
	for _, factor := range []float64{2, 2.5, 2} {
		if (high-low)/step > 8 {
			step *= factor
		}
	}
	a := axis{title: title, scale: func(v float64) float64 { return v }}
	for i := math.Floor(low / step); i <= math.Ceil(high/step); i++ {
		a.ticks = append(a.ticks, i*step)
	}
	return a
}

// normalDeviateAxis has the scale of a DET plot, on which normally distributed scores give a line.
func normalDeviateAxis(title string) axis {
	return axis{title, []float64{0.5, 1, 2, 5, 10, 20, 40, 60, 80, 95}, func(percent float64) float64 { return math.Erfinv(percent/50 - 1) }}
}

type point struct {
	x, y   float64
	ringed bool
}

type series struct {
	name   string
	points []point
}

type chart struct {
	title, note string
	x, y        axis
	series      []series
}

func (c chart) writeSVG(w io.Writer) error {
	var svg strings.Builder
	element := func(format string, values ...any) { fmt.Fprintf(&svg, format+"\n", values...) }
	text := func(x, y float64, attributes, content string) {
		element(`<text x="%.1f" y="%.1f" %s>%s</text>`, x, y, attributes, html.EscapeString(content))
	}
	left := func(value float64) float64 { return plotLeft + c.x.share(value)*(plotRight-plotLeft) }
	top := func(value float64) float64 { return plotBottom - c.y.share(value)*(plotBottom-plotTop) }

	element(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img" font-family="sans-serif" font-size="13" fill="#222">`, chartWidth, chartHeight)
	element(`<title>%s</title>`, html.EscapeString(c.title))
	element(`<rect width="100%%" height="100%%" fill="#fff"/>`)
	text(plotLeft, 28, `font-size="16" font-weight="bold"`, c.title)
	for _, tick := range c.x.ticks {
		element(`<path d="M%.1f %dV%d" stroke="#ddd"/>`, left(tick), plotTop, plotBottom)
		text(left(tick), plotBottom+18, `text-anchor="middle"`, fmt.Sprintf("%.4g", tick))
	}
	for _, tick := range c.y.ticks {
		element(`<path d="M%d %.1fH%d" stroke="#ddd"/>`, plotLeft, top(tick), plotRight)
		text(plotLeft-8, top(tick)+4, `text-anchor="end"`, fmt.Sprintf("%.4g", tick))
	}
	text((plotLeft+plotRight)/2, plotBottom+42, `text-anchor="middle"`, c.x.title)
	text(-(plotTop+plotBottom)/2, 20, `text-anchor="middle" transform="rotate(-90)"`, c.y.title)

	legend := float64(plotTop + 10)
	ring := func(x, y float64, colour string) {
		element(`<circle cx="%.1f" cy="%.1f" r="7" fill="none" stroke="%s" stroke-width="2"/>`, x, y, colour)
	}
	for i, s := range c.series {
		colour := seriesColours[i%len(seriesColours)]
		var line []string
		for _, p := range s.points {
			line = append(line, fmt.Sprintf("%.1f,%.1f", left(p.x), top(p.y)))
			element(`<circle cx="%.1f" cy="%.1f" r="3" fill="%s"/>`, left(p.x), top(p.y), colour)
			if p.ringed {
				ring(left(p.x), top(p.y), colour)
			}
		}
		element(`<polyline points="%s" fill="none" stroke="%s" stroke-width="2"/>`, strings.Join(line, " "), colour)
		element(`<path d="M%d %.1fh24" stroke="%s" stroke-width="3"/>`, plotRight+20, legend, colour)
		text(plotRight+52, legend+4, `text-anchor="start"`, s.name)
		legend += 22
	}
	ring(plotRight+32, legend+8, "#777")
	text(plotRight+52, legend+12, `text-anchor="start"`, c.note)
	element(`</svg>`)
	_, err := io.WriteString(w, svg.String())
	return err
}
