package align

import (
	"errors"
	"io"
	"math"

	"gonum.org/v1/gonum/stat"

	"indexd/internal/vec"
	"indexd/pipeline/audio"
)

const (
	// step is the precision of an alignment, in milliseconds.
	step           = 25
	stepsPerSecond = 1000 / step
	stepSamples    = audio.Rate / stepsPerSecond
)

// Levels is the loudness of the second that starts at each step of some audio, on the scale of
// pipeline.Analysis.Loudness. So a stored second can be found in it, wherever that now starts.
type Levels struct {
	// powers has the mean square of each step.
	powers   []float64
	seconds  []float32
	duration int64
	// Boundaries are the milliseconds at which turns start or end, if they are known.
	Boundaries []int64
}

// Measure reads 16 kHz mono audio to its end.
func Measure(source interface{ Read([]float32) (int, error) }) (Levels, error) {
	var powers []float64
	buffer, filled, total := make([]float32, stepSamples), 0, int64(0)
	for {
		n, err := source.Read(buffer[filled:])
		if filled, total = filled+n, total+int64(n); filled == stepSamples {
			powers, filled = append(powers, float64(vec.Dot(buffer, buffer))/stepSamples), 0
		}
		if errors.Is(err, io.EOF) {
			return levelsOf(powers, total*1000/audio.Rate), nil
		} else if err != nil {
			return Levels{}, err
		}
	}
}

// Rough makes Levels from a value for each second. They show only shifts by whole seconds.
func Rough(loudness []byte, duration int64) Levels {
	powers := make([]float64, len(loudness)*stepsPerSecond)
	for i := range powers {
		powers[i] = math.Pow(10, (float64(loudness[i/stepsPerSecond])+0.5-96)/10)
	}
	return levelsOf(powers, duration)
}

// stretched is the same audio on a clock by which it lasts so many times as long.
func (l Levels) stretched(factor float64) Levels {
	powers := make([]float64, int(float64(len(l.powers))*factor))
	for i := range powers {
		from := int(float64(i) / factor)
		powers[i] = stat.Mean(l.powers[from:min(len(l.powers), max(from+1, int(float64(i+1)/factor)))], nil)
	}
	return levelsOf(powers, int64(float64(l.duration)*factor))
}

func levelsOf(powers []float64, duration int64) Levels {
	seconds := make([]float32, max(0, len(powers)-stepsPerSecond+1))
	for i := range seconds {
		var sum float64
		for _, power := range powers[i : i+stepsPerSecond] {
			sum += power
		}
		seconds[i] = float32(max(0, 96+10*math.Log10(sum/stepsPerSecond)))
	}
	return Levels{powers: powers, seconds: seconds, duration: duration}
}
