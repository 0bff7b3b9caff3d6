package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"indexd/internal/span"
	"indexd/speakers"
)

// distinct gives every field a value that no other has, so that a swapped column shows. Booleans
// have too few values for that, so only one is true: the one whose number is given.
type distinct struct{ last, booleans, trueOne int64 }

// mostBooleans is more than all the rows of the test have.
const mostBooleans = 24

func filled[T any](d *distinct) (value T) {
	d.fill(reflect.ValueOf(&value).Elem())
	return value
}

func (d *distinct) fill(v reflect.Value) {
	d.last++
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(d.booleans == d.trueOne)
		d.booleans++
	case reflect.String:
		v.SetString(fmt.Sprint("text ", d.last))
	case reflect.Float64:
		v.SetFloat(float64(d.last) + 0.5)
	case reflect.Struct:
		for i := range v.NumField() {
			d.fill(v.Field(i))
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		d.fill(v.Index(0))
		d.fill(v.Index(1))
	case reflect.Map:
		v.Set(reflect.ValueOf(Waived{d.last: filled[span.Set](d), -d.last: filled[span.Set](d)}))
	default:
		v.Set(reflect.ValueOf(d.last).Convert(v.Type()))
	}
}

func TestEveryRowSurvivesARoundTrip(t *testing.T) {
	r := newRig(t)
	for trueOne := range int64(mostBooleans) {
		d, undo := &distinct{trueOne: trueOne}, errors.New("start afresh")
		equal(t, "error", r.Write(t.Context(), func(tx *Tx) error {
			// The second pass changes the rows that the first has added.
			var ids rowIDs
			for range 2 {
				d.booleans = 0
				roundTripRecording(t, tx, d, &ids)
				roundTripSpeaker(t, tx, d, &ids)
				roundTripWork(t, tx, d, &ids)
				d.trueOne = (d.trueOne + 1) % mostBooleans
			}
			return undo
		}), undo)
		equal(t, "every boolean has its turn", d.booleans <= mostBooleans, true)
	}
}

type rowIDs struct{ analysis, recording, airing, file, voice, speaker, correction, run int64 }

func roundTripRecording(t *testing.T, tx *Tx, d *distinct, ids *rowIDs) {
	recording, outline := filled[Recording](d), filled[Outline](d)
	recording.ID = ids.recording
	ids.recording, ids.analysis = tx.PutAnalysis(recording, outline), ids.analysis+1
	recording.ID, recording.Analysis = ids.recording, ids.analysis
	equal(t, "recording", first(tx.Recording(recording.ID)), recording)
	equal(t, "outline", tx.Outline(recording.ID), outline)

	audio := filled[Audio](d)
	audio.Recording = recording.ID
	tx.AddAudio(audio)
	equal(t, "audio", first(tx.Audio(audio.Sum)), audio)
	equal(t, "audio by its opening", tx.AudioWithOpening(audio.Opening), []Audio{audio})

	airing := filled[Airing](d)
	airing.ID, airing.Recording = cmp.Or(ids.airing, airing.ID), recording.ID
	ids.airing = tx.PutAiring(airing)
	equal(t, "airings", tx.Airings(recording.ID), []Airing{airing})

	file := filled[File](d)
	file.ID, file.Recording, file.State = cmp.Or(ids.file, file.ID), recording.ID, []string{Present, Excluded}[ids.analysis%2]
	ids.file = file.ID
	tx.PutFile(file)
	equal(t, "files", tx.Files(recording.ID), []File{file})
	equal(t, "files by stem and stamp", tx.FilesLike(file.Path, file.Stamp), []File{file})

	voice, print := filled[Voice](d), filled[speakers.Voiceprint](d)
	voice.ID, voice.Recording, voice.Talk = tx.AddVoice(recording.ID, voice.Turns, print), recording.ID, voice.Turns.Spans().Length()
	voice.Outcome, ids.voice = speakers.Suggested, voice.ID
	tx.SetLabel(voice.ID, voice.Label)
	equal(t, "voices", tx.Voices(recording.ID), []Voice{voice})
	equal(t, "voiceprints", tx.VoiceprintsAfter(0, 10), []Print{{voice.ID, print}})

	correction := filled[Correction](d)
	correction.ID, correction.Recording = cmp.Or(ids.correction, correction.ID), recording.ID
	ids.correction = tx.PutCorrection(correction)
	equal(t, "corrections", tx.Corrections(recording.ID), []Correction{correction})
}

