package words

import (
	"slices"

	"indexd/internal/catalog"
	"indexd/internal/folders"
	"indexd/internal/recognition"
	"indexd/internal/recordings"
	"indexd/internal/span"
	"indexd/internal/transcript"
	"indexd/internal/whisper"
)

// The priorities of jobs. What a person asks for has the moment of asking as its priority, so the latest wish is first.
const (
	olderModel = 1 + iota
	unnamedSpeech
	namedSpeech
)

const (
	// A job takes shortestJob of talk, which is what a restart loses. A long recording takes at most
	// mostJobs, since each writes all its words again.
	shortestJob = 10 * 60_000
	mostJobs    = 24
)

// plan is the speech that is left to recognise in a recording.
type plan struct {
	recording catalog.Recording
	file      catalog.File
	language  string
	// version tells what the words depend on, besides the audio.
	version string
	turns   []transcript.Turn
	talk    int64

	requested   span.Set
	requestedAt int64
	// named and missing have no words. all also has the speech whose words are of another version.
	named, missing, all span.Set
}

// planOf also deletes the requests that are fulfilled.
func planOf(tx *catalog.Tx, id int64, watched folders.List, model string) (p plan) {
	covered, supplied := tx.Covered(id)
	p.recording, _ = tx.Recording(id)
	if tx.AwaitsSubtitles(id) {
		return p
	}
	folder, found := chooseFile(tx, &p, watched)
	p.language, p.version = folder.Language, model+" "+folder.Language
	var fresh, talk, named span.Set
	if recognised := tx.Recognised(id, false); recognised.Version == p.version {
		fresh = recognised.Fresh
	}
	talkOf := map[int64]span.Set{}
	for _, appearance := range tx.Appearances(id) {
		spans := appearance.Turns.Spans()
		if talk = talk.Union(spans); appearance.Speaker != catalog.Unnamed {
			named, talkOf[appearance.Speaker] = named.Union(spans), spans
		}
		for _, turn := range appearance.Turns {
			p.turns = append(p.turns, transcript.Turn{Span: turn.Span, Who: turn.Voice})
		}
	}
	transcript.SortTurns(p.turns)
	p.talk = talk.Length()
	for _, request := range tx.RecognitionRequests(id) {
		wanted := talk
		if request.Speaker != 0 {
			wanted = talkOf[tx.CurrentSpeaker(request.Speaker)]
		}
		// Only a request for the recording itself outweighs the setting of its folder.
		if left := transcript.Uncovered(wanted, fresh); len(left) == 0 || supplied || request.Speaker != 0 && folder.Transcribe == folders.TranscribeNone {
			tx.DeleteRecognitionRequest(id, request)
		} else if found {
			p.requested, p.requestedAt = p.requested.Union(left), max(p.requestedAt, request.Made)
		}
	}
	if folder.Transcribe == folders.TranscribeNamed {
		talk = named
	}
	if found && !supplied && folder.Transcribe != folders.TranscribeNone {
		p.named, p.missing, p.all = transcript.Uncovered(named, covered), transcript.Uncovered(talk, covered), transcript.Uncovered(talk, fresh)
	}
	return p
}

// chooseFile takes the best of the files whose folder allows most.
func chooseFile(tx *catalog.Tx, p *plan, watched folders.List) (chosen folders.Folder, found bool) {
	limit := func(f folders.Folder) int {
		return slices.Index([]string{folders.TranscribeNamed, folders.TranscribeNone}, f.Transcribe)
	}
	for _, file := range recordings.PresentFiles(tx, p.recording) {
		if folder, inside := watched.Of(file.Path); inside && (!found || limit(folder) < limit(chosen)) {
			p.file, chosen, found = file, folder, true
		}
	}
	return chosen, found
}

// next is the speech that comes first, and its priority.
func (p plan) next() (span.Set, int64) {
	switch {
	case len(p.requested) > 0:
		return p.requested, p.requestedAt
	case len(p.named) > 0:
		return p.named, namedSpeech
	case len(p.missing) > 0:
		return p.missing, unnamedSpeech
	}
	return p.all, olderModel
}

// store writes the plan's job, with the attempts that it has had.
func (p plan) store(tx *catalog.Tx, id int64) catalog.RecognitionJob {
	queued, _ := tx.RecognitionJob(id)
	wanted, priority := p.next()
	queued.Recording, queued.Priority, queued.Talk = id, priority, p.all.Union(p.requested).Union(wanted).Length()
	tx.PutRecognitionJob(queued)
	return queued
}

// request is the plan's next job. Whisper hears a conversation best whole, so the speech with no name goes in with
// the named if there is little of it, or if it is short and no other named speech waits.
func (p plan) request(othersWait bool) recognition.Request {
	wanted, priority := p.next()
	most := max(shortestJob, p.talk/mostJobs)
	if together := p.missing.Union(wanted); priority == namedSpeech &&
		(together.Length()-wanted.Length() <= whisper.WindowMillis || !othersWait && together.Length() <= most) {
		wanted = together
	}
	request := recognition.Request{Language: p.language, More: wanted.Length() > most+most/4}
	if request.More {
		wanted = wanted.Head(most)
	}
	request.Speech = recognition.Pieces(p.turns, wanted)
	return request
}

// keep adds a job's words to the recording's. An older model's stay until they are replaced.
func (p plan) keep(tx *catalog.Tx, result *recognition.Result) {
	t := tx.Recognised(p.recording.ID, true)
	if t.Version != p.version {
		t.Version, t.Fresh = p.version, nil
	}
	t.Words = transcript.Replace(t.Words, result.Done, result.Words)
	t.Covered, t.Fresh = t.Covered.Union(result.Done), t.Fresh.Union(result.Done)
	tx.PutRecognised(p.recording.ID, t)
}
