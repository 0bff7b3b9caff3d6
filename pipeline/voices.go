package pipeline

import (
	"slices"

	"indexd/pipeline/segment"
	"indexd/speakers"
)

// linker takes the speakers of each window, and links them into the voices of the whole recording.
type linker struct {
	model    *speakers.Model
	settings Settings
	// sample is set if the audio is a clip to enrol.
	sample bool
	// blocks is where the next window starts.
	blocks   int
	clusters []*cluster
	music    []blockSpan
}

type blockSpan struct{ from, to int }

// cluster is the speech that has been linked into one voice so far.
type cluster struct {
	turns []blockTurn
	// evidence is freed when the final voiceprint is made.
	evidence *speakers.Evidence
	// print is the voiceprint that is used for linking, and final is the one that is stored.
	print, final speakers.Voiceprint
	// female is the log odds that the voice is female, summed over its blocks.
	female float32
	// blocks counts the clean speech, and foreignBlocks the part that a forced merge added from another person.
	blocks, foreignBlocks int
	// last is the block at which the voice's last turn ends.
	last int
}

type blockTurn struct {
	blockSpan
	conditions
}

type conditions struct{ narrow, musicBed bool }

// add takes the speakers and the music of the next window.
func (l *linker) add(w segmentedWindow) {
	for _, run := range segment.Runs(w.music) {
		if run.Label {
			l.music = append(l.music, blockSpan{l.blocks + run.From, l.blocks + run.To})
		}
	}
	l.link(l.newClusters(w.window, w.labelling), w.whole)
	l.blocks += len(w.first)
}

// newClusters makes a cluster, with its voiceprint, for each speaker of a window.
func (l *linker) newClusters(window *features, labels labelling) []*cluster {
	clusters := make([]*cluster, max(slices.Max(labels.first), slices.Max(labels.second))+1)
	stretches := make([]map[conditions][]speakers.Stretch, len(clusters))
	for _, run := range slices.Concat(segment.Runs(labels.first), segment.Runs(labels.second)) {
		if run.Label == segment.Nobody {
			continue
		}
		if clusters[run.Label] == nil {
			clusters[run.Label] = &cluster{evidence: l.model.NewEvidence()}
			stretches[run.Label] = map[conditions][]speakers.Stretch{}
		}
		c, turn := clusters[run.Label], window.slice(run.From, run.To)
		key := conditions{narrow: turn.odds(speakers.Narrow) > 0, musicBed: turn.odds(speakers.Music) > 0}
		c.turns = append(c.turns, blockTurn{blockSpan{l.blocks + run.From, l.blocks + run.To}, key})
		c.last = max(c.last, l.blocks+run.To)
		for _, part := range segment.Runs(labels.clean[run.From:run.To]) {
			if clean := turn.slice(part.From, part.To); part.Label {
				c.female, c.blocks = c.female+clean.odds(speakers.Female), c.blocks+clean.blocks()
				stretches[run.Label][key] = append(stretches[run.Label][key], clean.Stretch)
			}
		}
	}
	for label, c := range clusters {
		for _, key := range []conditions{{false, false}, {false, true}, {true, false}, {true, true}} {
			if same := stretches[label][key]; same != nil {
				l.model.AddSpeech(c.evidence, same, key.narrow)
			}
		}
		if c != nil {
			c.print = l.model.Print(c.evidence)
		}
	}
	return slices.DeleteFunc(clusters, func(c *cluster) bool { return c == nil })
}

func (l *linker) printsOf(wanted func(*cluster) bool) (prints []speakers.Voiceprint) {
	for _, c := range l.clusters {
		if wanted(c) {
			prints = append(prints, c.print)
		}
	}
	return prints
}

// A voice gets no name if more than 1/mixedShare of it is another person.
const mixedShare = 5

// finalPrint returns the voiceprint to store for a cluster, and frees the cluster's evidence.
func (l *linker) finalPrint(c *cluster) speakers.Voiceprint {
	if c.evidence != nil {
		if c.final = c.print; !l.sample {
			c.final = l.model.CompensatedPrint(c.evidence, c.print, l.printsOf(func(other *cluster) bool { return other != c }))
		}
		c.evidence = nil
	}
	if c.foreignBlocks*mixedShare > c.blocks {
		l.model.MarkMixed(c.final)
	}
	return c.final
}
