package transcript

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"indexd/internal/lists"
	"indexd/internal/span"
)

// spoken gives each word 300 ms, one after the other. An underscore is a pause of that length.
func spoken(text string) (words []Word) {
	for i, word := range strings.Fields(text) {
		if word != "_" {
			words = append(words, Word{Span: span.Span{Start: int64(i) * 300, End: int64(i+1) * 300}, Text: " " + word})
		}
	}
	return words
}

func turn(who, start, end int64) Turn { return Turn{Span: span.Span{Start: start, End: end}, Who: who} }

func spell(words []Word, turns ...Turn) string {
	return strings.Join(lists.Map(Passages(words, Attribute(words, turns)), func(p Passage) string { return fmt.Sprint(p.Who, ": ", Text(p.Words)) }), " | ")
}

func TestWordsGoToTheTurnThatHoldsThem(t *testing.T) {
	confirmed := turn(2, 600, 3000)
	confirmed.Exact = true
	for name, c := range map[string]struct {
		text, want string
		turns      []Turn
	}{
		"plain":                   {"a b c d", "1: a b | 2: c d", []Turn{turn(1, 0, 640), turn(2, 640, 1200)}},
		"just outside":            {"a b c d", "1: a b c d", []Turn{turn(1, 400, 800)}},
		"far from any":            {"a _ _ _ _ _ b", "1: a | -1: b", []Turn{turn(1, 0, 300)}},
		"through an interruption": {"a b c d", "1: a b c d", []Turn{turn(1, 0, 1200), turn(2, 300, 900)}},
		"an early edge":           {"a b c. d e", "1: a b c. | 2: d e", []Turn{turn(1, 0, 600), turn(2, 600, 3000)}},
		"a late edge":             {"a b.” c d e", "1: a b.” | 2: c d e", []Turn{turn(1, 0, 900), turn(2, 900, 3000)}},
		"a far sentence":          {"a. b c d e", "1: a. b c | 2: d e", []Turn{turn(1, 0, 900), turn(2, 900, 3000)}},
		"a person's edge":         {"a b c. d e", "1: a b | 2: c. d e", []Turn{turn(1, 0, 600), confirmed}},
	} {
		if got := spell(spoken(c.text), c.turns...); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAPassageIsASentenceOrASubtitle(t *testing.T) {
	words, all := spoken("Yes. We did it well. Then more _ _ _ _ _ at last"), turn(1, 0, 9000)
	if got, want := spell(words, all), "1: Yes. We did it well. | 1: Then more | 1: at last"; got != want {
		t.Errorf("recognised: %q", got)
	}
	words[6].Last, words[8].Last = true, true
	if got, want := spell(words, all), "1: Yes. We did it well. Then more | 1: at last"; got != want {
		t.Errorf("supplied: %q", got)
	}
	long := spoken(strings.Repeat("on ", 20) + "and, " + strings.Repeat("on ", 19))
	if passages := Passages(long, make([]int64, len(long))); len(passages) != 2 || len(passages[0].Words) != 21 {
		t.Errorf("12 seconds were not cut at the comma: %v", passages)
	}
}

func TestPassagesKeepEveryWordAndStayShort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var words []Word
		var who []int64
		for at := int64(0); len(words) < 80; {
			at += rapid.SampledFrom([]int64{0, 0, 0, 0, 100, 3000}).Draw(t, "pause")
			length := rapid.SampledFrom([]int64{1, 300, 300, 700, 15_000}).Draw(t, "length")
			words, at = append(words, Word{Span: span.Span{Start: at, End: at + length}, Text: rapid.SampledFrom([]string{" a", " a", " a", " b,", " c."}).Draw(t, "text")}), at+length
			who = append(who, int64(len(words)/rapid.IntRange(50, 51).Draw(t, "turn")))
		}
		var again []Word
		for _, p := range Passages(words, who) {
			if p.Length() > MaxPassage || p.Length() <= 0 || p.First != len(again) || slices.ContainsFunc(who[p.First:][:len(p.Words)], func(w int64) bool { return w != p.Who }) {
				t.Fatalf("the passage %+v", p)
			}
			again = append(again, p.Words...)
		}
		if !slices.Equal(again, words) {
			t.Fatal("words were lost")
		}
	})
}

func TestQueriesAreReadAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]string{
		`Harbour`:                   "[{[harbour] false}]",
		`  the   HÅRBOUR, `:         "[{[the] false} {[harbour] false}]",
		`"old harbour" ferry`:       "[{[old harbour] false} {[ferry] false}]",
		`„old harbour“ «new ferry»`: "[{[old harbour] false} {[new ferry] false}]",
		`"never closed`:             "[{[never closed] false}]",
		`l’été north-east`:          "[{[l ete] false} {[north east] false}]",
		`harb*`:                     "[{[harb] true}]",
		`港口`:                        "[{[港 口] false}]",
		`+said:x | -y`:              "[{[said x] false} {[y] false}]",
		`ha*`:                       "at least 3 letters",
		`"" ?`:                      "no word",
		strings.Repeat("a ", 41):    "at most 40",
	} {
		if query, err := ParseQuery(text); !strings.Contains(fmt.Sprint(query, err), want) {
			t.Errorf("%s: got %v, %v; want %s", text, query, err, want)
		}
	}
}

func find(text string, words []Word) []Match {
	query, err := ParseQuery(text)
	if err != nil {
		return nil
	}
	return Finder{Query: query, Folder: Folder{}}.Find(words, make([]int64, len(words)), func(int64) bool { return true }, span.Set{{End: 1 << 40}})
}

func TestAMatchIsMarkedWithoutItsPunctuation(t *testing.T) {
	matches := find(`"vieille cafe" harbour`, spoken("Ô “Vieille Café”, the harbour's end"))
	if len(matches) != 1 || !reflect.DeepEqual(matches[0].Marks, [][2]int{{3, 15}, {22, 31}}) {
		t.Errorf("%+v", matches)
	}
}

func FuzzFind(f *testing.F) {
	f.Add(`"a b" cde*`, "A, b cdef. 港口")
	f.Fuzz(func(t *testing.T, query, text string) {
		for _, match := range find(query, spoken(strings.ToValidUTF8(text, ""))) {
			at := 0
			for _, mark := range match.Marks {
				if mark[0] < at || mark[1] <= mark[0] || mark[1] > length(Text(match.Words)) {
					t.Fatalf("the marks %v of %q", match.Marks, Text(match.Words))
				}
				at = mark[1]
			}
		}
	})
}

func TestASliverBesideWhatIsCoveredDoesNotCount(t *testing.T) {
	talk := span.Set{{Start: 0, End: 5400}, {Start: 7000, End: 7300}, {Start: 9000, End: 20_000}}
	left := Uncovered(talk, span.Set{{Start: 0, End: 5000}, {Start: 9000, End: 15_000}})
	if want := (span.Set{{Start: 7000, End: 7300}, {Start: 15_000, End: 20_000}}); !slices.Equal(left, want) {
		t.Errorf("got %v", left)
	}
}
