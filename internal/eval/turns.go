package eval

import "slices"

// turnTally counts how well the turns were found, whatever their names.
type turnTally struct {
	der, missedChanges        ratio
	falseChanges              int
	speechLost, nonSpeechKept ratio
	musicAsSpeech             ratio
	gender, bandwidth, bed    ratio
}

func (t *turnTally) add(stretches []stretch) {
	t.addDiarization(stretches)
	t.addChanges(stretches)
	for _, s := range stretches {
		found := len(s.found) > 0
		switch {
		case len(s.speakers) > 0:
			t.speechLost.count(s.frames(), !found)
		case s.annotated:
			t.nonSpeechKept.count(s.frames(), found)
		}
		if s.region != nil {
			t.addRegion(s)
		}
	}
}

func (t *turnTally) addRegion(s stretch) {
	if s.region.Class == "music" {
		t.musicAsSpeech.count(s.frames(), len(s.found) > 0)
	}
	if s.region.Class != "speech" || len(s.found) != 1 {
		return
	}
	voice, turn := s.found[0].voice, s.found[0].turn
	if s.region.Sex != "" {
		t.gender.count(s.frames(), voice.Female != (s.region.Sex == "f"))
	}
	if s.region.Band != "" {
		t.bandwidth.count(s.frames(), turn.Narrow != (s.region.Band == "narrow"))
	}
	if s.region.Condition != "" {
		t.bed.count(s.frames(), turn.MusicBed != (s.region.Condition == "music"))
	}
}

// addDiarization counts missed, false and confused speech under the best one-to-one pairing of
// reference speakers and output labels.
func (t *turnTally) addDiarization(stretches []stretch) {
	rows, columns := map[string]int{}, map[identity]int{}
	shared := map[[2]int]int{}
	for _, s := range stretches {
		if s.inCollar {
			continue
		}
		t.der.whole += len(s.speakers) * s.frames()
		t.der.part += max(len(s.speakers), len(s.found)) * s.frames()
		for _, speaker := range s.speakers {
			for _, h := range s.found {
				shared[[2]int{number(rows, speaker), number(columns, h.label)}] += s.frames()
			}
		}
	}
	t.der.part -= maxWeightMatching(len(rows), len(columns), shared)
}

// number gives keys the numbers 0, 1, 2... as they are first seen.
func number[K comparable](numbers map[K]int, key K) int {
	if _, seen := numbers[key]; !seen {
		numbers[key] = len(numbers)
	}
	return numbers[key]
}

// addChanges matches each reference change with the earliest output change that is near enough.
func (t *turnTally) addChanges(stretches []stretch) {
	found := changes(stretches, soleLabel)
	for _, pause := range changes(stretches, soleSpeaker) {
		match := slices.IndexFunc(found, func(gap interval) bool {
			twiceMiddle := gap.start + gap.end
			return 2*(pause.start-tolerance) <= twiceMiddle && twiceMiddle <= 2*(pause.end+tolerance)
		})
		t.missedChanges.count(1, match < 0)
		if match >= 0 {
			found = slices.Delete(found, match, match+1)
		}
	}
	t.falseChanges += len(found)
}

func soleLabel(s stretch) (identity, bool) {
	if len(s.found) != 1 {
		return identity{}, false
	}
	return s.found[0].label, true
}

func soleSpeaker(s stretch) (identity, bool) {
	if len(s.speakers) != 1 {
		return identity{}, false
	}
	return identity{name: s.speakers[0]}, true
}

// changes are the pauses or overlaps between one person speaking alone and another doing so.
func changes(stretches []stretch, alone func(stretch) (identity, bool)) []interval {
	var gaps []interval
	var last identity
	lastEnd := -1
	for _, s := range stretches {
		who, ok := alone(s)
		if !ok {
			continue
		}
		if lastEnd >= 0 && who != last {
			gaps = append(gaps, interval{lastEnd, s.start})
		}
		last, lastEnd = who, s.end
	}
	return gaps
}
