package subtitles

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"indexd/internal/span"
	"indexd/internal/transcript"
)

func turn(start, end, who int64) transcript.Turn {
	return transcript.Turn{Span: span.Span{Start: start, End: end}, Who: who}
}

// turnsAt gives each time between two bounds to another speaker.
func turnsAt(bounds ...int64) (turns []transcript.Turn) {
	for i := range len(bounds) - 1 {
		turns = append(turns, turn(bounds[i], bounds[i+1], int64(i)))
	}
	return turns
}

// checkWords checks what holds for any cues and turns.
func checkWords(t rapid.TB, cues []Cue, words []transcript.Word) {
	t.Helper()
	var supplied, got strings.Builder
	for _, c := range cues {
		supplied.WriteString(strings.Join(c.Lines, ""))
	}
	for i, w := range words {
		if w.Start < 0 || w.Length() <= 0 || i > 0 && w.Start < words[i-1].Start || strings.TrimSpace(w.Text) == "" || i == len(words)-1 && !w.Last {
			t.Fatalf("word %d of %+v", i, words)
		}
		got.WriteString(w.Text)
	}
	letters := func(text string) []byte {
		return slices.Sorted(slices.Values([]byte(strings.Join(strings.Fields(text), ""))))
	}
	if !slices.Equal(letters(supplied.String()), letters(got.String())) {
		t.Fatalf("%q became %q", supplied.String(), got.String())
	}
}

// bySpeaker joins the words, with a bar where the turn that holds most of a word changes.
func bySpeaker(words []transcript.Word, turns []transcript.Turn) (text string) {
	var before transcript.Turn
	for i, w := range words {
		holder := slices.MaxFunc(turns, func(a, b transcript.Turn) int {
			return int(a.Intersect(w.Span).Length() - b.Intersect(w.Span).Length())
		})
		if i > 0 && holder.Who != before.Who {
			text += " |"
		}
		text, before = text+w.Text, holder
	}
	return strings.TrimSpace(text)
}

func TestAChangeOfSpeakerFallsAtTheLikeliestPlace(t *testing.T) {
	for _, c := range []struct {
		text  string
		turns []transcript.Turn
		want  string
	}{
		{"one two six ten", turnsAt(0, 3000, 9000), "one two | six ten"},
		{"- Well\n- I never said that to him", turnsAt(0, 2600, 9000), "- Well | - I never said that to him"},
		{"Did you go? I did not go there", turnsAt(0, 3000, 9000), "Did you go? | I did not go there"},
		{"so we went home\nand then it all began", turnsAt(0, 3100, 9000), "so we went home | and then it all began"},
		{"I do not think that it is", turnsAt(0, 1400, 4500, 9000), "I do not think that it is"},
		{"- Not at all.\n- But you were there all day", turnsAt(0, 1300, 1900, 9000), "- Not at all. | - But you were there all day"},
		{"one two six ten", []transcript.Turn{turn(0, 2000, 1), turn(4000, 9000, 2)}, "one two | six ten"},
		{"one two six ten", []transcript.Turn{turn(0, 9000, 1), turn(2000, 3000, 2)}, "one two six ten"},
	} {
		words := Words([]Cue{cue(1000, 5000, strings.Split(c.text, "\n")...)}, c.turns)
		if got := bySpeaker(words, c.turns); got != c.want || words[0].Start != 1000 || words[len(words)-1].End != 5000 {
			t.Errorf("got %q, want %q: %+v", got, c.want, words)
		}
	}
}

func TestNoWordLiesInAPause(t *testing.T) {
	words := Words([]Cue{cue(0, 10000, "one two six ten")}, []transcript.Turn{turn(0, 1000, 1), turn(9000, 10000, 1)})
	if words[1].End != 1000 || words[2].Start != 9000 {
		t.Errorf("%+v", words)
	}
}

func TestHowTextIsCutIntoWords(t *testing.T) {
	for text, want := range map[string]string{
		"one  two\nsix":       " one| two| six.",
		"- Yes\n– No\n-5 now": " - Yes.| – No| -5| now.",
		"« Oui ! » dit-il ♪":  " « Oui ! »| dit-il ♪.",
		"♪ ♪":                 " ♪ ♪.",
		"你好吗，世界\n和平 OK":       " 你好|吗，|世界|和平| OK.",
	} {
		var got []string
		for _, w := range Words([]Cue{cue(0, 1000, strings.Split(text, "\n")...)}, nil) {
			if w.Last {
				w.Text += "."
			}
			got = append(got, w.Text)
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

func TestSpreadGoesByLength(t *testing.T) {
	got := Spread("a\nthree", span.Span{Start: 1000, End: 1800})
	want := []transcript.Word{{Span: span.Span{Start: 1000, End: 1200}, Text: " a"}, {Span: span.Span{Start: 1200, End: 1800}, Text: " three", Last: true}}
	if !slices.Equal(got, want) || Spread(" ", span.Span{}) != nil {
		t.Errorf("%+v", got)
	}
}

func TestAnyCuesAndTurnsGiveAllTheWordsInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spans := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) span.Span {
			start := rapid.Int64Range(0, 20000).Draw(t, "start")
			return span.Span{Start: start, End: start + rapid.Int64Range(0, 8000).Draw(t, "length")}
		}), 0, 12)
		var cues []Cue
		for _, s := range spans.Draw(t, "cues") {
			cues = append(cues, Cue{s, rapid.SliceOfN(rapid.StringMatching(`[-a-c1 .,>»好。]{0,30}`), 0, 3).Draw(t, "lines")})
		}
		var turns []transcript.Turn
		for i, s := range spans.Draw(t, "turns") {
			turns = append(turns, transcript.Turn{Span: s, Who: int64(i % 3)})
		}
		slices.SortFunc(turns, func(a, b transcript.Turn) int { return int(a.Start - b.Start) })
		checkWords(t, cues, Words(cues, turns))
	})
}
