//go:build linux

package main

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"indexd/pipeline/audio"
)

// wordScore is what the corpus's scorer prints.
type wordScore struct {
	WER      float64 `json:"wer"`
	Invented int     `json:"invented"`
}

// recognition times speech recognition on one core, beside other recognisers.
func (b *bench) recognition() {
	if b.Whisper == "" {
		return
	}
	set := filepath.Join(b.Corpus, "words")
	dir := b.cached("words", func(dir string) {
		originals := must(filepath.Glob(filepath.Join(set, "programmes", "*.opus")))
		for _, original := range originals[:min(len(originals), 2*b.repeats)] {
			check(audio.WriteFile(filepath.Join(dir, strings.TrimSuffix(filepath.Base(original), "opus")+"wav"), b.samples(original)))
		}
	})
	files, seconds := must(filepath.Glob(filepath.Join(dir, "*.wav"))), float64(folderSize(dir))/audio.WAVSampleSize/audio.Rate
	add := func(name string, u usage, out string) {
		var score wordScore
		check(json.Unmarshal(b.execute(filepath.Join(b.Corpus, "..", "tools", "score-words"), filepath.Join(set, "reference"), out).output, &score))
		b.add(recognitionRows, name, duration(u.cpu), text("%.0f", seconds/u.cpu), megabytes(u.memory), text("%.1f", score.WER), text("%d", score.Invented))
	}
	data, out := b.temporary(), b.temporary()
	check(os.WriteFile(filepath.Join(data, "indexd.yaml"), must(json.Marshal(map[string]string{"whisper": b.Whisper, "network": b.Network})), 0o600))
	analyze := append([]string{b.indexd(), "--data", data, "analyze", "--format", "vtt", "--out", out}, files...)
	speakers := b.execute(onCores(1, analyze...)...)
	both := b.execute(onCores(1, append(analyze, "--words")...)...)
	words := usage{cpu: both.cpu - speakers.cpu, memory: both.memory}
	add("`analyze --words`, with finding the speakers", both, out)
	add("The same, less `analyze` alone", words, out)
	b.target(wordTargets, "Recognition: memory of one worker", megabytes(both.memory), "≤ 1,000 MB", both.memory <= 1000)
	for _, name := range slices.Sorted(maps.Keys(b.Recogniser)) {
		out := b.temporary()
		title, u := b.runPeer(name, b.Recogniser[name], dir, out)
		add(title, u, out)
		b.target(wordTargets, "Recognition against "+name, text("%.2f times as fast", u.cpu/words.cpu), "≥ 1.5; the goal is 2", u.cpu >= 1.5*words.cpu)
	}
}
