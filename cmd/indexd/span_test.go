package main

import "testing"

func TestSpansAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]string{
		"90-125.5": "1:30.0-2:05.5", "1:30 – 2:05.5": "1:30.0-2:05.5", "0-59.97": "0:00.0-1:00.0",
		"90:00-25:00:00": "1:30:00.0-25:00:00.0",
		"":               "", "90": "", "9-3": "", "-1-2": "", "1:70-3:00": "", "1:5-3:00": "", "1,5-2": "", "0-Inf": "",
	} {
		var s span
		if err := s.UnmarshalText([]byte(text)); (err != nil) != (want == "") || err == nil && s.String() != want {
			t.Errorf("%q: got %s (%v), want %q", text, s, err, want)
		}
	}
}
