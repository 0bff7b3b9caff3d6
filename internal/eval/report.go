package eval

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"indexd/internal/rttm"
)

// Report is the figures of one method over a set of recordings. Rates are percentages, and are
// nil where the references hold nothing to measure them on. docs/accuracy.md defines each.
type Report struct {
	DER           *float64 `json:"der,omitempty"`
	FAR           *float64 `json:"far,omitempty"`
	MDR           *float64 `json:"mdr,omitempty"`
	SpeechLost    *float64 `json:"speech_lost,omitempty"`
	MusicAsSpeech *float64 `json:"music_as_speech,omitempty"`
	// NonSpeechKept is a share of the non-speech; NonSpeechAdded is the same frames as a share of the speech.
	NonSpeechKept  *float64 `json:"non_speech_kept,omitempty"`
	NonSpeechAdded *float64 `json:"non_speech_added,omitempty"`
	GenderError    *float64 `json:"gender_error,omitempty"`
	BandwidthError *float64 `json:"bandwidth_error,omitempty"`
	MusicBedError  *float64 `json:"music_bed_error,omitempty"`

	FCA          *float64 `json:"fca,omitempty"`
	NamedMiss    *float64 `json:"named_miss,omitempty"`
	NamedFalse   *float64 `json:"named_false,omitempty"`
	HitPrecision *float64 `json:"hit_precision,omitempty"`
	HitRecall    *float64 `json:"hit_recall,omitempty"`

	// CalibrationError is the mean distance, in points, between the rows of Reliability and the ideal.
	CalibrationError *float64 `json:"calibration_error,omitempty"`

	Recordings  []RecordingRow   `json:"recordings,omitempty"`
	World       *SpeakerRow      `json:"world,omitempty"`
	Speakers    []SpeakerRow     `json:"speakers,omitempty"`
	ByLength    []LengthRow      `json:"by_length,omitempty"`
	Reliability []ReliabilityRow `json:"reliability,omitempty"`
}

// RecordingRow shows which recordings the errors come from.
type RecordingRow struct {
	Name string `json:"name"`
	// Speakers counts the reference's people, Voices the output's, and Named those with a name.
	Speakers int      `json:"speakers"`
	Voices   int      `json:"voices"`
	Named    int      `json:"named"`
	DER      *float64 `json:"der,omitempty"`
}

// SpeakerRow is a row of the tracking paper's Table 4. Both rates are shares of the speaker's own
// time, so FalseAlarm can pass 100.
type SpeakerRow struct {
	Name         string   `json:"name,omitempty"`
	Seconds      float64  `json:"seconds"`
	FalseSeconds float64  `json:"false_seconds"`
	Miss         *float64 `json:"miss,omitempty"`
	FalseAlarm   *float64 `json:"false_alarm,omitempty"`
}

// LengthRow is the hits among appearances of one length: the output's length for precision, and
// the reference's for recall.
type LengthRow struct {
	Length    string   `json:"length"`
	Claimed   int      `json:"claimed"`
	Precision *float64 `json:"precision,omitempty"`
	True      int      `json:"true"`
	Recall    *float64 `json:"recall,omitempty"`
}

// ReliabilityRow compares the confidence of labels and suggestions with how often they are right.
type ReliabilityRow struct {
	From           float64 `json:"from"`
	To             float64 `json:"to"`
	Voices         int     `json:"voices"`
	MeanConfidence float64 `json:"mean_confidence"`
	Right          float64 `json:"right"`
}

// Scorer sums a method's errors over recordings.
type Scorer struct {
	turns      turnTally
	names      nameTally
	recordings []RecordingRow
	// enrolledNames maps the result of fold to the name as it was enrolled.
	enrolledNames map[string]string
}

// fold normalizes a name, so that its RTTM label and its folder name compare equal.
func fold(name string) string { return norm.NFC.String(cases.Fold().String(rttm.Label(name))) }

