package audio

import (
	"math"
	"slices"

	"indexd/internal/vec"
)

const (
	// maxDelay is the longest delay between channels that is found, in seconds.
	maxDelay = 0.05
	// An error of delayTolerance seconds lowers the mix by less than 0.1 dB at 8 kHz.
	delayTolerance = 5e-6
	// bandRate is about the sample rate at which channels are compared.
	bandRate = 8000

	// A correlation of weakMatch may be a coincidence, but one of strongMatch is not.
	weakMatch   = 0.25
	strongMatch = 0.85
	// A new alignment must leave less than this share of the current one's mismatch.
	mismatchShare = 0.7
	// A sound with a narrow band matches almost as well half a period away, inverted. So another peak
	// of the correlation must also be this much higher than the current one.
	peakMargin = 0.12
	// A candidate keeps this share of its score after a block that does not support it.
	candidateFade = 0.8
	// After eagerSearches searches that found nothing, only one block in lazyEvery is searched.
	eagerSearches = 20
	lazyEvery     = 3
)

// alignment is a channel's delay and polarity, relative to the mix of the channels before it.
type alignment struct {
	// delay is how many samples the channel is late.
	delay    float64
	inverted bool
}

func (a alignment) sign() float32 {
	if a.inverted {
		return -1
	}
	return 1
}

// match is an alignment, and the normalised correlation that it gives in one block.
type match struct {
	alignment
	score float64
}

// alignmentTracker follows one channel's alignment from block to block.
type alignmentTracker struct {
	current alignment
	// candidate did better than current in recent blocks. Its score is the sum of theirs.
	candidate match
	// unmatched counts the blocks since the channel last matched strongly, or a candidate gained support.
	unmatched int
}

// update looks at one block: the speech bands of the mix and of the channel at its current delay, and
// the channel's samples with their margins.
func (t *alignmentTracker) update(a *aligner, mix, band, samples []float32) {
	// Most blocks need only this cheap look at the nearest delays.
	const near = 2
	if len(mix) < a.reach || vec.Dot(mix, mix) == 0 {
		return
	}
	scores := a.correlate(mix[near:len(mix)-near], band)
	now := match{t.current, float64(scores[near] * t.current.sign())}
	best := a.peak(scores)
	best.delay += t.current.delay
	if best.score >= strongMatch && now.score >= strongMatch {
		t.unmatched = 0
	} else {
		if t.unmatched++; t.unmatched > eagerSearches && t.unmatched%lazyEvery != 0 && best.score < strongMatch {
			return
		}
		// Among equally good delays, as a tone has, the nearest is kept.
		if far := a.search(mix, samples); a.better(far, best) {
			best = far
		}
	}
	t.consider(a, best, now)
}

// consider switches to a better alignment after one block that matches strongly, or a few that match weakly.
func (t *alignmentTracker) consider(a *aligner, best, now match) {
	switch {
	case !a.better(best, now) || math.Abs(best.delay) > float64(a.reach*a.step):
		t.candidate.score *= candidateFade
	case a.samePeak(best, t.candidate):
		t.candidate = match{best.alignment, best.score + t.candidate.score}
		t.unmatched = 0
	case best.score > t.candidate.score*candidateFade:
		t.candidate = best
	default:
		t.candidate.score *= candidateFade
	}
	if t.candidate.score < strongMatch {
		return
	}
	// A whole number of samples needs no filter.
	switch tolerance := delayTolerance * float64(a.rate); {
	case math.Abs(best.delay) < tolerance:
		best.delay = 0
	case math.Abs(best.delay-t.current.delay) < tolerance:
		best.delay = t.current.delay
	case math.Abs(best.delay-math.Round(best.delay)) < tolerance:
		best.delay = math.Round(best.delay)
	}
	*t = alignmentTracker{current: best.alignment}
}

