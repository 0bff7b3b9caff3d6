package catalogtest

import (
	"slices"

	"indexd/internal/job"
	"indexd/internal/lists"
	"indexd/internal/timeline"
	"indexd/pipeline"
	"indexd/pipeline/audio"
	"indexd/speakers"
)

// A Script is a file that stands for a recording. Workers read its analysis from it.
type Script struct {
	Audio   string
	Seconds float64
	Voices  []Voice
	Tags    audio.Tags
	Damage  string
	Fault   *job.Fault
}

// Voice is one person in a Script.
type Voice struct {
	Turns []timeline.Span
	Print speakers.Voiceprint
}

// Says is a voice with a turn for each pair of times.
func Says(print speakers.Voiceprint, times ...float64) (voice Voice) {
	for pair := range slices.Chunk(times, 2) {
		voice.Turns = append(voice.Turns, timeline.Span{Start: pair[0], End: pair[1]})
	}
	voice.Print = print
	return voice
}

// Talk is a minute with two voices that no model knows.
func Talk(audio string) Script {
	return Script{Audio: audio, Seconds: 60, Voices: []Voice{Says(nil, 0, 10, 30, 40), Says(nil, 12, 28)}}
}

// Result moves every boundary by a quarter of a second for each speaker in the settings, and from
// three speakers on makes each turn a voice, as another analysis might.
func (s Script) Result(next job.Job) *job.Result {
	result := &job.Result{Tags: s.Tags, Damage: s.Damage, Fault: s.Fault, Fingerprint: audio.Fingerprint{Sum: s.Audio, Opening: s.Audio, Stem: "9-" + s.Audio}}
	if next.Stage != job.Analysis {
		return result
	}
	result.Analysis = &pipeline.Analysis{Model: next.Model, Duration: s.Seconds}
	shift := float64(next.Settings.Speakers) / 4
	for _, voice := range s.Voices {
		turns := lists.Map(voice.Turns, func(s timeline.Span) timeline.Turn {
			return timeline.Turn{Span: timeline.Span{Start: s.Start + shift, End: s.End + shift}}
		})
		size := len(turns)
		if next.Settings.Speakers >= 3 {
			size = 1
		}
		for part := range slices.Chunk(turns, size) {
			result.Analysis.Voices = append(result.Analysis.Voices, pipeline.Voice{Turns: part, Print: voice.Print})
		}
	}
	return result
}

// Interrupted is a minute in which the second voice interjects at 4 s, and takes over early at 19 s.
func Interrupted() Script {
	return Script{Audio: "one", Seconds: 60, Voices: []Voice{Says(nil, 0, 20, 42, 50), Says(nil, 4, 5, 19, 40)}}
}
