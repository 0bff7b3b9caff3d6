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

// Lanes shows the labels of a stored recording.
func Lanes(tx *catalog.Tx, recording int64, refs roster.Refs) []contract.Lane {
	shares := map[int64]catalog.Turns{}
	for _, appearance := range tx.Appearances(recording) {
		shares[appearance.Speaker] = appearance.Turns
	}
	return lanes(tx.Voices(recording), shares, refs)
}

// Preview labels an analysis that is not stored: a lane for each voice, in the same order. The
// candidates are each voice's, and refs are all the speakers who have a voiceprint.
func Preview(analysis *pipeline.Analysis, candidates [][]speakers.Candidate, refs roster.Refs) []contract.Lane {
	voices := make([]catalog.Voice, len(candidates))
	for i, voice := range analysis.Voices {
		voices[i] = catalog.Voice{ID: int64(i + 1), Turns: catalog.TurnsOf(voice.Turns)}
	}
	labelVoices(voices, candidates, nil, len(refs))
	return lanes(voices, appearances(voices, nil), refs)
}

// lanes splits each speaker's share by voice.
func lanes(voices []catalog.Voice, shares map[int64]catalog.Turns, refs roster.Refs) []contract.Lane {
	list, parts, labels := []contract.Lane{}, map[int64]int{}, map[int64]catalog.Label{}
	for _, voice := range voices {
		labels[voice.ID] = voice.Label
	}
	for speaker, share := range shares {
		byVoice := map[int64]catalog.Turns{}
		for _, turn := range share {
			byVoice[turn.Voice] = append(byVoice[turn.Voice], turn)
		}
		for voice, turns := range byVoice {
			talk, confirmed, confidence := turns.Sum()
			label := labels[voice]
			lane := contract.Lane{
				VoiceID: voice, Speaker: refs.Find(speaker), Confidence: float64(confidence) / catalog.Certain,
				Confirmed: confirmed == talk, Ignored: label.Ignored, Seconds: span.Seconds(talk), Turns: turns.Show(),
			}
			if lane.Speaker == nil && label.Outcome == speakers.Suggested {
				lane.Suggested, lane.Confidence = refs.Find(label.Speaker), label.Confidence
			}
			list = append(list, lane)
			parts[voice]++
		}
	}
	slices.SortFunc(list, func(a, b contract.Lane) int {
		return cmp.Or(cmp.Compare(a.Turns[0].Start, b.Turns[0].Start), cmp.Compare(a.VoiceID, b.VoiceID))
	})
	unknown := 0
	for i := range list {
		lane := &list[i]
		if lane.Part = parts[lane.VoiceID] > 1 || lane.VoiceID == noVoice; lane.Speaker != nil {
			lane.Label = lane.Speaker.Name
		} else {
			unknown++
			lane.Label = fmt.Sprintf("unknown-%d", unknown)
		}
	}
	return list
}
