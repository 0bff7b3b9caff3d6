package catalog

import (
	"indexd/internal/span"
	"indexd/speakers"
)

// Sample is audio that a person enrolled.
type Sample struct {
	ID, Speaker int64
	Source      string
	// Digest is of the audio, and is empty until that has been fetched.
	Digest      string
	Talk, Added int64
	// Recording, Spans and Correction are set for a sample from an indexed recording.
	Recording  int64
	Spans      span.Set
	Correction int64
	// LeftOut is the parts of its audio that corrections say are not its speaker. If too little
	// remains, it is Withdrawn.
	LeftOut   span.Set
	Withdrawn bool
}

const selectSamples = "SELECT id, speaker, source, digest, talk, added, coalesce(recording, 0), spans, decision, withdrawn, left_out FROM samples "

func (s *Sample) fields() []any {
	return []any{&s.ID, &s.Speaker, &s.Source, &s.Digest, &s.Talk, &s.Added, &s.Recording, (*spans)(&s.Spans), &s.Correction, &s.Withdrawn, (*spans)(&s.LeftOut)}
}

// Sample finds one by its ID.
func (tx *Tx) Sample(id int64) (Sample, bool) {
	return one[Sample](tx, selectSamples+"WHERE id = ?", id)
}

// LatestSample finds the one that was enrolled last.
func (tx *Tx) LatestSample() (Sample, bool) {
	return one[Sample](tx, selectSamples+"ORDER BY id DESC LIMIT 1")
}

// Samples lists a speaker's samples, the oldest first.
func (tx *Tx) Samples(speaker int64) []Sample {
	return all[Sample](tx, selectSamples+"WHERE speaker = ? ORDER BY id", speaker)
}

// UsableSamples lists a speaker's samples that have audio and are not withdrawn.
func (tx *Tx) UsableSamples(speaker int64) []Sample {
	return all[Sample](tx, selectSamples+"WHERE speaker = ? AND NOT withdrawn AND digest != '' ORDER BY id", speaker)
}

// SamplesFrom lists the samples that were taken from a recording.
func (tx *Tx) SamplesFrom(recording int64) []Sample {
	return all[Sample](tx, selectSamples+"WHERE recording = ? ORDER BY id", recording)
}

// SamplesWithDigest lists the samples of this audio. An empty digest lists those with no audio yet.
func (tx *Tx) SamplesWithDigest(digest string) []Sample {
	return all[Sample](tx, selectSamples+"WHERE digest = ? ORDER BY id", digest)
}

// SamplesWithoutPrint lists the samples with audio that have no voiceprint under a model, or a stale one.
func (tx *Tx) SamplesWithoutPrint(model string) []Sample {
	return all[Sample](tx, selectSamples+`WHERE digest != ''
		AND NOT EXISTS (SELECT 1 FROM sample_prints WHERE sample = id AND model = ? AND NOT stale) ORDER BY id`, model)
}

// PutSample adds a sample if its ID is 0, and otherwise changes it.
func (tx *Tx) PutSample(s Sample) (id int64) {
	return tx.number(`INSERT INTO samples (id, speaker, source, digest, talk, added, recording, spans, decision, withdrawn, left_out)
		VALUES (nullif(?, 0), ?, ?, ?, ?, ?, nullif(?, 0), ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET digest = ?4, talk = ?5, recording = nullif(?7, 0), spans = ?8, withdrawn = ?10, left_out = ?11 RETURNING id`,
		s.ID, s.Speaker, s.Source, s.Digest, s.Talk, s.Added, s.Recording, spans(s.Spans), s.Correction, s.Withdrawn, spans(s.LeftOut))
}

// DeleteSample erases a sample with its audio and voiceprints.
func (tx *Tx) DeleteSample(id int64) {
	tx.exec("DELETE FROM samples WHERE id = ?", id)
	tx.MarkErased()
}

// SampleAudio is a WAV file, or nil.
func (tx *Tx) SampleAudio(sample int64) []byte {
	return scalar[[]byte](tx, "SELECT wav FROM sample_audio WHERE sample = ?", sample)
}

// PutSampleAudio stores a sample's WAV file.
func (tx *Tx) PutSampleAudio(sample int64, wav []byte) {
	tx.exec("INSERT OR REPLACE INTO sample_audio (sample, wav) VALUES (?, ?)", sample, wav)
}

// PutSamplePrint stores what a model made of a sample: nil if it found too little speech.
func (tx *Tx) PutSamplePrint(sample int64, model string, print speakers.Voiceprint) {
	tx.exec("INSERT OR REPLACE INTO sample_prints (sample, model, print) VALUES (?, ?, ?)", sample, model, blob(print))
}

// MarkSamplePrints marks a sample's voiceprints as stale. They serve until they are made again.
func (tx *Tx) MarkSamplePrints(sample int64) {
	tx.owe(Labelling, "UPDATE sample_prints SET stale = 1 WHERE sample = ?", sample)
}

// StaleSampleModels lists the models under which a sample with audio has a stale voiceprint.
func (tx *Tx) StaleSampleModels() []string {
	return column[string](tx, "SELECT DISTINCT model FROM sample_prints CROSS JOIN samples ON sample = id WHERE stale AND digest != ''")
}

// SamplePrints gives the voiceprints of a speaker's samples that are in use, by model. Their order
// depends on the audio alone, so that equal samples make an equal speaker.
func (tx *Tx) SamplePrints(speaker int64) map[string][]speakers.Voiceprint {
	prints := map[string][]speakers.Voiceprint{}
	var model string
	var print []byte
	tx.each([]any{&model, &print}, func() { prints[model] = append(prints[model], print) },
		`SELECT DISTINCT model, print FROM samples JOIN sample_prints ON sample = id
		WHERE speaker = ? AND NOT withdrawn AND length(print) > 0 ORDER BY print`, speaker)
	return prints
}
