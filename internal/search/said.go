package search

import (
	"cmp"
	"context"
	"slices"

	"indexd/index"
	"indexd/internal/catalog"
	"indexd/internal/lists"
	"indexd/internal/span"
	"indexd/internal/timeline"
	"indexd/internal/transcript"
)

// This file is the search for words. The index tells who says them in which recording, the entries apply the
// other filters as in any search, and the catalog has the passages.

// speechOf derives what each speaker says in some recordings. One that has no words, or no longer exists, has none.
func speechOf(tx *catalog.Tx, recordings []int64) map[int64][]index.Speech {
	speech, folder := map[int64][]index.Speech{}, transcript.Folder{}
	for _, recording := range recordings {
		if _, done := speech[recording]; done {
			continue
		}
		if speech[recording] = nil; !tx.MayHaveWords(recording) {
			continue
		}
		said, texts := tx.Said(recording), map[int64][]byte{}
		for _, t := range said.Transcripts {
			folder.Indexed(texts, t.Words, lists.Map(said.Attribute(t.Words), func(who int64) int64 { return said.Talker(who).Speaker }))
		}
		for speaker, text := range texts {
			speech[recording] = append(speech[recording], index.Speech{Sayer: index.Sayer{Recording: recording, Speaker: speaker}, Text: text})
		}
	}
	return speech
}

// wordSearch is the part of a plan that is about words.
type wordSearch struct {
	finder transcript.Finder
	sayers map[index.Sayer]bool
}

func (s *Searcher) planWords(ctx context.Context, p *plan, query transcript.Query) error {
	p.filter.Everyone = true
	p.words = &wordSearch{finder: transcript.Finder{Query: query, Spills: len(p.filter.Speakers) == 0, Folder: transcript.Folder{}}}
	if p.noMatch {
		return nil
	}
	return s.index.use(ctx, func(x *index.Index) (err error) {
		p.words.sayers, err = x.Sayers(ctx, query, p.filter.Speakers)
		return err
	})
}

// says reports whether an entry holds the query's words within a window. Only an entry of which the filters leave
// some part out needs its passages.
func (p *plan) says(tx *catalog.Tx, entry *index.Entry, window index.Window) bool {
	if !p.words.sayers[index.Sayer{Recording: entry.Recording, Speaker: entry.Speaker}] {
		return false
	}
	// A word may lie a little outside its turn.
	wide := *entry
	if entry.Speaker != index.Unnamed {
		wide.Stretch = span.Span{Start: max(0, wide.Stretch.Start-transcript.TurnReach), End: wide.Stretch.End + transcript.TurnReach}
	}
	whole := lengthIn(&wide, window) == wide.Stretch.Length() && (!p.filter.ConfirmedOnly || entry.Confirmed == entry.Talk)
	return whole || len(p.passages(tx, entry, window)) > 0
}

// passages are those of an entry that hold all of the query or, if none does, those that hold some of it.
func (p *plan) passages(tx *catalog.Tx, entry *index.Entry, window index.Window) []timeline.Turn {
	said, turns := tx.Said(entry.Recording), tx.Appearance(entry.Recording, entry.Speaker)
	mine := func(who int64) bool { return said.Talker(who).Speaker == entry.Speaker }
	allowed := window.Cut(nil, entry.Clock, wholeRecording)
	if p.filter.ConfirmedOnly && slices.ContainsFunc(turns, func(turn catalog.Turn) bool { return !turn.Confirmed }) {
		allowed = allowed.Intersect(p.turns(tx, *entry, window).Spans())
	}
	var matches []transcript.Match
	var phrases uint64
	for _, t := range said.Transcripts {
		for _, match := range p.words.finder.Find(t.Words, said.Attribute(t.Words), mine, allowed) {
			matches, phrases = append(matches, match), phrases|match.Phrases
		}
	}
	all := p.words.finder.Query.All()
	if phrases != all {
		return nil
	}
	if whole := slices.DeleteFunc(slices.Clone(matches), func(m transcript.Match) bool { return m.Phrases != all }); len(whole) > 0 {
		matches = whole
	}
	return lists.Map(withoutRepeats(matches), func(match transcript.Match) timeline.Turn {
		var turn catalog.Turn
		if held := turns.Within(span.Set{match.Span}); len(held) > 0 {
			turn = slices.MaxFunc(held, func(a, b catalog.Turn) int { return cmp.Compare(a.Length(), b.Length()) })
		}
		turn.Span, turn.Voice = match.Span, cmp.Or(said.Talker(match.Who).Voice, turn.Voice)
		shown := turn.Show()
		shown.Text, shown.Marks = transcript.Text(match.Words), match.Marks
		return shown
	})
}

// withoutRepeats sorts the matches of several transcripts, and keeps one where two are of the same time.
func withoutRepeats(matches []transcript.Match) []transcript.Match {
	slices.SortStableFunc(matches, func(a, b transcript.Match) int { return cmp.Compare(a.Start, b.Start) })
	return slices.CompactFunc(matches, func(a, b transcript.Match) bool {
		return 2*a.Intersect(b.Span).Length() > min(a.Length(), b.Length())
	})
}

// withText shows a speaker's turns, each with what they say in it.
func withText(tx *catalog.Tx, entry index.Entry, turns catalog.Turns) []timeline.Turn {
	said, shown := tx.Said(entry.Recording), turns.Show()
	words, whole, inTurn := said.Transcripts[0].Words, tx.Appearance(entry.Recording, entry.Speaker).Spans(), make([][]transcript.Word, len(turns))
	kept, i := turns.Spans(), 0
	for n, who := range said.Attribute(words) {
		middle := words[n].Middle()
		for i+1 < len(turns) && 2*middle >= turns[i].End+turns[i+1].Start {
			i++
		}
		// A word may lie just outside its turn. It is left out only with a turn that a filter has cut.
		beside := !whole.Contains(middle) && middle > turns[i].Start-transcript.TurnReach && middle < turns[i].End+transcript.TurnReach
		if said.Talker(who).Speaker == entry.Speaker && (kept.Contains(middle) || beside) {
			inTurn[i] = append(inTurn[i], words[n])
		}
	}
	for i := range shown {
		shown[i].Text = transcript.Text(inTurn[i])
	}
	return shown
}

// coverage adds up the talk that a search for words goes through, in milliseconds.
type coverage struct{ talk, transcribed int64 }

// add counts the talk that the filters have left of an entry. Its words are taken to be evenly spread.
func (c *coverage) add(whole *index.Entry, talk int32) {
	c.talk, c.transcribed = c.talk+int64(talk), c.transcribed+int64(talk)*int64(whole.Transcribed)/int64(max(1, whole.Talk))
}
