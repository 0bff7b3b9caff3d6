//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"indexd/internal/eval"
	"indexd/internal/rttm"
	"indexd/internal/timeline"
	"indexd/pipeline/segment"
	"indexd/speakers"
)

// methods times each way to analyse, on one core and on the recording that the peers get.
func (b *bench) methods() {
	recording, nobody := b.recording(b.short), b.temporary()
	measure := func(name string, line []string) usage {
		u := b.execute(line...)
		b.addMethod(name, u, score(u.output, recording))
		return u
	}
	measure("indexd, on "+length(b.short), b.analyze(1, nobody, recording.Audio))
	measure("indexd in plain Go, with `GODEBUG=cpu.avx2=off`", append([]string{"env", "GODEBUG=cpu.avx2=off"}, b.analyze(1, nobody, recording.Audio)...))
	if b.Network != "" {
		neural := b.temporary()
		b.execute(b.indexd(), "--data", neural, "models", "get", "--from", b.Network)
		u := measure("indexd with the networks", b.analyze(1, neural, recording.Audio))
		expect(!bytes.Contains(u.output, []byte(speakers.Default().ID())), "the network was not used")
	}
	for _, name := range segment.Names() {
		if name != segment.Auto {
			measure("indexd with `--segmenter "+name+"`", b.analyze(1, nobody, "--segmenter", name, recording.Audio))
		}
	}
}

func (b *bench) addMethod(name string, u usage, accuracy *eval.Report) {
	b.add(methodRows, name, duration(u.cpu), text("%.0f", float64(b.short)/u.cpu), megabytes(u.memory), text("%.1f", *accuracy.DER))
}

// peers runs other diarizers. Each writes OUT_DIR/<stem>.rttm for the WAV files in WAV_DIR.
func (b *bench) peers() {
	recording := b.recording(b.short)
	for _, name := range slices.Sorted(maps.Keys(b.Peer)) {
		out := b.temporary()
		name, u := b.runPeer(name, b.Peer[name], filepath.Dir(recording.Audio), out)
		voices := map[string]eval.Voice{}
		for _, turn := range must(rttm.Read(bytes.NewReader(must(os.ReadFile(filepath.Join(out, recording.Name+".rttm")))))) {
			voices[turn.Label] = eval.Voice{Turns: append(voices[turn.Label].Turns, timeline.Turn{Span: timeline.Span{Start: turn.Start, End: turn.End}})}
		}
		scorer := eval.NewScorer(nil)
		scorer.Add(recording, slices.Collect(maps.Values(voices)))
		b.addMethod(name, u, scorer.Report())
	}
}

// runPeer runs another program on one core. If its last line is JSON with cpu_s, that is its time, so that it can
// leave its start-up out.
func (b *bench) runPeer(name, program, wavDir, outDir string) (title string, u usage) {
	u = b.execute(onCores(1, program, wavDir, outDir)...)
	var own struct {
		CPU float64 `json:"cpu_s"`
	}
	lines := strings.Split(strings.TrimSpace(string(u.output)), "\n")
	if json.Unmarshal([]byte(lines[len(lines)-1]), &own) == nil && own.CPU > 0 {
		name, u.cpu = name+", without its start-up", own.CPU
	}
	return name, u
}
