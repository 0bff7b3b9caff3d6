//go:build linux

package main

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"indexd/internal/contract"
	"indexd/internal/ingest"
	"indexd/internal/timeline"
)

// Every generated hour has as many words as an hour of steady talk, drawn by Zipf's law.
const (
	wordsPerHour   = 9000
	wordsPerCue    = 12
	vocabularySize = 100_000
)

// cue is a subtitle, and the speaker of the turn that it lies in.
type cue struct {
	timeline.Span
	speaker int64
	words   []string
}

// wordOf is shorter for a commoner word, which has a lower rank.
func wordOf(rank int) (word string) {
	for ; rank > 0; rank = (rank - 1) / len(syllables) {
		word += syllables[(rank-1)%len(syllables)]
	}
	return word
}

func cuesOf(file ingest.Analysed, hour int) (cues []cue) {
	random, talk := rand.New(rand.NewPCG(uint64(hour), 2)), 0.0
	voices := file.Result.Analysis.Voices
	for _, voice := range voices {
		talk += voice.Seconds()
	}
	for i, voice := range voices {
		for _, turn := range voice.Turns {
			count := max(1, math.Round(turn.Seconds()/talk*wordsPerHour/wordsPerCue))
			for n := range int(count) {
				c := cue{Span: timeline.Span{Start: turn.Start + turn.Seconds()*float64(n)/count, End: turn.Start + turn.Seconds()*float64(n+1)/count}}
				if i < namedVoices {
					c.speaker = file.Candidates[i][0].Speaker
				}
				for range wordsPerCue {
					c.words = append(c.words, wordOf(int(math.Round(0.5*math.Pow(2*vocabularySize, random.Float64())))))
				}
				cues = append(cues, c)
			}
		}
	}
	return cues
}

func writeSubtitles(path string, cues []cue) {
	var text bytes.Buffer
	stamp := func(seconds float64) string {
		return fmt.Sprintf("00:%02d:%06.3f", int(seconds)/60, math.Mod(math.Floor(seconds*1000)/1000, 60))
	}
	for i, c := range cues {
		line := strings.Join(c.words, " ")
		fmt.Fprintf(&text, "%d\n%s --> %s\n%s%s.\n\n", i+1, stamp(c.Start), stamp(min(c.End, 3599.9)), strings.ToUpper(line[:1]), line[1:])
	}
	check(os.WriteFile(path, text.Bytes(), 0o600))
}

// words gives a generated archive an SRT file for each hour, has the daemon read them, and searches.
func (b *bench) words() {
	hours := b.compared
	dir := b.cached(fmt.Sprintf("words-%d-%s", hours, b.schema()), func(dir string) {
		b.generate(dir, hours)
		data := filepath.Join(dir, "data")
		before := folderSize(data)
		for hour := range hours {
			file := b.generatedHour(dir, hour)
			writeSubtitles(strings.TrimSuffix(file.Path, "wav")+"srt", cuesOf(file, hour))
		}
		d := b.serve(data, b.foldersOf(dir))
		seconds := timed(func() { d.await(atRest) })
		cpu, memory := d.cpu(), d.peakMemory()
		check(d.stop())
		check(os.WriteFile(filepath.Join(dir, "figures"), fmt.Append(nil, before, seconds, cpu, memory), 0o600))
	})
	var before int64
	var reading usage
	must(fmt.Sscan(string(must(os.ReadFile(filepath.Join(dir, "figures")))), &before, &reading.wall, &reading.cpu, &reading.memory))
	data := b.temporary()
	check(os.CopyFS(data, os.DirFS(filepath.Join(dir, "data"))))
	added := float64(folderSize(data)-before) / 1e6 / float64(hours)
	b.target(wordTargets, "Data folder: what words add", text("%.2f MB per hour", added), "≤ 1 MB", added <= 1)
	b.add(featureRows, text("Reading and indexing %d hours of SRT files", hours), duration(reading.wall)+", "+duration(reading.cpu)+" of CPU, "+megabytes(reading.memory))

	d := b.serve(data, b.foldersOf(dir))
	d.await(atRest)
	b.askForWords(d, dir, hours)
	check(d.stop())
	b.add(featureRows, text("`search --said` with no daemon, %d hours", hours), duration(d.run("search", nameOf(10), "--said", wordOf(500)).wall))
}

// askForWords searches for what someone has said, so people and words are asked for as often as they are heard.
func (b *bench) askForWords(d *daemon, dir string, hours int) {
	random := rand.New(rand.NewPCG(5, 6))
	quoted := func(length int) (speaker, said string) {
		for {
			hour := random.IntN(hours)
			cues := cuesOf(b.generatedHour(dir, hour), hour)
			if c := cues[random.IntN(len(cues))]; c.speaker != 0 {
				return fmt.Sprint("&speaker_id=", c.speaker), "said=" + url.QueryEscape(`"`+strings.Join(c.words[random.IntN(wordsPerCue-length+1):][:length], " ")+`"`)
			}
		}
	}
	phrase := func() string {
		speaker, said := quoted(2 + random.IntN(3))
		return said + speaker
	}
	var results contract.Results
	check(d.Get(b.ctx, "/search?"+phrase(), nil, &results))
	expect(len(results.Hits) > 0 && len(results.Hits[0].Turns[0].Marks) > 0, "a phrase that was said is not found")
	commonest := "/api/v1/search?speaker_id=1&said=" + url.QueryEscape(`"`+wordOf(1)+" "+wordOf(2)+`"`)
	var pooled []float64
	for i, r := range []request{
		{name: "API: a phrase with a speaker", address: func() string { return "/api/v1/search?" + phrase() }},
		{name: "Page: a phrase with a speaker", address: func() string { return "/?" + phrase() }},
		{name: "API: the same in one year", address: func() string { return "/api/v1/search?from=2002&to=2002&" + phrase() }},
		{name: "API: the same at a time of day", address: func() string { return "/api/v1/search?time_from=06:30&time_to=09:00&" + phrase() }},
		{name: "API: a word with a speaker", address: func() string { speaker, said := quoted(1); return "/api/v1/search?" + said + speaker }},
		{name: "API: a phrase by anyone", address: func() string { _, said := quoted(2 + random.IntN(3)); return "/api/v1/search?" + said }},
		{name: "API: the two commonest words by the commonest speaker", address: func() string { return commonest }},
		{name: "Page: a recording with its transcript", address: func() string { return fmt.Sprint("/recordings/", 1+random.IntN(hours)) }},
	} {
		times := make([]float64, 30*b.repeats)
		for n := range times {
			times[n] = d.fetch(r.address())
		}
		if b.add(wordRequestRows, r.name, duration(percentile(times, 50)), duration(percentile(times, 95)), text("%d", len(times))); i < 2 {
			pooled = slices.Concat(pooled, times)
		}
	}
	p95 := percentile(pooled, 95)
	b.target(wordTargets, text("A phrase with a speaker, over %d hours of words", hours), "p95 "+duration(p95), "≤ 100 ms", p95 <= 0.1)
	b.add(featureRows, text("A correction and its undoing, %d hours of words", hours), duration(timed(func() {
		check(d.Send(b.ctx, http.MethodPost, "/decisions", map[string]any{"action": contract.Nobody, "voice_id": 1}, nil))
		check(d.Send(b.ctx, http.MethodDelete, "/decisions/latest", nil, nil))
	})))
}
