package subtitles

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"indexd/internal/transcript"
)

// conversation makes turns of one to three cues. The turns are found a little off, and a fifth of them start in a cue.
func conversation(seed uint64, minutes int64) (cues []Cue, turns []transcript.Turn) {
	random := rand.New(rand.NewPCG(seed, 1))
	for now := int64(60_000); now < (minutes+1)*60_000; now += random.Int64N(800) {
		start := now + int64(120*random.NormFloat64())
		for i := range 1 + random.IntN(3) {
			end := now + 1500 + random.Int64N(4000)
			if i == 0 && len(cues) > 0 && random.IntN(5) == 0 {
				cues[len(cues)-1].End = end
			} else {
				cues = append(cues, cue(now, end, "some words that are said"))
			}
			now = end
		}
		turns = append(turns, turn(start, now, int64(len(turns)%3)))
	}
	return cues, turns
}

func TestLateOrEarlyCuesAreMovedBack(t *testing.T) {
	for name, supplied := range map[string]func(int64) int64{
		"half a second late": func(at int64) int64 { return at + 500 },
		"early":              func(at int64) int64 { return at - 1000 },
		"50 s late":          func(at int64) int64 { return at + 50_000 },
		"drifting":           func(at int64) int64 { return at + 1000 + at/1000 },
		"another frame rate": func(at int64) int64 { return at * 25 / 24 },
		"edited":             func(at int64) int64 { return at + 20_000*(at/4_000_000) },
	} {
		truth, turns := conversation(1, 150)
		var cues []Cue
		for _, c := range truth {
			cues = append(cues, cue(supplied(c.Start), supplied(c.End), c.Lines...))
		}
		wrong := 0
		for i, c := range shifted(cues, turns) {
			if off := c.Start - truth[i].Start; max(off, -off) > 400 {
				wrong++
			}
		}
		if wrong > len(cues)/50 {
			t.Errorf("%s: %d of %d cues are off", name, wrong, len(cues))
		}
	}
}

func TestCuesKeepTheirTimesWithoutEvidenceOfADelay(t *testing.T) {
	for seed := range uint64(30) {
		cues, turns := conversation(seed, 1+int64(seed*seed/10))
		_, otherTurns := conversation(seed+100, 90)
		for name, turns := range map[string][]transcript.Turn{"on time": turns, "unrelated": otherTurns, "one turn": turnsAt(59_000, 9_000_000), "no turns": nil} {
			if !reflect.DeepEqual(shifted(cues, turns), cues) {
				t.Errorf("%s: the cues of seed %d were moved", name, seed)
			}
		}
	}
	few := []Cue{cue(2000, 5000, "a"), cue(5000, 9000, "b"), cue(9000, 11000, "c")}
	if got := shifted(few, turnsAt(1000, 4000, 8000, 10000)); !reflect.DeepEqual(got, few) {
		t.Error(got)
	}
}

func BenchmarkWordsOf72Hours(b *testing.B) {
	cues, turns := conversation(1, 72*60)
	for b.Loop() {
		Words(cues, turns)
	}
}
