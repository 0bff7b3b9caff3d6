//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"runtime"

	"golang.org/x/sys/unix"

	"indexd/internal/eval"
	"indexd/internal/timeline"
	"indexd/pipeline/audio"
)

// onCores starts a command line that may use only so many cores.
func onCores(count int, line ...string) []string {
	var allowed unix.CPUSet
	check(unix.SchedGetaffinity(0, &allowed))
	list := ""
	for core, left := 0, min(count, allowed.Count()); left > 0; core++ {
		if allowed.IsSet(core) {
			list, left = fmt.Sprint(list, ",", core), left-1
		}
	}
	return append([]string{"taskset", "-c", list[1:]}, line...)
}

// analyze is the command line that analyses and labels against a data folder.
func (b *bench) analyze(cores int, data string, args ...string) []string {
	return onCores(cores, append([]string{b.indexd(), "--data", data, "analyze", "--format", "json"}, args...)...)
}

// plainHour is the analysis that the others are compared with.
func (b *bench) plainHour(cores int) usage {
	return once(b, fmt.Sprint("hour on ", cores), func() usage { return b.best(b.analyze(cores, b.enrolled(0), b.recording(b.hour).Audio)...) })
}

func (b *bench) analysis() {
	y := b.best(onCores(1, "ffmpeg", "-v", "error", "-threads", "1", "-i", b.encoded(mp3), "-ac", "1", "-ar", "16000", "-f", "null", "-")...).cpu
	hour := float64(b.hour)
	b.add(analysisTargets, "The yardstick Y, for "+length(b.hour), text("%s of CPU, %.0f times real time", duration(y), hour/y), "", "")
	judge := func(work string, u usage, limit float64) {
		b.target(analysisTargets, work, text("%.2f Y, %.0f times real time per core", u.cpu/y, hour/u.cpu), text("≤ %.1f Y", limit), u.cpu <= limit*y)
	}
	people := len(must(eval.ReadPeople(b.enrolFolder())))
	judge(text("`analyze` of 16 kHz WAV, %d speakers enrolled", people), b.plainHour(1), 0.5)
	judge("The same from 48 kHz 24-bit stereo WAV", b.best(b.analyze(1, b.enrolled(0), b.encoded(studioWAV))...), 0.8)
	judge("The same from MP3", b.best(b.analyze(1, b.enrolled(0), b.encoded(mp3))...), 1.7)
}

func (b *bench) library() {
	with := func(speakers int) usage {
		return b.best(b.analyze(1, b.enrolled(speakers), b.recording(b.hour).Audio)...)
	}
	tenth, full := with(b.speakers/10), with(b.speakers)
	more := full.cpu/b.plainHour(1).cpu - 1
	b.target(analysisTargets, text("16 kHz WAV, %d speakers enrolled", b.speakers), text("%+.0f%% of CPU", 100*more), "≤ +20%", more <= 0.2)
	b.growth("`analyze` of "+length(b.hour)+" on one core", text("%d → %d speakers", b.speakers/10, b.speakers), tenth, full)
}

func (b *bench) allProgrammes(cores int) usage {
	return once(b, fmt.Sprint("programmes on ", cores), func() usage {
		var files []string
		for _, programme := range b.programmes() {
			files = append(files, programme.Audio)
		}
		return b.best(b.analyze(cores, b.enrolled(0), files...)...)
	})
}

func (b *bench) cores() {
	expect(runtime.NumCPU() >= 2, "it needs two cores")
	judge := func(work string, on func(cores int) usage, least float64) {
		gain := on(1).wall / on(2).wall
		b.target(analysisTargets, work, text("%.2f times one core", gain), text("≥ %.1f", least), gain >= least)
	}
	judge(text("Two cores, %d files", len(b.programmes())), b.allProgrammes, 1.8)
	judge("Two cores, one file of "+length(b.hour), b.plainHour, 1.5)
}

func (b *bench) longRecording() {
	recording, work := b.recording(b.day), "A recording of "+length(b.day)
	u := b.execute(b.analyze(2, b.enrolled(0), recording.Audio)...)
	b.target(analysisTargets, work+": memory", megabytes(u.memory)+" resident", "≤ 300 MB", u.memory <= 300)
	more := u.cpu/float64(b.day)/(b.plainHour(2).cpu/float64(b.hour)) - 1
	b.target(analysisTargets, work+": CPU per hour", text("%+.0f%% against one of %s", 100*more, length(b.hour)), "≤ +20%", more <= 0.2)
	whole, apart := score(u.output, recording), score(b.allProgrammes(2).output, b.programmes()...)
	b.target(analysisTargets, work+": der", text("%.1f, and %.1f for its programmes apart", *whole.DER, *apart.DER), "≤ +3 points", *whole.DER <= *apart.DER+3)
	count := whole.Recordings[0]
	b.target(analysisTargets, work+": voices", text("%d for %d people", count.Voices, count.Speakers), "within a factor of 2",
		math.Abs(math.Log2(float64(count.Voices)/float64(count.Speakers))) <= 1)
	short := b.best(b.analyze(2, b.enrolled(0), b.recording(b.short).Audio)...)
	b.growth("`analyze` on two cores", length(b.short)+" → "+length(b.hour)+" → "+length(b.day), short, b.plainHour(2), u)
}

// score compares what analyze printed with the truth. It takes the voices as they are, without their names.
func score(output []byte, references ...*eval.Reference) *eval.Report {
	scorer, decoder := eval.NewScorer(nil), json.NewDecoder(bytes.NewReader(output))
	for _, reference := range references {
		var printed struct {
			Voices []struct{ Turns []timeline.Turn }
		}
		check(decoder.Decode(&printed))
		var voices []eval.Voice
		for _, voice := range printed.Voices {
			voices = append(voices, eval.Voice{Turns: voice.Turns})
		}
		scorer.Add(reference, voices)
	}
	return scorer.Report()
}

func (b *bench) startUp() {
	clip := filepath.Join(b.temporary(), "clip.wav")
	check(audio.WriteFile(clip, must(audio.ReadAll(b.ctx, b.recording(b.short).Audio, audio.Options{Start: 20, End: 30}))))
	median := func(data string) float64 {
		var times []float64
		for range 5 {
			times = append(times, b.execute(b.indexd(), "--data", data, "analyze", clip).wall)
		}
		return percentile(times, 50)
	}
	took := median(b.enrolled(0))
	b.target(analysisTargets, "`analyze` of 10 s, start to exit", duration(took), "≤ 0.3 s", took <= 0.3)
	b.add(featureRows, text("`analyze` of 10 s, %d speakers enrolled", b.speakers), duration(median(b.enrolled(b.speakers))))
}
