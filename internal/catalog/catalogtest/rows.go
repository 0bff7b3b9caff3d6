package catalogtest

import (
	"os"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/job"
	"indexd/internal/label"      //nolint:depguard // Only tests import this package.
	"indexd/internal/recordings" //nolint:depguard // Only tests import this package.
	"indexd/internal/roster"
	"indexd/internal/span"
	"indexd/internal/timeline"
	"indexd/speakers"
)

// Add puts a file in the catalog with the analysis of a script, with no queue and no scoring. A file
// that is there already is analysed again, and a new file of known audio is a copy.
func (b *Base) Add(name string, s Script) {
	if _, err := os.Stat(b.File(name)); err != nil {
		b.Put(name, s)
	}
	b.add(name, s.Result(job.Job{Model: b.Models.CurrentID(), Stage: job.Analysis}))
}

// Analyse is Add for a file of real audio.
func (b *Base) Analyse(name string) {
	model := Must(b.Models.Current())
	b.add(name, Must(RunJob(b.Ctx, model, job.Job{Path: b.File(name), Model: model.ID(), Stage: job.Analysis})))
}

func (b *Base) add(name string, result *job.Result) {
	path, sum := b.File(name), result.Fingerprint.Sum
	folder, _ := b.Watched().Of(path)
	stamp := Must(catalog.StampOf(path))
	b.Update(func(tx *catalog.Tx) {
		known, _ := tx.Audio(sum)
		id := known.Recording
		_, again := tx.FileAt(path)
		if id == 0 || again {
			id = tx.PutAnalysis(catalog.Recording{ID: id, Model: result.Analysis.Model, Audio: sum, Duration: span.Millis(result.Analysis.Duration)}, catalog.Outline{})
			tx.AddAudio(catalog.Audio{Sum: sum, Recording: id})
			for _, voice := range result.Analysis.Voices {
				tx.AddVoice(id, catalog.TurnsOf(voice.Turns), voice.Print)
			}
		}
		if !again {
			tx.PutFile(catalog.File{Path: path, Stamp: stamp, State: catalog.Present, Recording: id, Audio: sum, Broadcast: folder.Describe(path, stamp, result.Tags)})
		}
		recordings.Regroup(tx, id)
		label.Relabel(tx, id)
	})
}

// AddProgrammes adds the three Programmes.
func (b *Base) AddProgrammes() {
	for i, script := range Programmes(b.T) {
		b.Add(ProgrammeFiles[i], script)
	}
}

// AddCloseCall adds a Talk as a.wav, and calls ScoreCloseCall.
func (b *Base) AddCloseCall() {
	b.Add("a.wav", Talk("one"))
	b.ScoreCloseCall()
}

// ScoreCloseCall makes Ada the automatic label of the first voice of a.wav, and Ben a close call for the second.
func (b *Base) ScoreCloseCall() {
	b.Score("a.wav", 0, "Ada", 12)
	closeCall := speakers.CandidateScore
	for speakers.Decide([]speakers.Candidate{{Score: closeCall}}, 0).Outcome == speakers.Unknown {
		closeCall += 0.1
	}
	b.Score("a.wav", 1, "Ben", closeCall)
}

// Score makes a speaker a candidate for a lane's voice, as scoring would.
func (b *Base) Score(file string, lane int, name string, score float64) {
	b.ScoreVoice(catalog.Voice{ID: b.Lanes(file)[lane].VoiceID, Recording: b.RecordingID(file)}, name, score)
}

// ScoreVoice is Score for a voice.
func (b *Base) ScoreVoice(voice catalog.Voice, name string, score float64) {
	b.Update(func(tx *catalog.Tx) {
		speaker := Must(roster.Resolve(tx, contract.Who{Name: name}))
		tx.AddCandidate(voice.ID, speakers.Candidate{Speaker: roster.Put(tx, speaker), Score: score})
		label.Relabel(tx, voice.Recording)
	})
}

// ScoreVoices makes each voice of a file, in order, sound like a speaker.
func (b *Base) ScoreVoices(file string, names ...string) {
	for i, voice := range b.Voices(file) {
		b.ScoreVoice(voice, names[i], 12)
	}
}

// Name assigns a lane's voice to a speaker.
func (b *Base) Name(file string, lane int, name string) *contract.Decision {
	return Must(b.Labeller.Correct(b.Ctx, contract.Correction{Action: contract.Assign, VoiceID: b.Lanes(file)[lane].VoiceID, Who: contract.Who{Name: name}}))
}

// Correct corrects a span of a file.
func (b *Base) Correct(action, file string, start, end float64, name string) *contract.Decision {
	return Must(b.Labeller.Correct(b.Ctx, contract.Correction{
		Action: action, RecordingID: b.RecordingID(file), Spans: []timeline.Span{{Start: start, End: end}}, Who: contract.Who{Name: name},
	}))
}
