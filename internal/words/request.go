package words

import (
	"context"
	"slices"
	"time"

	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/refusal"
	"indexd/internal/span"
)

// Request puts a recording, or a speaker's talk in every recording, first in the queue. It outlasts a restart.
func (q *Queue) Request(ctx context.Context, wish contract.Transcribe) (total contract.Requested, err error) {
	if !q.Available() {
		return total, refusal.Conflict("%v", q.models.Whisper.Usable())
	}
	ids, err := catalog.Query(ctx, q.catalog, func(tx *catalog.Tx) ([]int64, error) { return recordingsOf(tx, &wish) })
	if err != nil {
		return total, err
	}
	model, request := q.models.Whisper.Name(), catalog.RecognitionRequest{Speaker: wish.SpeakerID, Made: time.Now().UnixMilli()}
	for chunk := range slices.Chunk(ids, catalog.RecordingsPerStep) {
		if err := q.catalog.Update(ctx, func(tx *catalog.Tx) {
			for _, id := range chunk {
				tx.RequestRecognition(id, request)
				p := planOf(tx, id, q.folders, model)
				if p.store(tx, id); len(p.requested) > 0 {
					total.Recordings, total.Seconds = total.Recordings+1, total.Seconds+span.Seconds(p.requested.Length())
				}
			}
		}); err != nil {
			return total, err
		}
	}
	return total, nil
}

func recordingsOf(tx *catalog.Tx, wish *contract.Transcribe) ([]int64, error) {
	if (wish.RecordingID == 0) == (wish.SpeakerID == 0) {
		return nil, refusal.Invalid("give either recording_id or speaker_id")
	}
	if wish.RecordingID != 0 {
		_, airings, err := tx.ShownRecording(wish.RecordingID)
		if _, supplied := tx.Covered(wish.RecordingID); err == nil && supplied {
			err = refusal.Conflict("recording %d has subtitles, which win over recognised words", wish.RecordingID)
		} else if err == nil && !slices.ContainsFunc(airings, func(a catalog.Airing) bool { return !a.Gone }) {
			err = refusal.Offline("the audio of recording %d is gone", wish.RecordingID)
		}
		return []int64{wish.RecordingID}, err
	}
	speaker, found := tx.Speaker(tx.CurrentSpeaker(wish.SpeakerID))
	if !found {
		return nil, refusal.NoSuch("speaker", wish.SpeakerID)
	}
	wish.SpeakerID = speaker.ID
	return tx.RecordingsOf(speaker.ID), nil
}
