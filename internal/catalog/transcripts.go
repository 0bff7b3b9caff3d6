package catalog

import (
	"slices"

	"indexd/internal/span"
	"indexd/internal/transcript"
)

// Transcript is the words of a recording from one source.
type Transcript struct {
	// Source is the file that supplied it, or empty if it was recognised. Version tells whether that file has
	// changed, or the recogniser.
	Source, Version string
	Language        string
	// Problem says why the file cannot be read.
	Problem string
	// Covered is the time for which it has the words. Fresh is the part that this Version has recognised.
	Covered, Fresh span.Set
	// Words are left out where a method says so.
	Words []transcript.Word
}

const selectTranscripts = "SELECT source, version, language, problem, covered, fresh, iif(?2, words, x'') FROM transcripts WHERE recording = ?1 AND "

func (t *Transcript) fields() []any {
	return []any{&t.Source, &t.Version, &t.Language, &t.Problem, (*spans)(&t.Covered), (*spans)(&t.Fresh), (*words)(&t.Words)}
}

// Supplied lists the transcripts that came with a recording, the preferred one first.
func (tx *Tx) Supplied(recording int64, withWords bool) []Transcript {
	return all[Transcript](tx, selectTranscripts+"source != '' ORDER BY id", recording, withWords)
}

// Recognised is empty if nothing has been recognised.
func (tx *Tx) Recognised(recording int64, withWords bool) Transcript {
	t, _ := one[Transcript](tx, selectTranscripts+"source = ''", recording, withWords)
	return t
}

// PutSupplied replaces the transcripts that came with a recording.
func (tx *Tx) PutSupplied(recording int64, list []Transcript) {
	tx.replaceTranscripts(recording, false, list)
}

// PutRecognised replaces a recording's recognised transcript. The zero Transcript deletes it.
func (tx *Tx) PutRecognised(recording int64, t Transcript) {
	tx.replaceTranscripts(recording, true, slices.DeleteFunc([]Transcript{t}, func(t Transcript) bool { return t.Version == "" }))
}

func (tx *Tx) replaceTranscripts(recording int64, recognised bool, list []Transcript) {
	deleted := tx.exec("DELETE FROM transcripts WHERE recording = ? AND (source = '') = ?", recording, recognised)
	for _, t := range list {
		tx.exec("INSERT INTO transcripts (recording, source, version, language, problem, covered, fresh, words) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
			recording, t.Source, t.Version, t.Language, t.Problem, spans(t.Covered), spans(t.Fresh), words(t.Words))
	}
	if deleted+len(list) > 0 {
		tx.wordsChanged(recording)
	}
}

func (tx *Tx) wordsChanged(recording int64) {
	hadWords.Set(tx, true)
	tx.MarkEntries(recording)
	tx.markWords(recording)
}

// MayHaveWords is quick, and false for a recording with no transcript and no corrected text.
func (tx *Tx) MayHaveWords(recording int64) bool {
	return tx.number("SELECT EXISTS (SELECT 1 FROM transcripts WHERE recording = ?1) OR EXISTS (SELECT 1 FROM text_corrections WHERE recording = ?1)", recording) != 0
}

// WordBytes is the size of a recording's words as they are stored.
func (tx *Tx) WordBytes(recording int64) int64 {
	return tx.number("SELECT coalesce(sum(length(words)), 0) FROM transcripts WHERE recording = ?", recording)
}

// HasWords reports that some recording has words.
func (tx *Tx) HasWords() bool {
	return tx.number("SELECT EXISTS (SELECT 1 FROM transcripts WHERE length(words) > 0) OR EXISTS (SELECT 1 FROM text_corrections)") != 0
}

// inForce are a recording's transcripts that count. Supplied ones win over the recognised one.
func (tx *Tx) inForce(recording int64, withWords bool) []Transcript {
	if supplied := slices.DeleteFunc(tx.Supplied(recording, withWords), func(t Transcript) bool { return len(t.Covered) == 0 }); len(supplied) > 0 {
		return supplied
	}
	return []Transcript{tx.Recognised(recording, withWords)}
}

// Covered is the time for which a recording has words, and supplied says whether they came with it.
func (tx *Tx) Covered(recording int64) (covered span.Set, supplied bool) {
	for _, t := range tx.inForce(recording, false) {
		covered, supplied = covered.Union(t.Covered), t.Source != ""
	}
	return covered, supplied
}

// Said is a recording's words as users see them, and who says them.
type Said struct {
	// Transcripts is never empty. The first has the corrections in it. The others, such as translations, are only
	// searched, and have no words where a person corrected some.
	Transcripts []Transcript
	turns       []transcript.Turn
	talkers     []Talker
}

// Talker is a speaker, or else a voice with no name. The zero Talker says the words that lie in no turn.
type Talker struct{ Speaker, Voice int64 }

// Said reads the words and the present labels.
func (tx *Tx) Said(recording int64) (said Said) {
	var corrected span.Set
	var typed []transcript.Word
	for _, c := range slices.Backward(tx.TextCorrections(recording)) {
		typed = append(typed, slices.DeleteFunc(c.Words, func(word transcript.Word) bool { return corrected.Contains(word.Middle()) })...)
		corrected = corrected.Union(span.Set{c.Span})
	}
	for _, t := range tx.inForce(recording, true) {
		if len(corrected) > 0 {
			t.Words, typed = transcript.Replace(t.Words, corrected, typed), nil
		}
		if !slices.ContainsFunc(said.Transcripts, func(other Transcript) bool { return slices.Equal(other.Words, t.Words) }) {
			said.Transcripts = append(said.Transcripts, t)
		}
	}
	if len(said.Transcripts) > 1 || len(said.Transcripts[0].Words) > 0 {
		said.turns, said.talkers = talkersOf(tx.Appearances(recording))
	}
	return said
}

func talkersOf(appearances []Appearance) (turns []transcript.Turn, talkers []Talker) {
	numbers := map[Talker]int64{}
	for _, appearance := range appearances {
		for _, turn := range appearance.Turns {
			talker := Talker{Speaker: appearance.Speaker}
			if appearance.Speaker == Unnamed {
				talker.Voice = turn.Voice
			}
			if _, known := numbers[talker]; !known {
				numbers[talker], talkers = int64(len(talkers)), append(talkers, talker)
			}
			turns = append(turns, transcript.Turn{Span: turn.Span, Who: numbers[talker], Exact: turn.Confirmed})
		}
	}
	transcript.SortTurns(turns)
	return turns, talkers
}

// Attribute says who said each of some words. Talker explains its numbers.
func (s Said) Attribute(words []transcript.Word) []int64 { return transcript.Attribute(words, s.turns) }

// Talker is whom a number from Attribute stands for.
func (s Said) Talker(who int64) Talker {
	if who == transcript.Nobody {
		return Talker{}
	}
	return s.talkers[who]
}

// VoiceTurns lists the turns that the analysis found in a recording, in order. Their Who is the voice.
func (tx *Tx) VoiceTurns(recording int64) (turns []transcript.Turn) {
	for _, voice := range tx.Voices(recording) {
		for _, turn := range voice.Turns {
			turns = append(turns, transcript.Turn{Span: turn.Span, Who: voice.ID})
		}
	}
	transcript.SortTurns(turns)
	return turns
}
