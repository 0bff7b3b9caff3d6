package archive

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/ingest"
	"indexd/internal/job"
	"indexd/internal/lists"
	"indexd/internal/refusal"
	"indexd/internal/span"
	"indexd/internal/timeline"
	"indexd/pipeline/audio"
)

// interrupted is a minute in which the second voice interjects at 4 s, and takes over early at 19 s.
func interrupted() script {
	return script{Audio: "one", Seconds: 60, Voices: []scriptedVoice{says(nil, 0, 20, 42, 50), says(nil, 4, 5, 19, 40)}}
}

// talkingAtOnce has Ada and Ben as the automatic labels of those voices.
func talkingAtOnce(t *testing.T) *rig {
	r := newRig(t)
	r.put("a.wav", interrupted())
	r.scan()
	r.scoreVoices("Ada", "Ben")
	return r
}

func (r *rig) voices() (voices []catalog.Voice) {
	id := r.recording("a.wav").ID
	check(r.catalog.View(r.ctx, func(tx *catalog.Tx) { voices = tx.Voices(id) }))
	return voices
}

// scoreVoices makes each voice, in order, sound like a speaker.
func (r *rig) scoreVoices(names ...string) {
	for i, voice := range r.voices() {
		r.scoreVoice(voice, names[i], 12)
	}
}

// analyseAgain gives a.wav these voices, as another model might.
func (r *rig) analyseAgain(voices ...scriptedVoice) {
	r.put("a.wav", script{Audio: "one", Seconds: 60, Voices: voices})
	r.scan()
	must(catalog.Change(r.ctx, r.catalog, func(tx *catalog.Tx) (bool, error) {
		file, _ := tx.FileAt(r.file("a.wav"))
		tx.AddJob(file.Path, file.Stamp, catalog.Again)
		return true, nil
	}))
	r.scan()
}

func (r *rig) lanes() string { return strings.Join(r.labels("a.wav"), ", ") }

func TestTwoPeopleWhoTalkAtOnceBothGetTheirTurn(t *testing.T) {
	r := newRig(t)
	r.put("a.wav", interrupted())
	r.scan()
	equal(t, "unidentified speech", must(r.Search.Totals(r.ctx, contract.Query{}, "")).UnidentifiedSeconds, 50.0)
	r.scoreVoices("Ada", "Ben")
	equal(t, "lanes", r.lanes(), "Ada 0-20 42-50, Ben 4-5 19-40")
	equal(t, "hits", r.found(contract.Query{}), []string{"Ada a.wav 0-20 42-50", "Ben a.wav 4-5 19-40"})
	equal(t, "totals", lists.Map(must(r.Search.Totals(r.ctx, contract.Query{}, "")).Rows, func(row contract.TotalsRow) float64 { return row.Seconds }), []float64{28, 22})
}

func TestUnknownSpeechIsCutAtAPeriodsEdgeInsideAnOverlap(t *testing.T) {
	r := newRig(t)
	r.put("2019-03-05_0700.wav", script{Audio: "one", Seconds: 100, Voices: []scriptedVoice{says(nil, 0, 90), says(nil, 10, 11, 20, 21, 59, 62)}})
	r.scan()
	equal(t, "speech from 07:01", must(r.Search.Totals(r.ctx, contract.Query{From: "2019-03-05T07:01"}, "")).UnidentifiedSeconds, 32.0)
}

func TestInvariant6ACorrectionLeavesTheOtherPersonAlone(t *testing.T) {
	for _, c := range []struct {
		action     string
		voice      int
		name       string
		now, later string
	}{
		{contract.Confirm, 0, "", "Ada 0-20 42-50, Ben 4-5 19-40", "Ada 0-20 42-50, Ben 4.2-5.3 19.2-40"},
		{contract.Assign, 0, "Cleo", "Cleo 0-20 42-50, Ben 4-5 19-40", "Cleo 0-20 42-50, Ben 4.2-5.3 19.2-40"},
		{contract.Assign, 1, "Cleo", "Ada 0-20 42-50, Cleo 4-5 19-40", "Ada 0-19.7 42-50, Cleo 4-5 19-40, unknown-1 5-5.3"},
		{contract.Reject, 0, "Ben", "Ada 0-20 42-50, Ben 4-5 19-40", "Ada 0-19.7 42-50, Ben 4.2-5.3 19.2-40"},
		{contract.Reject, 1, "", "Ada 0-20 42-50, unknown-1 4-5 19-40", "Ada 0-19.7 42-50, unknown-1 4.2-5.3 19.2-40"},
		{contract.Nobody, 0, "", "unknown-1 0-20 42-50, Ben 4-5 19-40", "unknown-1 0-19.7 42-50, Ben 4.2-5.3 19.2-40"},
	} {
		r := talkingAtOnce(t)
		must(r.Labels.Correct(r.ctx, contract.Correction{Action: c.action, VoiceID: r.voices()[c.voice].ID, Who: contract.Who{Name: c.name}}))
		equal(t, c.action+" "+c.name, r.lanes(), c.now)
		r.analyseAgain(says(nil, 0, 19.7, 42, 50), says(nil, 4.2, 5.3, 19.2, 40))
		r.scoreVoices("Ada", "Ben")
		equal(t, c.action+" "+c.name+" after a new analysis", r.lanes(), c.later)
	}
}

