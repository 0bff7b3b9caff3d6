package recognition

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"indexd/internal/lists"
	"indexd/internal/network/networktest"
	"indexd/internal/span"
	"indexd/internal/testkit"
	"indexd/internal/transcript"
	"indexd/internal/whisper"
	"indexd/pipeline/audio"
)

func turn(who, start, end int64) transcript.Turn {
	return transcript.Turn{Span: span.Span{Start: start, End: end}, Who: who}
}

func TestPiecesHoldAllThatIsWantedOnceAndNoOtherSpeech(t *testing.T) {
	turns := []transcript.Turn{turn(1, 100, 5000), turn(2, 2000, 3000), turn(2, 4500, 8000), turn(3, 8100, 9000), turn(1, 20_000, 21_000)}
	if got, want := Pieces(turns, span.Set{{End: 30_000}}), []transcript.Turn{turn(1, 0, 5200), turn(2, 5200, 8050), turn(3, 8050, 9200), turn(1, 19_800, 21_200)}; !slices.Equal(got, want) {
		t.Errorf("all: %v", got)
	}
	if got, want := Pieces(turns, span.Set{{Start: 8100, End: 9000}}), []transcript.Turn{turn(2, 8000, 8050), turn(3, 8050, 9200)}; !slices.Equal(got, want) {
		t.Errorf("one turn: %v", got)
	}
}

// programme is clips of the corpus, each a turn of another voice, with a second of silence after each.
type programme struct {
	samples audio.Samples
	turns   []transcript.Turn
}

func (p *programme) add(t *testing.T, path string, start, end float64) span.Span {
	t.Helper()
	samples, err := audio.ReadAll(t.Context(), testkit.WAV(t, path), audio.Options{Start: start, End: end})
	if err != nil {
		t.Fatal(err)
	}
	at := int64(len(p.samples) / samplesPerMilli)
	p.turns = append(p.turns, turn(int64(len(p.turns)), at, at+int64(len(samples)/samplesPerMilli)))
	p.samples = slices.Concat(p.samples, samples, make([]float32, audio.Rate))
	return p.turns[len(p.turns)-1].Span
}