func roundTripSpeaker(t *testing.T, tx *Tx, d *distinct, ids *rowIDs) {
	speaker, turns := filled[Speaker](d), filled[Turns](d)
	speaker.ID, speaker.UID = cmp.Or(ids.speaker, speaker.ID), "for ever"
	ids.speaker = tx.PutSpeaker(speaker, []string{"key"})
	tx.PutAppearance(ids.recording, speaker.ID, turns)
	speaker.Recordings, speaker.Talk = 1, turns.Spans().Length()
	equal(t, "speakers", tx.SpeakersWithKey("key"), []Speaker{speaker})
	equal(t, "appearances", tx.Appearances(ids.recording), []Appearance{{speaker.ID, turns}})

	candidate := speakers.Candidate{Speaker: speaker.ID, Score: filled[float64](d)}
	tx.AddCandidate(ids.voice, candidate)
	equal(t, "candidates", tx.Candidates(ids.voice), []speakers.Candidate{candidate})

	sample, wav, print := filled[Sample](d), filled[[]byte](d), filled[speakers.Voiceprint](d)
	sample.Speaker, sample.Recording = speaker.ID, ids.recording
	equal(t, "sample", first(tx.Sample(tx.PutSample(sample))), sample)
	sample.Digest, sample.Talk, sample.Recording, sample.Withdrawn = filled[string](d), filled[int64](d), 0, false
	equal(t, "changed sample", first(tx.Sample(tx.PutSample(sample))), sample)
	tx.PutSampleAudio(sample.ID, wav)
	tx.PutSamplePrint(sample.ID, sample.Digest, print)
	equal(t, "its audio", tx.SampleAudio(sample.ID), wav)
	equal(t, "its voiceprints", tx.SamplePrints(speaker.ID)[sample.Digest], []speakers.Voiceprint{print})

	prints := map[string]speakers.Voiceprint{filled[string](d): filled[speakers.Voiceprint](d)}
	tx.SetSpeakerPrints(speaker.ID, prints)
	equal(t, "the speaker's voiceprints", tx.SpeakerPrints(speaker.ID), prints)
	scoring := Scoring{speaker.ID, tx.Revisions()[0].Revision, filled[int64](d)}
	tx.AdvanceScoring(tx.Unscored(1)[0], scoring.To, false)
	equal(t, "scoring", tx.Unscored(10), []Scoring{scoring})
}

func roundTripWork(t *testing.T, tx *Tx, d *distinct, ids *rowIDs) {
	job := filled[Job](d)
	job.Path = "a.wav"
	tx.AddJobOf(job.Path, Version{job.Stamp, job.Changed}, job.Priority)
	job.ID, job.State = first(tx.JobAt(job.Path)).ID, Waiting
	tx.UpdateJob(job)
	equal(t, "job", first(tx.JobAt(job.Path)), job)
	equal(t, "failure", first(tx.Failures(0, 1)), []Job{job})

	run := filled[Run](d)
	run.ID = cmp.Or(ids.run, run.ID)
	ids.run = tx.PutRun(run)
	equal(t, "runs", tx.Runs(0, 10), []Run{run})

	text, number, flag := filled[string](d), filled[int64](d), filled[bool](d)
	Folders.Set(tx, text)
	ScheduleKept.Set(tx, number)
	Paused.Set(tx, flag)
	equal(t, "settings", []any{Folders.Get(tx), ScheduleKept.Get(tx), Paused.Get(tx), QueuedModel.Get(tx)}, []any{text, number, flag, ""})
}

