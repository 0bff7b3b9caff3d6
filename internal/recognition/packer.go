package recognition

import (
	"errors"
	"io"
	"math"

	"indexd/internal/span"
	"indexd/internal/transcript"
	"indexd/internal/vec"
	"indexd/internal/whisper"
)

const (
	samplesPerMilli = whisper.Rate / 1000
	// cutReach is the most that is left empty of a full window.
	cutReach = 4000
	// level is the root mean square that each piece is scaled to, so that a quiet caller is as loud as the host.
	level = 0.06
)

// Source is 16 kHz mono audio.
type Source interface {
	Read(samples []float32) (int, error)
}

// packer fills windows with speech. It reads its source once, in order, and holds less than two windows of it.
type packer struct {
	source Source
	// position is where the source has got to.
	position int64
	unread   []transcript.Turn
	waiting  window
}

// fill reads until more than a window is waiting, or all is read.
func (p *packer) fill() error {
	for len(p.unread) > 0 && p.waiting.length() <= whisper.WindowMillis {
		piece := p.unread[0]
		// The last part of a long piece is long enough to have its level measured.
		if piece.Length() > whisper.WindowMillis {
			piece.End = piece.Start + whisper.WindowMillis/2
			p.unread[0].Start = piece.End
		} else {
			p.unread = p.unread[1:]
		}
		for p.position < piece.Start {
			if _, err := p.read(min(piece.Start-p.position, 1000)); err != nil {
				return err
			}
		}
		samples, err := p.read(piece.Length())
		if err != nil {
			return err
		}
		if power := float64(vec.Dot(samples, samples)) / float64(len(samples)); power > 0 {
			vec.Scale(samples, float32(level/math.Sqrt(power)))
		}
		p.waiting = append(p.waiting, clip{piece, samples})
	}
	return nil
}

// read gives silence past the end of the source, where the margin of the last turn may lie.
func (p *packer) read(millis int64) ([]float32, error) {
	samples := make([]float32, millis*samplesPerMilli)
	p.position += millis
	for rest := samples; len(rest) > 0; {
		n, err := p.source.Read(rest)
		if rest = rest[n:]; errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
	}
	return samples, nil
}

// take removes the first window from some speech. One that is full ends in a pause, so that no word is cut in two.
func (w *window) take() (taken window) {
	end := w.length()
	if end > whisper.WindowMillis {
		end = w.quietest(span.Span{Start: whisper.WindowMillis - cutReach, End: whisper.WindowMillis})
	}
	taken, *w = w.part(span.Span{End: end}), w.part(span.Span{Start: end, End: math.MaxInt64})
	return taken
}
