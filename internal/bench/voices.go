//go:build linux

package main

import (
	"cmp"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"indexd/internal/catalog"
	"indexd/internal/eval"
	"indexd/pipeline"
	"indexd/pipeline/audio"
	"indexd/speakers"
)

// strangers is a folder of clips of different people, none of whom is in the newsroom.
func (b *bench) strangers() string {
	const class, speaker, seconds = 1, 2, 6
	return b.cached("strangers", func(dir string) {
		taken := map[string]bool{}
		for line := range strings.Lines(string(must(os.ReadFile(filepath.Join(b.Corpus, "train", "files.tsv"))))) {
			fields := strings.Split(strings.TrimSpace(line), "\t")
			if len(fields) <= seconds || fields[class] != "speech" || taken[fields[speaker]] || len(taken) == b.speakers/10 {
				continue
			}
			if must(strconv.ParseFloat(fields[seconds], 64)) >= 8 {
				taken[fields[speaker]] = true
				samples := b.samples(filepath.Join(b.Corpus, "train", fields[0]))
				check(audio.WriteFile(filepath.Join(dir, fmt.Sprint(len(taken), ".wav")), samples[:min(len(samples), 12*audio.Rate)]))
			}
		}
	})
}

// printsOf gives the voiceprints of those clips that have enough speech.
func (b *bench) printsOf(clips []audio.Samples) (prints []speakers.Voiceprint) {
	for _, clip := range clips {
		if sample, err := pipeline.MainVoice(b.ctx, speakers.Default(), &clip); !errors.Is(err, pipeline.ErrTooLittleSpeech) {
			prints = append(prints, must(sample, err).Print)
		}
	}
	expect(len(prints) > 0, "none of %d clips has enough speech", len(clips))
	return prints
}

// strangerPrint stands for a generated person. The strangers are used over and over.
func (b *bench) strangerPrint(person int) speakers.Voiceprint {
	prints := once(b, "strangers", func() []speakers.Voiceprint {
		var clips []audio.Samples
		for _, path := range must(filepath.Glob(filepath.Join(b.strangers(), "*.wav"))) {
			clips = append(clips, b.samples(path))
		}
		return b.printsOf(clips)
	})
	return prints[person%len(prints)]
}

func (b *bench) enrolFolder() string { return filepath.Join(b.Corpus, "newsroom", "enrol") }

// newcomer is a reader of the newsroom, with a clip to enrol and the voiceprints of their turns.
type newcomer struct {
	clip   string
	prints []speakers.Voiceprint
}

// newcomer chooses, of the four readers with most turns, the one whose turns score best. Among
// thousands of speakers a name needs a high score, and the benchmark must time the writing of names.
func (b *bench) newcomer() newcomer {
	return once(b, "newcomer", func() (best newcomer) {
		programmes, turns := b.programmes(), map[string]int{}
		for _, programme := range programmes {
			for _, turn := range programme.Turns {
				turns[turn.Label]++
			}
		}
		people, bestScore := must(eval.ReadPeople(b.enrolFolder())), math.Inf(-1)
		slices.SortStableFunc(people, func(a, b eval.Person) int { return cmp.Compare(turns[b.Name], turns[a.Name]) })
		for _, person := range people[:4] {
			var clips []audio.Samples
			for _, programme := range programmes {
				for _, turn := range programme.Turns {
					if turn.Label == person.Name {
						clips = append(clips, must(audio.ReadAll(b.ctx, programme.Audio, audio.Options{Start: turn.Start, End: turn.End})))
					}
				}
			}
			own, prints, score := b.printsOf([]audio.Samples{b.samples(person.Files[0])})[0], b.printsOf(clips), 0.0
			for _, print := range prints {
				score += must(speakers.Default().Compare(own, print)) / float64(len(prints))
			}
			if score > bestScore {
				best, bestScore = newcomer{person.Files[0], prints}, score
			}
		}
		return best
	})
}

// enrolled is a data folder with the newsroom's speakers, and with strangers up to a total.
func (b *bench) enrolled(total int) string {
	return once(b, fmt.Sprint("enrolled ", total), func() string {
		data := b.temporary()
		if total == 0 {
			u := b.execute(b.indexd(), "--data", data, "enroll", "--from", b.enrolFolder())
			b.add(featureRows, "`enroll --from`, the newsroom's speakers", duration(u.wall))
			return data
		}
		check(os.CopyFS(data, os.DirFS(b.enrolled(0))))
		b.writeCatalog(data, func(tx *catalog.Tx) {
			for number := tx.SpeakerCount() + 1; number <= total; number++ {
				b.giveVoice(tx, addSpeaker(tx, number))
			}
			tx.RecountEnrolled()
		})
		return data
	})
}

// copyOf gives a data folder of a generated archive to work on, as if the built-in model had made it.
func (b *bench) copyOf(hours int) string {
	data := b.temporary()
	check(os.CopyFS(data, os.DirFS(filepath.Join(b.generated(hours), "data"))))
	b.writeCatalog(data, func(tx *catalog.Tx) {
		for speaker := 1; speaker <= b.speakers; speaker++ {
			b.giveVoice(tx, int64(speaker))
		}
	})
	b.alter(data, func(tx *sql.Tx) {
		must(tx.Exec("UPDATE recordings SET model = ?1 WHERE model != ?1", speakers.Default().ID()))
		// The generated labels stand for the outcome of scoring.
		must(tx.Exec("UPDATE speakers SET scored_to = NULL"))
	})
	return data
}

// giveVoice enrols a stranger's voiceprint for a speaker. The sample's audio is left empty.
func (b *bench) giveVoice(tx *catalog.Tx, speaker int64) {
	model, print, wav := speakers.Default().ID(), b.strangerPrint(int(speaker)), audio.WAVHeader(0)
	sample := tx.PutSample(catalog.Sample{Speaker: speaker, Digest: fmt.Sprintf("%x", sha256.Sum256(wav))})
	tx.PutSampleAudio(sample, wav)
	tx.PutSamplePrint(sample, model, print)
	tx.SetSpeakerPrints(speaker, map[string]speakers.Voiceprint{model: print})
}

// addVoiceprints gives a real voiceprint to every voice of a generated archive.
func (b *bench) addVoiceprints(data string, hours int) {
	newcomer, random := b.newcomer(), rand.New(rand.NewPCG(1, 2))
	for first := 0; first < hours; first += 500 {
		b.alter(data, func(tx *sql.Tx) {
			insert := must(tx.Prepare("INSERT INTO voiceprints VALUES (?, ?)"))
			defer insert.Close()
			for voice := first*voicesPerHour + 1; voice <= min(hours, first+500)*voicesPerHour; voice++ {
				print := b.strangerPrint(b.skewed(random))
				if voice%(newcomerEvery*voicesPerHour) == voicesPerHour {
					print = newcomer.prints[random.IntN(len(newcomer.prints))]
				}
				must(insert.Exec(voice, []byte(print)))
			}
		})
	}
}
