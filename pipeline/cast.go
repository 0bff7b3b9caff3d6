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
	// sample is set for a clip to enrol.
	sample bool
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
	// print is what members are linked by. final is set when the evidence goes.
	print, final speakers.Voiceprint
	// female is the log odds of that, summed over the voice's blocks.
	female float32
	// blocks counts the speech that went into the evidence, and strangers the part that is plainly
	// someone else's.
	blocks, strangers int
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
	c.link(c.hear(d.window, d.labelling), d.whole)
	c.blocks += len(d.first)
}

// hear makes a member of each label.
func (c *cast) hear(window *passage, l labelling) []*member {
	members := make([]*member, max(slices.Max(l.first), slices.Max(l.second))+1)
	stretches := make([]map[conditions][]speakers.Stretch, len(members))
	for _, run := range slices.Concat(segment.Runs(l.first), segment.Runs(l.second)) {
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
		m.last = max(m.last, c.blocks+run.To)
		for _, part := range segment.Runs(l.clean[run.From:run.To]) {
			if clean := turn.slice(part.From, part.To); part.Label {
				m.female, m.blocks = m.female+clean.odds(speakers.Female), m.blocks+clean.blocks()
				stretches[run.Label][heard] = append(stretches[run.Label][heard], clean.Stretch)
			}
		}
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

// printsOf lists the voiceprints of some members.
func (c *cast) printsOf(wanted func(*member) bool) (prints []speakers.Voiceprint) {
	for _, m := range c.members {
		if wanted(m) {
			prints = append(prints, m.print)
		}
	}
	return prints
}

// A voice gets no name if more than one part in mixedShare of it is someone else.
const mixedShare = 5

// finalPrint is the voiceprint that is stored for a member. Making it lets their evidence go.
func (c *cast) finalPrint(m *member) speakers.Voiceprint {
	if m.evidence != nil {
		if m.final = m.print; !c.sample {
			m.final = c.model.PrintAmong(m.evidence, m.print, c.printsOf(func(other *member) bool { return other != m }))
		}
		m.evidence = nil
	}
	if m.strangers*mixedShare > m.blocks {
		c.model.MarkMixed(m.final)
	}
	return m.final
}
