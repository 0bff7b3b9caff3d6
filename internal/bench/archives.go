//go:build linux

package main

import (
	"crypto/sha256"
	"database/sql"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"indexd/internal/archive"
	"indexd/internal/catalog"
	"indexd/internal/contract"
	"indexd/internal/folders"
	"indexd/internal/ingest"
	"indexd/internal/job"
	"indexd/internal/names"
	"indexd/internal/timeline"
	"indexd/pipeline"
	"indexd/pipeline/audio"
	"indexd/speakers"
)

// Every generated recording lasts an hour. Its last two voices are a close call and a stranger.
const (
	namedVoices   = 30
	voicesPerHour = namedVoices + 2
	turnsPerVoice = 4
	// In one recording of so many, the stranger is the newcomer, whom the benchmark enrols.
	newcomerEvery = 4
	// The other strangers each come back in so many recordings.
	strangerVisits = 5
	airedEvery     = 2 * time.Hour
)

var (
	firstAired = time.Date(2002, 1, 1, 0, 0, 0, 0, time.UTC)
	stations   = []string{"P1", "P2", "P3", "P4"}
	titles     = []string{"News", "Morning Report", "Debate", "Culture Hour", "Sport", "Farming Today", "Late Talk"}
	syllables  = []string{"ba", "del", "fi", "gor", "ha", "jun", "ke", "lom", "mi", "nar", "o", "pel", "ri", "sun", "ta", "vik", "wen"}
)

// nameOf gives speakers distinct names, of which many share the first.
func nameOf(speaker int) string {
	word := func(n, length int) (text string) {
		for range length {
			text, n = text+syllables[n%len(syllables)], n/len(syllables)
		}
		return string(text[0]-'a'+'A') + text[1:]
	}
	return word(speaker*7, 2) + " " + word(speaker*7919, 4)
}

// skewed draws a speaker with a chance of about one over their rank, as in Zipf's law.
func (b *bench) skewed(random *rand.Rand) int {
	return int(math.Round(0.5 * math.Pow(2*float64(b.speakers)+1, random.Float64())))
}

func airedAt(hour int) time.Time { return firstAired.Add(time.Duration(hour) * airedEvery) }

// generated is a folder with an archive of so many hours: its data folder, and its watched folders
// of empty files. It holds no voiceprints, so it outlasts a change of model.
func (b *bench) generated(hours int) string {
	return b.cached(fmt.Sprintf("archive-%d-%s", hours, b.schema()), func(dir string) { b.generate(dir, hours) })
}

func (b *bench) generate(dir string, hours int) {
	data := filepath.Join(dir, "data")
	b.writeCatalog(data, func(tx *catalog.Tx) {
		for speaker := 1; speaker <= b.speakers; speaker++ {
			addSpeaker(tx, speaker)
		}
		catalog.Enrolled.Set(tx, int64(b.speakers))
	})
	options := archive.Options{Data: data, Folders: b.foldersOf(dir)}
	a := must(archive.Open(b.ctx, options))
	defer a.Close()
	const batchSize = 500
	for first := 0; first < hours; first += batchSize {
		var batch []ingest.Analysed
		for hour := first; hour < min(hours, first+batchSize); hour++ {
			batch = append(batch, b.generatedHour(dir, hour))
		}
		check(a.Store.Add(b.ctx, batch))
	}
	// Linking would take hours, and its outcome is known: a chain's ID is its first voice's.
	b.alter(data, func(tx *sql.Tx) {
		must(tx.Exec(`UPDATE voices SET chain = CASE WHEN id % ?1 != 0 THEN id WHEN recording % ?2 = 1 THEN ?1
				ELSE ((recording - 1) % ?3 + 1) * ?1 END`, voicesPerHour, newcomerEvery, max(1, hours/strangerVisits/newcomerEvery)*newcomerEvery))
		must(tx.Exec("DELETE FROM stale_chains WHERE chain % ? != 0", voicesPerHour))
	})
	check(a.Settle(b.ctx))
	must(a.Review.Recurring(b.ctx, false, contract.Page{}))
}