func TestACorrectionOfOneTurnMeansItsVoice(t *testing.T) {
	r := newRig(t)
	r.put("a.wav", script{Audio: "one", Seconds: 60, Voices: []scriptedVoice{says(nil, 0, 10, 30, 31), says(nil, 12, 28, 30, 31)}})
	r.scan()
	r.scoreVoices("Ada", "Ben")
	decision := must(r.Labels.Correct(r.ctx, contract.Correction{Action: contract.Reject, VoiceID: r.voices()[1].ID, Spans: []timeline.Span{{Start: 30, End: 31}}}))
	equal(t, "who was rejected", decision.Speaker.Name, "Ben")
	equal(t, "lanes", r.lanes(), "Ada 0-10 30-31, Ben 12-28, unknown-1 30-31")
	r.analyseAgain(says(nil, 0, 10, 30, 31), says(nil, 12, 28, 30, 31))
	r.scoreVoices("Ada", "Ben")
	equal(t, "lanes after a new analysis", r.lanes(), "Ada 0-10 30-31, Ben 12-28, unknown-1 30-31")
}

func TestIgnoringAVoiceLeavesTheInterjectionsInIt(t *testing.T) {
	r := newRig(t)
	r.put("a.wav", script{Audio: "one", Seconds: 60, Voices: []scriptedVoice{says(nil, 0, 20), says(nil, 4, 6)}})
	r.scan()
	must(r.Labels.Correct(r.ctx, contract.Correction{Action: contract.Ignore, VoiceID: r.voices()[0].ID}))
	equal(t, "ignored", lists.Map(r.voices(), func(v catalog.Voice) bool { return v.Ignored }), []bool{true, false})
}

func TestBareSpansMeanOneOfTwoPeople(t *testing.T) {
	for _, c := range []struct {
		action     string
		start, end float64
		name, want string
	}{
		{contract.Assign, 4, 5, "Cleo", "Ada 0-20 42-50, Cleo 4-5, Ben 19-40"},
		{contract.Assign, 0, 20, "Cleo", "Cleo 0-20, Ben 4-5 19-40, Ada 42-50"},
		{contract.Nobody, 19, 40, "", "Ada 0-20 42-50, Ben 4-5, unknown-1 19-40"},
		{contract.Reject, 4, 5, "", "Ada 0-20 42-50, unknown-1 4-5, Ben 19-40"},
		{contract.Reject, 4, 5, "Ada", "Ada 0-4 5-20 42-50, unknown-1 4-5, Ben 4-5 19-40"},
	} {
		r := talkingAtOnce(t)
		r.correct(c.action, "a.wav", c.start, c.end, c.name)
		equal(t, c.action+" "+c.name, r.lanes(), c.want)
	}
}

func TestACorrectionFromBeforeOverlapWasFoundSparesTheSecondPerson(t *testing.T) {
	for action, want := range map[string]string{
		contract.Assign: "Cleo 0-4.8 4.8-20, Ben 4-5 19-40",
		contract.Nobody: "unknown-1 0-4.4 4.8-19.8, Ben 4-5 19-40",
	} {
		r := newRig(t)
		r.put("a.wav", script{Audio: "one", Seconds: 60, Voices: []scriptedVoice{says(nil, 0, 20), says(nil, 20, 40)}})
		r.scan()
		must(r.Labels.Correct(r.ctx, contract.Correction{Action: action, VoiceID: r.voices()[0].ID, Who: contract.Who{Name: "Cleo"}}))
		r.analyseAgain(says(nil, 0, 4.4, 4.8, 19.8), says(nil, 4, 5, 19, 40))
		r.scoreVoices("Ada", "Ben")
		equal(t, action, r.lanes(), want)
	}
}