func TestAVoiceGroupCountsItsDaysRecordingsAndTalk(t *testing.T) {
	newRig(t).update(func(tx *Tx) {
		for _, aired := range []string{"2019-03-05T07:00:00Z", "2019-03-05T19:00:00Z", "2019-03-06"} {
			id := tx.PutAnalysis(Recording{}, Outline{})
			tx.PutAiring(Airing{Recording: id, Broadcast: Broadcast{Aired: aired}})
			voice := tx.AddVoice(id, seconds(0, 10), nil)
			tx.SetLabel(voice, Label{Unknown: true})
			tx.Link(voice, 7, nil)
		}
		tx.CountVoiceGroups(10)
		equal(t, "groups", first(tx.Recurring(false, 0, 10)), []Recurring{{Group: 7, Days: 2, Recordings: 3, Talk: 30_000}})
	})
}

func TestTheRunningCountsEqualARecount(t *testing.T) {
	r, undo := newRig(t), errors.New("start afresh")
	rapid.Check(t, func(t *rapid.T) {
		err := r.Write(t.Context(), func(tx *Tx) error {
			for range rapid.IntRange(1, 60).Draw(t, "changes") {
				changeSomething(t, tx)
			}
			running := []any{tx.Counts(), tx.Speakers()}
			tx.Recount()
			if fresh := []any{tx.Counts(), tx.Speakers()}; !reflect.DeepEqual(running, fresh) {
				t.Fatalf("the running counts are %+v, and a recount gives %+v", running, fresh)
			}
			return undo
		})
		if !errors.Is(err, undo) {
			t.Fatal(err)
		}
	})
}

// changeSomething adds, changes or deletes one of a few rows that are counted.
func changeSomething(t *rapid.T, tx *Tx) {
	id, other := rapid.Int64Range(1, 3).Draw(t, "id"), rapid.Int64Range(1, 3).Draw(t, "other")
	path := fmt.Sprint(other, ".wav")
	_, hasRecording := tx.Recording(id)
	_, hasSpeaker := tx.Speaker(other)
	switch change := rapid.IntRange(0, 11).Draw(t, "change"); {
	case change == 0:
		tx.DeleteRecording(id)
	case change == 1:
		tx.DeleteFile(other)
	case change == 2:
		tx.DeleteJobAt(path)
	case change == 3:
		tx.AddJob(path, Stamp{}, Arrival)
	case change == 4:
		tx.UpdateJob(Job{ID: first(tx.JobAt(path)).ID, State: []string{Queued, Waiting, Failed}[id-1], Reason: "busy"})
	case change == 5:
		tx.ResumeJobs(0)
		tx.RetryJobs(id)
	case change == 6 || !hasRecording:
		tx.PutAnalysis(Recording{ID: id, Model: path, Duration: rapid.Int64Range(0, 1e6).Draw(t, "duration")}, Outline{})
	case change <= 8:
		tx.PutFile(File{ID: other, Path: path, Recording: id, State: rapid.SampledFrom([]string{Present, Gone, Excluded}).Draw(t, "state")})
	case !hasSpeaker:
		tx.PutSpeaker(Speaker{ID: other, UID: path}, nil)
	case change == 9:
		tx.PutAppearance(id, other, nil)
	default:
		tx.PutAppearance(id, other, seconds(0, rapid.Float64Range(1, 60).Draw(t, "talk")))
	}
}

func TestEveryStatementNamesItsColumns(t *testing.T) {
	unnamed := regexp.MustCompile(`(?i)(SELECT|RETURNING|DISTINCT|,)\s+(\w+\.)?\*(,|\s+FROM|["` + "`" + `;])|(INSERT(\s+OR\s+\w+)?|REPLACE)\s+INTO\s+\w+\s+(VALUES|SELECT|WITH)`)
	for _, bad := range []string{"SELECT * FROM a", "SELECT id, a.* FROM a", `RETURNING *"`, "INSERT INTO a VALUES (1)", "INSERT OR IGNORE INTO a SELECT id FROM b"} {
		equal(t, "the pattern finds "+bad, unnamed.MatchString(bad), true)
	}
	sources, err := filepath.Glob("*.go")
	check(t, err)
	// The first migration is released, so its triggers must stay as they are.
	for _, path := range append(sources, migrations()[1:]...) {
		text, err := os.ReadFile(path)
		check(t, err)
		if found := unnamed.Find(text); found != nil && !strings.HasSuffix(path, "_test.go") {
			t.Errorf("%s says %q", path, found)
		}
	}
}