func (b *bench) foldersOf(generated string) []folders.Settings {
	watched := []folders.Settings{{Path: b.incoming()}}
	for _, station := range stations {
		watched = append(watched, folders.Settings{Path: filepath.Join(generated, station), Station: station, Zone: "UTC"})
	}
	return watched
}

func addSpeaker(tx *catalog.Tx, number int) (id int64) {
	name := nameOf(number)
	return tx.PutSpeaker(catalog.Speaker{UID: name, Name: name, Group: fmt.Sprint("Party ", number%12)}, []string{names.Key(name)})
}

func (b *bench) generatedHour(dir string, hour int) ingest.Analysed {
	random, aired := rand.New(rand.NewPCG(uint64(hour), 1)), airedAt(hour)
	name := titles[random.IntN(len(titles))] + aired.Format(" 2006-01-02_1504.wav")
	path := filepath.Join(dir, stations[random.IntN(len(stations))], aired.Format("2006/01"), name)
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	if _, err := os.Stat(path); err != nil {
		check(os.WriteFile(path, []byte("no audio"), 0o600))
	}
	info := must(os.Stat(path))

	const seconds, slots = 3600, voicesPerHour * turnsPerVoice
	analysis := &pipeline.Analysis{Model: speakers.Default().ID(), Duration: seconds, Voices: make([]pipeline.Voice, voicesPerHour), Loudness: make([]byte, seconds)}
	for second := range analysis.Loudness {
		analysis.Loudness[second] = byte(60 + random.IntN(16))
	}
	// Each voice's turns fall in one stretch of the hour, among those of three others.
	for slot := range slots {
		voice := &analysis.Voices[slot/(4*turnsPerVoice)*4+slot%4]
		start := float64(slot) * seconds / slots
		voice.Turns = append(voice.Turns, timeline.Turn{Span: timeline.Span{Start: start, End: start + 3 + 25*random.Float64()}})
	}
	candidates, present := make([][]speakers.Candidate, voicesPerHour), []int{}
	for voice := 0; voice <= namedVoices; {
		if speaker := b.skewed(random); !slices.Contains(present, speaker) {
			// At the log of the prior, a name is as likely as not.
			score := math.Log(float64(speakers.PriorPeople(b.speakers)))
			if voice < namedVoices {
				score += 1.5 + 10*random.Float64()
			}
			candidates[voice] = []speakers.Candidate{{Speaker: int64(speaker), Score: score}}
			present, voice = append(present, speaker), voice+1
		}
	}
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	result := &job.Result{Analysis: analysis, Fingerprint: audio.Fingerprint{Sum: sum, Opening: sum}}
	return ingest.Analysed{Path: path, Size: info.Size(), Modified: info.ModTime(), Result: result, Candidates: candidates}
}

// schema is a digest of the catalog's tables, so that a change to them makes new archives.
func (b *bench) schema() string {
	return once(b, "schema", func() string {
		data := b.temporary()
		b.writeCatalog(data, func(*catalog.Tx) {})
		var text []byte
		b.alter(data, func(tx *sql.Tx) { check(tx.QueryRow("SELECT group_concat(sql) FROM sqlite_schema").Scan(&text)) })
		return fmt.Sprintf("%.4x", sha256.Sum256(text))
	})
}

func catalogIn(data string) string { return filepath.Join(data, "catalog.db") }

func (b *bench) writeCatalog(data string, change func(*catalog.Tx)) {
	check(os.MkdirAll(data, 0o700))
	c := must(catalog.Open(b.ctx, catalogIn(data)))
	defer c.Close()
	check(c.Write(b.ctx, func(tx *catalog.Tx) error { change(tx); return nil }))
}

// alter changes a catalog in ways that the product has no use for.
func (b *bench) alter(data string, change func(*sql.Tx)) {
	db := must(sql.Open("sqlite", catalogIn(data)+"?_pragma=synchronous(OFF)&_pragma=cache_size(-200000)"))
	defer db.Close()
	tx := must(db.BeginTx(b.ctx, nil))
	change(tx)
	check(tx.Commit())
}
