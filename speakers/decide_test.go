package speakers

import "testing"

func TestInvariant11InDoubtAVoiceIsUnknown(t *testing.T) {
	for name, c := range map[string]struct {
		candidates []Candidate
		enrolled   int
		want       Outcome
	}{
		"nobody is enrolled":                {nil, 0, Unknown},
		"the nearest name is far":           {[]Candidate{{1, 1.5}}, 1, Unknown},
		"a clear match":                     {[]Candidate{{1, 12}, {2, 3}}, 40, Labelled},
		"a weak match":                      {[]Candidate{{1, 3}}, 40, Suggested},
		"two speakers match equally":        {[]Candidate{{1, 12}, {2, 11.9}}, 40, Suggested},
		"another speaker is not far behind": {[]Candidate{{1, 12}, {2, 10}}, 40, Suggested},
		"a fair match among few":            {[]Candidate{{1, 6}}, 40, Labelled},
		"the same match among hundreds":     {[]Candidate{{1, 6}}, 500, Suggested},
		"the same match among many others":  {[]Candidate{{1, 6}}, 5000, Unknown},
	} {
		if got := Decide(c.candidates, c.enrolled); got.Outcome != c.want || got.Outcome != Unknown && got.Speaker != 1 {
			t.Errorf("%s: %+v, want outcome %d", name, got, c.want)
		}
	}
}
