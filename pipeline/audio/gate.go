package audio

import (
	"slices"

	"indexd/internal/vec"
)

const (
	// A channel has sound of its own if it is louderRatio times as strong as all that are in use.
	louderRatio = 10
	// So has one that is above quietLevel, and correlates with none of them by copyMatch for unlikeBlocks in a row.
	// Below that level, two codings of the same sound differ by their noise.
	quietLevel   = 1e-5
	copyMatch    = 0.5
	unlikeBlocks = 2
)

// gate keeps a file's further tracks out until they have sound that the tracks in use lack. So a track that is silent, or
// is the first in another coding, changes neither the mix nor the fingerprint.
type gate struct {
	aligner aligner
	// used are the channels that pass, in the order in which they were let in.
	used    []int
	waiting []waitingTrack
	// recent holds each channel's last two blocks, and bands their speech bands.
	recent, bands [][]float32
	passed        [][]float32
}

type waitingTrack struct {
	channels []int
	// unlike counts the latest blocks that matched no channel in use.
	unlike int
}

// newGate takes the numbers of channels of the further tracks, which are the last of the layout.
func newGate(all layout, further []int) *gate {
	g := &gate{aligner: aligner{rate: all.rate}, recent: make([][]float32, all.channels), bands: make([][]float32, all.channels)}
	g.aligner.prepare()
	for i := range all.channels {
		g.used = append(g.used, i)
		g.recent[i] = make([]float32, 2*(all.rate/blocksPerSecond))
	}
	for _, count := range slices.Backward(further) {
		first := len(g.used) - count
		g.waiting = slices.Insert(g.waiting, 0, waitingTrack{channels: slices.Clone(g.used[first:])})
		g.used = g.used[:first]
	}
	return g
}

// pass returns the channels of a block that are in use. Their number can only grow.
func (g *gate) pass(planes [][]float32) [][]float32 {
	if len(g.waiting) > 0 {
		for i, plane := range planes {
			g.recent[i] = append(g.recent[i][:copy(g.recent[i], g.recent[i][len(plane):])], plane...)
			g.bands[i] = g.bands[i][:0]
		}
		still := g.waiting[:0]
		for _, t := range g.waiting {
			if g.hasOwnSound(&t) {
				g.used = append(g.used, t.channels...)
			} else {
				still = append(still, t)
			}
		}
		g.waiting = still
	}
	g.passed = g.passed[:0]
	for _, i := range g.used {
		g.passed = append(g.passed, planes[i])
	}
	return g.passed
}

func (g *gate) hasOwnSound(t *waitingTrack) bool {
	unlike := false
	for _, channel := range t.channels {
		// Only the middle is compared, since a copy may be a little early or late.
		band := g.band(channel)
		band = band[len(band)/4 : len(band)*3/4]
		level := meanSquare(band)
		if level < noSound {
			continue
		}
		if !slices.ContainsFunc(g.used, func(i int) bool { return louderRatio*meanSquare(g.band(i)) > level }) {
			return true
		}
		unlike = unlike || level > quietLevel && !slices.ContainsFunc(g.used, func(i int) bool {
			return g.aligner.peak(g.aligner.correlate(band, g.band(i))).score > copyMatch
		})
	}
	if t.unlike++; !unlike {
		t.unlike = 0
	}
	return t.unlike >= unlikeBlocks
}

func (g *gate) band(channel int) []float32 {
	if len(g.bands[channel]) == 0 {
		g.bands[channel] = g.aligner.speechBand(g.bands[channel], g.recent[channel])
	}
	return g.bands[channel]
}

func meanSquare(samples []float32) float32 {
	return vec.Dot(samples, samples) / float32(max(1, len(samples)))
}