// aligner measures delays by cross-correlation in the speech band, from about 0.6 to 2 kHz. An offset,
// hum and rumble lie below that band, and most hiss above it.
type aligner struct {
	rate int
	// step is the number of samples for each one of the speech band, and taps are the band's filter.
	step int
	taps []float32
	// reach is maxDelay in samples of the speech band.
	reach int
	// margin is the number of samples that are needed on each side of a block.
	margin       int
	wide, scores []float32
}

func (a *aligner) prepare() {
	a.step = max(1, (a.rate+bandRate/2)/bandRate)
	a.reach = int(maxDelay*float64(a.rate))/a.step + 2
	a.margin = a.reach*a.step + shiftTaps/2
	// The filter is a low-pass filter followed by two differences, over one step and over three.
	lowPass := appendLowPass(nil, 8*a.step, 0.5/float64(a.step), 0.5)
	a.taps = make([]float32, (12*a.step+7)/8*8)
	for i, weight := range []float32{1, -1, 0, -1, 1} {
		vec.AddScaled(a.taps[i*a.step:], weight, lowPass)
	}
}

func (a *aligner) samePeak(m, n match) bool {
	return m.inverted == n.inverted && math.Abs(m.delay-n.delay) < float64(a.step)
}

// better tells whether m is clearly better than n.
func (a *aligner) better(m, n match) bool {
	return m.score >= weakMatch && 1-m.score < mismatchShare*(1-n.score) && (a.samePeak(m, n) || m.score > n.score+peakMargin)
}

// speechBand filters and decimates samples, in the memory of dst.
func (a *aligner) speechBand(dst, samples []float32) []float32 {
	if len(samples) < len(a.taps) {
		return dst[:0]
	}
	size := (len(samples)-len(a.taps))/a.step + 1
	dst = slices.Grow(dst[:0], size)[:size]
	vec.Filter(dst, 1, samples, a.step, a.taps)
	return dst
}

// search tries every delay up to maxDelay. The samples have their margins.
func (a *aligner) search(mix, samples []float32) match {
	a.wide = a.speechBand(a.wide, samples[shiftTaps/2:len(samples)-shiftTaps/2])
	return a.peak(a.correlate(mix, a.wide))
}

// correlate returns the normalised correlation of short with each stretch of long. The result is
// valid until the next call.
func (a *aligner) correlate(short, long []float32) []float32 {
	count := len(long) - len(short) + 1
	a.scores = slices.Grow(a.scores[:0], count)[:count]
	short = short[:len(short)/8*8]
	vec.Filter(a.scores, 1, long, 1, short)
	own, other := float64(vec.Dot(short, short)), float64(vec.Dot(long[:len(short)], long))
	// The floor is above the running sum's rounding error, which is all that is left in a silent stretch.
	floor := 1e-4*own*float64(vec.Dot(long, long)) + 1e-30
	for i := range a.scores {
		if i > 0 {
			gone, come := float64(long[i-1]), float64(long[i-1+len(short)])
			other += come*come - gone*gone
		}
		a.scores[i] /= float32(math.Sqrt(max(own*other, floor)))
	}
	return a.scores
}

// peak finds the highest peak of either sign in correlations whose middle one is for no delay. It fits
// a cosine through three points to find a peak's place and height between them.
func (a *aligner) peak(scores []float32) (best match) {
	for i := 1; i < len(scores)-1; i++ {
		height := math.Abs(float64(scores[i]))
		// The fit raises a peak of this band by less than a factor of two.
		if height <= max(weakMatch, best.score)/2 {
			continue
		}
		before, after := float64(scores[i-1]/scores[i]), float64(scores[i+1]/scores[i])
		if before > 1 || after > 1 || math.Abs(before+after) >= 2 {
			continue
		}
		frequency := math.Acos((before + after) / 2)
		phase := math.Atan((after - before) / (2 * math.Sin(frequency)))
		if score := height / max(0.5, math.Cos(phase)); score > best.score {
			delay := (float64(i-len(scores)/2) + phase/frequency) * float64(a.step)
			best = match{alignment{delay, scores[i] < 0}, score}
		}
	}
	best.score = min(best.score, 1)
	return best
}