func TestBothConfirmedPeopleOutliveAnAnalysisThatHearsOnlyOne(t *testing.T) {
	r := talkingAtOnce(t)
	for _, voice := range r.voices() {
		must(r.Labels.Correct(r.ctx, contract.Correction{Action: contract.Confirm, VoiceID: voice.ID}))
	}
	r.analyseAgain(says(nil, 0, 19.5, 42, 50), says(nil, 19.5, 40))
	equal(t, "hits", r.found(contract.Query{ConfirmedOnly: true}), []string{"Ada a.wav 0-20 42-50", "Ben a.wav 4-5 19-40"})
	r.correct(contract.Nobody, "a.wav", 4, 5, "")
	equal(t, "hits without the interjection", r.found(contract.Query{}), []string{"Ada a.wav 0-20 42-50", "Ben a.wav 19-40"})
}

func TestTwoVoicesThatTalkAtOnceDoNotGetOneName(t *testing.T) {
	r := newRig(t)
	r.put("a.wav", interrupted())
	r.scan()
	voices := r.voices()
	r.scoreVoice(voices[0], "Ada", 20)
	r.scoreVoice(voices[1], "Ada", 30)
	equal(t, "lanes", r.lanes(), "unknown-1 0-20 42-50, Ada 4-5 19-40")
	calls := must(r.Review.CloseCalls(r.ctx, contract.Page{})).Calls
	equal(t, "the queue, with a clip of the voice alone", lists.Map(calls, func(c contract.CloseCall) string { return c.Suggested.Name + spell([]timeline.Turn{c.Listen}) }), []string{"Ada 5-19"})

	must(r.Labels.Correct(r.ctx, contract.Correction{Action: contract.Confirm, VoiceID: voices[0].ID}))
	equal(t, "lanes once the first is confirmed", r.lanes(), "Ada 0-20 42-50, unknown-1 4-5 19-40")
	must(r.Labels.Correct(r.ctx, contract.Correction{Action: contract.Confirm, VoiceID: voices[1].ID}))
	equal(t, "hits once both are", r.found(contract.Query{}), []string{"Ada a.wav 0-20 20-40 42-50"})
	equal(t, "talk time", must(r.Library.Speaker(r.ctx, r.id("Ada"))).Seconds, 48.0)
}

func TestSamplesHoldOnlySpeechThatIsAlone(t *testing.T) {
	r := newRig(t)
	first, second := slices.Concat(take(t, ada, 0), take(t, ada, 1)), take(t, ben, 0)
	const rate, from, to = 1000 * (audio.Rate / 1000), 10, 14
	for i := range (to - from) * rate {
		first[from*rate+i] += second[i]
	}
	r.putAudio("a.wav", first)
	stamp := must(catalog.StampOf(r.file("a.wav")))
	voices := []scriptedVoice{says(printOfTake(t, ada, 0), 0, 24), says(printOfTake(t, ben, 0), from, to)}
	result := script{Audio: "one", Seconds: 24, Voices: voices}.result(job.Job{Stage: job.Analysis, Model: r.status().Model})
	check(r.Store.Add(r.ctx, []ingest.Analysed{{Path: r.file("a.wav"), Size: stamp.Size, Modified: time.Unix(0, stamp.Modified), Result: result}}))

	id, both := r.recording("a.wav").ID, span.Set{span.Of(from, to)}
	for _, clip := range []contract.Clip{{VoiceID: r.voices()[0].ID}, {RecordingID: id, Start: 1, End: 23}} {
		enrolled := must(r.Enroller.Enroll(r.ctx, contract.Enrolment{Who: contract.Who{Name: "Ada"}, Clips: []contract.Clip{clip}}))
		check(r.catalog.View(r.ctx, func(tx *catalog.Tx) {
			sample, _ := tx.Sample(enrolled.Samples[0].ID)
			equal(t, "overlapped time in the sample", sample.Spans.Intersect(both).Length(), 0)
			equal(t, "length of its audio", int64(wavSamples(tx.SampleAudio(sample.ID))), sample.Spans.Length()*(audio.Rate/1000))
		}))
	}
	r.name("a.wav", 1, "Ben")
	equal(t, "hits", r.found(contract.Query{ConfirmedOnly: true}), []string{"Ada a.wav 0-24", "Ben a.wav 10-14"})
	equal(t, "samples in use", must(r.Library.Speaker(r.ctx, r.id("Ada"))).SampleCount, 2)
	_, err := r.Enroller.Enroll(r.ctx, contract.Enrolment{Who: contract.Who{Name: "Ben"}, Clips: []contract.Clip{{VoiceID: r.voices()[1].ID}}})
	equal(t, "a voice that is never alone is refused", errors.Is(err, refusal.ErrInvalid), true)
}