// NewScorer takes the names of the enrolled speakers. Everyone else is scored as one class, "the world".
func NewScorer(enrolled []string) *Scorer {
	s := &Scorer{names: nameTally{enrolled: map[string]*classTally{}}, enrolledNames: map[string]string{}}
	for _, name := range enrolled {
		s.names.enrolled[name], s.enrolledNames[fold(name)] = &classTally{}, name
	}
	return s
}

// Add scores the voices that were found in one recording. Their turns must not overlap.
func (s *Scorer) Add(reference *Reference, voices []Voice) {
	renamed, people := *reference, map[string]bool{}
	renamed.Turns = slices.Clone(reference.Turns)
	for i, turn := range renamed.Turns {
		renamed.Turns[i].Label = cmp.Or(s.enrolledNames[fold(turn.Label)], turn.Label)
		people[renamed.Turns[i].Label] = true
	}
	stretches := stretchesOf(&renamed, voices)
	before := s.turns.der
	s.turns.add(stretches)
	s.names.add(stretches)

	row := RecordingRow{Name: reference.Name, Speakers: len(people), Voices: len(voices)}
	row.DER = ratio{s.turns.der.part - before.part, s.turns.der.whole - before.whole}.percent()
	for _, voice := range voices {
		if voice.Name != "" {
			row.Named++
		}
	}
	s.recordings = append(s.recordings, row)
}

// Report gives the figures of all that was added.
func (s *Scorer) Report() *Report {
	t := &s.turns
	r := &Report{
		DER:            t.der.percent(),
		FAR:            ratio{t.falseChanges, t.falseChanges + t.missedChanges.whole}.percent(),
		MDR:            t.missedChanges.percent(),
		SpeechLost:     t.speechLost.percent(),
		MusicAsSpeech:  t.musicAsSpeech.percent(),
		NonSpeechKept:  t.nonSpeechKept.percent(),
		NonSpeechAdded: ratio{t.nonSpeechKept.part, t.speechLost.whole}.percent(),
		GenderError:    t.gender.percent(),
		BandwidthError: t.bandwidth.percent(),
		MusicBedError:  t.bed.percent(),
		Recordings:     s.recordings,
	}
	if len(s.names.enrolled) > 0 {
		s.names.report(r)
	}
	return r
}

func (t *nameTally) report(r *Report) {
	named := t.named.row("")
	r.FCA, r.NamedMiss, r.NamedFalse = t.accuracy.percent(), named.Miss, named.FalseAlarm
	r.World = new(t.world.row(""))
	for _, name := range slices.Sorted(maps.Keys(t.enrolled)) {
		if row := t.enrolled[name].row(name); row.Seconds+row.FalseSeconds > 0 {
			r.Speakers = append(r.Speakers, row)
		}
	}
	var hits, claimed, spoke int
	for band, length := range lengthBands {
		precision, recall := t.precision[band], t.recall[band]
		r.ByLength = append(r.ByLength, LengthRow{length, precision.whole, precision.percent(), recall.whole, recall.percent()})
		hits, claimed, spoke = hits+precision.part, claimed+precision.whole, spoke+recall.whole
	}
	r.HitPrecision, r.HitRecall = ratio{hits, claimed}.percent(), ratio{hits, spoke}.percent()
	distance, guesses := 0.0, 0
	for i, bin := range t.reliability {
		if voices := bin.right.whole; voices > 0 {
			distance, guesses = distance+math.Abs(bin.sumConfidence-float64(bin.right.part)), guesses+voices
			mean := math.Round(1e3*bin.sumConfidence/float64(voices)) / 1e3
			r.Reliability = append(r.Reliability, ReliabilityRow{confidenceEdges[i], confidenceEdges[i+1], voices, mean, *bin.right.percent()})
		}
	}
	if guesses > 0 {
		r.CalibrationError = new(math.Round(1e4*distance/float64(guesses)) / 100)
	}
}

func (t classTally) row(name string) SpeakerRow {
	return SpeakerRow{
		Name:         name,
		Seconds:      float64(t.missed.whole) / framesPerSecond,
		FalseSeconds: float64(t.falseFrames) / framesPerSecond,
		Miss:         t.missed.percent(),
		FalseAlarm:   ratio{t.falseFrames, t.missed.whole}.percent(),
	}
}
