package pipeline

import (
	"slices"

	"indexd/pipeline/segment"
	"indexd/speakers"
)

// cast gathers a recording's voices, a window at a time.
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

// add takes the voices and the music of a window.
func (c *cast) add(d division) {
	for _, run := range segment.Runs(d.music) {
		if run.Label {
			c.music = append(c.music, blockSpan{c.blocks + run.From, c.blocks + run.To})
		}
	}
	c.link(c.hear(d.window, d.labels), d.whole)
	c.blocks += len(d.labels)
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
