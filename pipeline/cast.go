package pipeline

import (
	"context"
	"slices"

	"indexd/pipeline/segment"
	"indexd/speakers"
)

// cast is the second half of the work: it gathers a recording's voices, a window at a time.
type cast struct {
	model    *speakers.Model
	settings Settings
	// blocks is where the next window starts.
	blocks  int
	members []*member
	music   []blockSpan
}

type blockSpan struct{ from, to int }

// member is a voice so far.
type member struct {
	turns []blockTurn
	// evidence is let go when the voice has long been silent.
	evidence *speakers.Evidence
	print    speakers.Voiceprint
	// female is the log odds of that, summed over the voice's blocks.
	female float32
	blocks int
	// last is where the voice was last heard.
	last int
}

type blockTurn struct {
	blockSpan
	conditions
}

type conditions struct{ narrow, musicBed bool }

// A window that is not the last ends at a turn's start, between so many blocks from its end. The
// rest goes into the next one, so that neither has only a scrap of a turn.
const leastLeftOver, mostLeftOver = 10 * blocksPerSecond, 50 * blocksPerSecond

// gather takes all passages, a window at a time.
func (c *cast) gather(ctx context.Context, passages <-chan passage) error {
	var window passage
	for p := range passages {
		if window.blocks() >= windowBlocks {
			used, err := c.add(ctx, window, false)
			if err != nil {
				return err
			}
			window.keep(0, window.slice(used, window.blocks()))
		}
		window.keep(window.blocks(), p)
	}
	if window.blocks() == 0 || ctx.Err() != nil {
		return ctx.Err()
	}
	_, err := c.add(ctx, window, true)
	return err
}

// add takes the voices and the music of a window, and says how many of its blocks it used.
func (c *cast) add(ctx context.Context, window passage, last bool) (int, error) {
	speech, whole := window.speech(), last && c.blocks == 0
	labels, err := c.divide(ctx, &window, speech, whole)
	if err != nil {
		return 0, err
	}
	if !last {
		labels = labels[:len(labels)-leastLeftOver]
		if runs := segment.Runs(labels); runs[len(runs)-1].From >= len(speech)-mostLeftOver {
			labels = labels[:runs[len(runs)-1].From]
		}
	}
	window.trim(labels)
	music := window.music()[:len(labels)]
	for block := range music {
		music[block] = music[block] && !speech[block]
	}
	for _, run := range segment.Runs(music) {
		if run.Label {
			c.music = append(c.music, blockSpan{c.blocks + run.From, c.blocks + run.To})
		}
	}
	c.link(c.hear(&window, labels), whole)
	c.blocks += len(labels)
	return len(labels), nil
}

// divide labels each block with its speaker.
func (c *cast) divide(ctx context.Context, window *passage, speech []bool, whole bool) ([]int, error) {
	if !slices.Contains(speech, true) {
		return slices.Repeat([]int{segment.Nobody}, len(speech)), nil
	}
	w := segment.Window{
		Samples: window.Samples, Bands: window.Bands, Energy: window.Energy, Sketches: window.Sketches,
		Speech: speech, Speakers: c.settings.Speakers, Threshold: c.settings.Threshold, Whole: whole,
	}
	method, _ := segment.ByName(c.settings.method())
	labels := method(w)
	if !c.model.Neural() {
		return labels, nil
	}
	probes := segment.Probes(w, labels)
	if err := window.embed(ctx, c.model.Network(), probes); err != nil || len(probes) == 0 || c.settings.method() != segment.Auto {
		return labels, err
	}
	w.Embeddings = window.Embeddings
	return segment.Regroup(w, probes), nil
}

// hear makes a member of each label.
func (c *cast) hear(window *passage, labels []int) []*member {
	members := make([]*member, slices.Max(labels)+1)
	stretches := make([]map[conditions][]speakers.Stretch, len(members))
	for _, run := range segment.Runs(labels) {
		if run.Label == segment.Nobody {
			continue
		}
		if members[run.Label] == nil {
			members[run.Label] = &member{evidence: c.model.NewEvidence()}
			stretches[run.Label] = map[conditions][]speakers.Stretch{}
		}
		m, turn := members[run.Label], window.slice(run.From, run.To)
		heard := conditions{narrow: turn.odds(speakers.Narrow) > 0, musicBed: turn.odds(speakers.Music) > 0}
		m.turns = append(m.turns, blockTurn{blockSpan{c.blocks + run.From, c.blocks + run.To}, heard})
		m.female += turn.odds(speakers.Female)
		m.blocks, m.last = m.blocks+turn.blocks(), c.blocks+run.To
		stretches[run.Label][heard] = append(stretches[run.Label][heard], turn.Stretch)
	}
	for label, m := range members {
		for _, heard := range []conditions{{false, false}, {false, true}, {true, false}, {true, true}} {
			if same := stretches[label][heard]; same != nil {
				c.model.Hear(m.evidence, same, heard.narrow)
			}
		}
		if m != nil {
			m.print = c.model.Print(m.evidence)
		}
	}
	return slices.DeleteFunc(members, func(m *member) bool { return m == nil })
}
