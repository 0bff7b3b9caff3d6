package label

import (
	"cmp"
	"fmt"
	"slices"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/roster"
	"indexd/internal/span"
	"indexd/pipeline"
	"indexd/speakers"
)

// Lanes shows the labels of a stored recording. The N of unknown-N is the voice's place among all the
// voices, named or not, so that it stays the same when other voices get or lose a name.
func Lanes(tx *catalog.Tx, recording int64, refs roster.Refs) []contract.Lane {
	shares := map[int64]catalog.Turns{}
	for _, appearance := range tx.Appearances(recording) {
		shares[appearance.Speaker] = appearance.Turns
	}
	voices := tx.Voices(recording)
	return numberUnknown(lanes(voices, shares, tx.Corrections(recording), refs), voices)
}

// Preview labels an analysis that is not stored: a lane for each voice, in the same order. The
// candidates are each voice's, and refs are all the speakers who have a voiceprint.
func Preview(analysis *pipeline.Analysis, candidates [][]speakers.Candidate, refs roster.Refs) []contract.Lane {
	voices := make([]catalog.Voice, len(candidates))
	for i, voice := range analysis.Voices {
		voices[i] = catalog.Voice{ID: int64(i + 1), Turns: catalog.TurnsOf(voice.Turns)}
	}
	labelVoices(voices, candidates, nil, len(refs))
	list := lanes(voices, appearances(voices, nil), nil, refs)
	// Nobody can correct these labels, so the numbers need no gaps.
	return numberUnknown(list, slices.DeleteFunc(voices, func(voice catalog.Voice) bool { return !voice.Unknown }))
}

// numberUnknown labels each lane that has no speaker by its voice's place in the order of first turns.
func numberUnknown(list []contract.Lane, voices []catalog.Voice) []contract.Lane {
	voices = slices.DeleteFunc(voices, func(voice catalog.Voice) bool { return len(voice.Turns) == 0 })
	slices.SortStableFunc(voices, func(a, b catalog.Voice) int { return cmp.Compare(a.Turns[0].Start, b.Turns[0].Start) })
	for i, lane := range list {
		if lane.Speaker == nil {
			list[i].Label = fmt.Sprintf("unknown-%d", 1+slices.IndexFunc(voices, func(voice catalog.Voice) bool { return voice.ID == lane.VoiceID }))
		}
	}
	return list
}

// lanes splits each speaker's share by voice. What a person gave to a speaker by time, and not by
// voice, stays together in one lane, however many voices it was taken from.
func lanes(voices []catalog.Voice, shares map[int64]catalog.Turns, corrections []catalog.Correction, refs roster.Refs) []contract.Lane {
	list, parts, byID := []contract.Lane{}, map[int64]int{}, map[int64]catalog.Voice{}
	for _, voice := range voices {
		byID[voice.ID] = voice
	}
	for speaker, share := range shares {
		byVoice := map[int64]catalog.Turns{}
		for _, turn := range share {
			byVoice[turn.Voice] = append(byVoice[turn.Voice], turn)
		}
		var byTime catalog.Turns
		for voice, turns := range byVoice {
			parts[voice]++
			if talk, confirmed, _ := turns.Sum(); confirmed == talk && !namedAsVoice(byID[voice], speaker, corrections) {
				byTime = append(byTime, turns...)
			} else {
				list = append(list, newLane(byID[voice], refs.Find(speaker), turns, refs))
			}
		}
		if sortTurns(byTime); len(byTime) > 0 {
			voice := byTime[0].Voice
			if len(byTime.Of(voice)) < len(byTime) {
				voice = noVoice
			}
			list = append(list, newLane(byID[voice], refs.Find(speaker), byTime, refs))
		}
	}
	for i, lane := range list {
		list[i].Part = parts[lane.VoiceID] > 1 || lane.VoiceID == noVoice
	}
	slices.SortFunc(list, func(a, b contract.Lane) int {
		return cmp.Or(cmp.Compare(a.Turns[0].Start, b.Turns[0].Start), cmp.Compare(a.Turns[0].VoiceID, b.Turns[0].VoiceID))
	})
	return list
}

// namedAsVoice reports whether a person gave a speaker this voice, rather than some time that it speaks in.
func namedAsVoice(voice catalog.Voice, speaker int64, corrections []catalog.Correction) bool {
	return slices.ContainsFunc(corrections, func(c catalog.Correction) bool {
		return c.Speaker == speaker && givesName(c) && c.Scope != catalog.OfSpans && similarity(c.Spans, voice.Turns.Spans()) > 0.5
	})
}

func newLane(voice catalog.Voice, speaker *contract.SpeakerRef, turns catalog.Turns, refs roster.Refs) contract.Lane {
	talk, confirmed, confidence := turns.Sum()
	lane := contract.Lane{
		VoiceID: voice.ID, Speaker: speaker, Confidence: float64(confidence) / catalog.Certain,
		Confirmed: confirmed == talk, Ignored: voice.Ignored, Seconds: span.Seconds(talk), Turns: turns.Show(),
	}
	if speaker != nil {
		lane.Label = speaker.Name
	} else if voice.Outcome == speakers.Suggested {
		lane.Suggested, lane.Confidence = refs.Find(voice.Speaker), voice.Confidence
	}
	return lane
}