func (p *programme) run(t *testing.T, model *whisper.Model, request Request) *Result {
	t.Helper()
	request.Speech = Pieces(p.turns, span.Set{{End: 1 << 40}})
	result, err := Run(t.Context(), model, new(p.samples), 0, request)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func (r *Result) textIn(s span.Span) string {
	wide := span.Set{{Start: s.Start - margin, End: s.End + margin}}
	return strings.ToLower(transcript.Text(slices.DeleteFunc(slices.Clone(r.Words), func(word transcript.Word) bool { return !wide.Contains(word.Middle()) })))
}

func TestWithTheRealModel(t *testing.T) {
	const english, german = "words/programmes/words-01", "studio/programmes/table-01"
	model, err := whisper.Open(networktest.Whisper(t))
	if err != nil {
		t.Fatal(err)
	}
	defer model.Close()
	says := func(t *testing.T, r *Result, s span.Span, want string) {
		t.Helper()
		if got := r.textIn(s); !strings.Contains(got, want) {
			t.Errorf("at %v it heard %q, not %q", s, got, want)
		}
	}

	t.Run("each voice is heard in its own language, at its own time", func(t *testing.T) {
		var p programme
		host, guest, again := p.add(t, english, 11.7, 20.6), p.add(t, german, 17.4, 23.2), p.add(t, english, 25.9, 30.3)
		r := p.run(t, model, Request{})
		says(t, r, host, "with my true voice")
		says(t, r, guest, "auf dem platz")
		says(t, r, again, "as far as i can")
		if fixed := p.run(t, model, Request{Language: "en"}); strings.Contains(fixed.textIn(guest), "wir sie immer hinlegen") {
			t.Errorf("the language was not fixed: %s", fixed.textIn(guest))
		}
	})

	t.Run("music and noise that were taken for speech give no words", func(t *testing.T) {
		var p programme
		music := p.add(t, "train/music/Leaving_Millie_live_piano", 10, 22)
		speech := p.add(t, english, 11.7, 20.6)
		more := p.add(t, "train/music/Tiberian_National_Anthem", 5, 30)
		r := p.run(t, model, Request{})
		says(t, r, speech, "with my true voice")
		if invented := r.textIn(music) + r.textIn(more); invented != "" {
			t.Errorf("it invented %q", invented)
		}
	})

	t.Run("no turn is skipped, however quiet, and windows are full", func(t *testing.T) {
		var p programme
		for _, s := range [][2]float64{{8.3, 11.54}, {11.75, 20.57}, {20.77, 25.61}, {25.93, 30.24}, {30.6, 36.3}, {36.75, 42.44}, {42.73, 48.52}, {48.9, 56.6}} {
			p.add(t, english, s[0], s[1])
		}
		for i := range p.samples[:len(p.samples)/2] {
			p.samples[i] /= 300
		}
		r := p.run(t, model, Request{})
		for _, turn := range p.turns {
			if text := r.textIn(turn.Span); len(strings.Fields(text)) < int(turn.Length()/1000) || len(span.Set{turn.Span}.Subtract(r.Done)) > 0 {
				t.Errorf("the turn %v has only %q", turn.Span, text)
			}
		}
		if done := p.run(t, model, Request{More: true}).Done.Length(); done < whisper.WindowMillis-cutReach || done > whisper.WindowMillis {
			t.Errorf("with more to come, it did %d ms and not one full window", done)
		}
	})

	t.Run("it stops when it is told to", func(t *testing.T) {
		var p programme
		p.add(t, english, 8, 100)
		ctx, cancel := context.WithCancel(t.Context())
		source := stopping{new(p.samples), len(p.samples) / 4, cancel}
		if _, err := Run(ctx, model, source, 0, Request{Speech: p.turns}); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

// stopping cancels once only so many samples are left.
type stopping struct {
	*audio.Samples
	left   int
	cancel func()
}

func (s stopping) Read(samples []float32) (int, error) {
	if len(*s.Samples) < s.left*2 {
		s.cancel()
	}
	return s.Samples.Read(samples)
}

func TestAnAccentDoesNotChangeTheLanguageAndAClearGuestDoes(t *testing.T) {
	english := map[string]float64{"en": 0.95}
	for want, c := range map[string]struct {
		guess  map[string]float64
		millis int64
	}{
		"en accent": {map[string]float64{"cy": 0.8, "en": 0.2}, 8000},
		"en brief":  {map[string]float64{"de": 0.999, "en": 0.001}, 700},
		"de guest":  {map[string]float64{"de": 0.995, "en": 0.005}, 5000},
	} {
		if got := likeliest(c.guess, c.millis, english, nil); got != want[:2] {
			t.Errorf("%s: %s", want, got)
		}
	}
}

func TestEveryWordGetsATimeOfItsOwnInsideItsClip(t *testing.T) {
	w := window{{Turn: turn(1, 5000, 6000)}, {Turn: turn(2, 9000, 9500)}}
	var heard []whisper.Word
	for _, s := range [][2]int64{{100, 100}, {100, 400}, {800, 1100}, {980, 1300}, {1500, 1520}, {1520, 1520}} {
		heard = append(heard, whisper.Word{Span: span.Span{Start: s[0], End: s[1]}})
	}
	got := fmt.Sprint(lists.Map(w.inRecording(heard), func(word transcript.Word) span.Span { return word.Span }))
	if want := "[{5100 5101} {5101 5400} {5800 6000} {9000 9300} {9498 9499} {9499 9500}]"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestWordsThatComeFasterThanSpeechAreDropped(t *testing.T) {
	var heard []whisper.Word
	for i, start := range []int64{0, 300, 600, 1000, 1000, 1020, 1020, 1040, 2000} {
		heard = append(heard, whisper.Word{Span: span.Span{Start: start, End: start + 20}, Text: fmt.Sprint(i)})
	}
	if got := lists.Map(withoutCrammed(heard), func(word whisper.Word) string { return word.Text }); !slices.Equal(got, []string{"0", "1", "2", "8"}) {
		t.Errorf("kept %v", got)
	}
}

func TestARetryAddsWhatWasSkippedAndNotWhatWasOnlyMistimed(t *testing.T) {
	at := func(start int64, text string) (words []whisper.Word) {
		for i, word := range strings.Fields(text) {
			words = append(words, whisper.Word{Span: span.Span{Start: start + int64(i)*100, End: start + int64(i+1)*100}, Text: " " + word})
		}
		return words
	}
	for found, want := range map[string]int{"You shouldn't.": 6, "Why not?": 8} {
		if got := withSkipped(slices.Concat(at(0, "and you shouldn't"), at(3000, "say so, ever")), at(1000, found)); len(got) != want {
			t.Errorf("with %q: %v", found, got)
		}
	}
}
