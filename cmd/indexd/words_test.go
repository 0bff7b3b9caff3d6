package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"indexd/internal/contract"
	"indexd/internal/network/networktest"
	"indexd/internal/subtitles"
	"indexd/internal/testkit"
	"indexd/pipeline/audio"
)

type wordScore struct {
	WER          float64 `json:"wer"`
	WrongSpeaker float64 `json:"wrong_speaker"`
	Invented     int     `json:"invented"`
}

// scoreWords analyses a programme of the words set, which may have subtitles beside it by now, and scores the result.
func (s *site) scoreWords(programme string) (score wordScore) {
	s.Helper()
	name, out, reference := strings.TrimSuffix(filepath.Base(programme), ".wav")+".vtt", s.TempDir(), s.TempDir()
	testkit.Copy(s, testkit.Corpus(s, "words", "reference", name), filepath.Join(reference, name))
	s.run("analyze", programme, "--words", "--format", "vtt", "--out", out)
	cues, err := subtitles.ReadFile(filepath.Join(out, name))
	if err == nil {
		err = json.Unmarshal(testkit.Run(s, "python3", testkit.Shared(s, "tools/score-words"), reference, out), &score)
	}
	if err != nil {
		s.Fatal(err)
	}
	for _, cue := range cues {
		if cue.Length() > 10_000 {
			s.Errorf("a cue of more than 10 s: %v", cue)
		}
	}
	return score
}

func TestAProgrammeIsTranscribedBySpeakerFromSpeechAndFromLateSubtitles(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	programme := filepath.Join(s.watched, "words-02.wav")
	testkit.Copy(t, testkit.WAV(t, "words", "programmes", "words-02"), programme)
	if _, err := s.try("analyze", "--words", programme); err == nil || !strings.Contains(err.Error(), "indexd models get --words") {
		t.Errorf("with no Whisper and no subtitles: %v", err)
	}
	// With all files at hand, nothing is asked of the hub.
	s.run("models", "get", "--words", "--from", networktest.Dir(t), "--from", networktest.Whisper(t), "--hub", "none")
	for _, reader := range []string{"6241", "1630", "174", "1272", "652"} {
		s.run("enroll", "reader-"+reader, testkit.WAV(t, "newsroom", "enrol", "reader-"+reader, "clip"))
	}
	if score := s.scoreWords(programme); score.WER > 16 || score.WrongSpeaker > 5 || score.Invented > 0 {
		t.Errorf("recognised: %+v", score)
	}

	cues, err := subtitles.ReadFile(testkit.Corpus(t, "words", "reference", "words-02.vtt"))
	if err != nil {
		t.Fatal(err)
	}
	var late strings.Builder
	for i := 0; i < len(cues); i++ {
		cue := cues[i]
		if i%3 == 0 && i+1 < len(cues) && cues[i+1].Start-cue.End < 1000 {
			i++
			cue.End, cue.Lines = cues[i].End, []string{cue.Lines[0] + " " + cues[i].Lines[0]}
		}
		late.WriteString(srtCue(cue.Start+500, cue.End+500, cue.Lines[0]))
	}
	testkit.Write(t, filepath.Join(s.watched, "words-02.en.srt"), []byte(late.String()))
	s.configure("whisper: off")
	if score := s.scoreWords(programme); score.WER > 0 || score.WrongSpeaker > 8 {
		t.Errorf("supplied: %+v", score)
	}
}

func srtCue(start, end int64, text string) string {
	stamp := func(ms int64) string { return fmt.Sprintf("00:%02d:%02d,%03d", ms/60_000, ms/1000%60, ms%1000) }
	return fmt.Sprintf("1\n%s --> %s\n%s\n\n", stamp(start), stamp(end), text)
}

func TestMusicNoiseAndSilenceGiveNoWords(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.configure("whisper: " + networktest.Whisper(t))
	silence, noise := filepath.Join(s.watched, "silence.wav"), filepath.Join(s.watched, "noise.wav")
	testkit.Write(t, silence, audio.EncodeWAV(make([]float32, 20*audio.Rate)))
	testkit.FFmpeg(t, "-f", "lavfi", "-i", "anoisesrc=d=30:c=pink", noise)
	for _, file := range []string{silence, noise, testkit.WAV(t, "train", "music", "Leaving_Millie_live_piano"), testkit.WAV(t, "train", "noise", "dog_bark_1-59513-A")} {
		if got := s.run("analyze", "--words", "--format", "vtt", file); got != "WEBVTT\n" {
			t.Errorf("%s: %s", file, got)
		}
	}
}

func TestAWorkerRecognisesGermanAndReadsASubtitleTrackForADaemonThatHasNoWhisper(t *testing.T) {
	c := newCluster(t, server.Options{})
	table := filepath.Join(c.watched, "table.wav")
	testkit.Copy(t, testkit.WAV(t, "studio", "programmes", "table-01"), table)
	speech, text := filepath.Join(t.TempDir(), "speech.wav"), filepath.Join(t.TempDir(), "text.srt")
	cut(t, "programmes/news-01", 30, 50, speech)
	testkit.Write(t, text, []byte(srtCue(2000, 5000, "Inside the file")))
	testkit.FFmpeg(t, "-i", speech, "-i", text, "-c:a", "flac", filepath.Join(c.watched, "film.mkv"))
	d, machine := c.daemon(), newSite(t)
	c.worker(1, c.watched)
	d.await("the track is found", func() bool { return fetch[contract.Results](d, "/search?said=inside").Total == 1 })
	if status := d.awaitFiles(contract.Counts{Indexed: 2}); status.Recognition != nil {
		t.Errorf("with no Whisper anywhere: %+v", status.Recognition)
	}

	machine.run("models", "get", "--words", "--from", networktest.Whisper(t), "--from", networktest.Dir(t), "--hub", "none")
	machine.start("worker", "--nats", c.url, c.watched)
	d.await("the table has words", func() bool {
		r := fetch[contract.Status](d, "/status").Recognition
		return r != nil && r.Recordings == 0
	})
	found := printed[contract.Results](c.site, "search", "--said", `"das fur tuten"`)
	if found.Total != 1 || found.Hits[0].Path != table || found.Words.TranscribedSeconds < 60 {
		t.Errorf("found %+v", found)
	}
	if _, err := c.try("words", "transcribe", filepath.Join(c.watched, "film.mkv")); err == nil || !strings.Contains(err.Error(), "has subtitles") {
		t.Errorf("asking for what has subtitles: %v", err)
	}
	change[contract.Requested](d, "POST /transcribe", contract.Transcribe{RecordingID: found.Hits[0].RecordingID})
}

func TestWordsReachEveryExportAsTextAndOutlastABackup(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	programme := filepath.Join(s.watched, tuesday)
	cut(t, "programmes/news-01", 8, 40, programme)
	testkit.Write(t, strings.TrimSuffix(programme, "wav")+"vtt", []byte("WEBVTT\n\n00:01.000 --> 00:04.000\nfirst words\n\n00:05.000 --> 00:08.000\nmisheard\n"))
	before := snapshot(t, s.watched)
	s.run("reindex")
	s.run("correct", "assign", ada, "--recording", programme, "--span", "0-9")
	const typed = `=1+1 <b>bold</b> --> & "more"`
	s.run("words", "correct", programme, "--span", "5-8", typed)
	for format, want := range map[string]string{
		"vtt":  "00:00:05.000 --> 00:00:08.000\n<v Ada Okafor>=1+1 &lt;b&gt;bold&lt;/b&gt; --&gt; &amp; \"more\"</v>\n",
		"srt":  "1\n00:00:01,000 --> 00:00:04,000\nAda Okafor: first words\n\n2\n00:00:05,000 --> 00:00:08,000\n=1+1 ‹b›bold‹/b› --› & \"more\"\n",
		"txt":  "[0:01] Ada Okafor\nfirst words " + typed + "\n",
		"json": `"text":"first words"`,
	} {
		if got := s.run("export", "recording", programme, "--format", format); !strings.Contains(got, want) {
			t.Errorf("%s: %s", format, got)
		}
	}
	for want, args := range map[string][]string{"'" + typed: {"--said", "bold"}, "first words " + typed: {"ada"}} {
		rows, err := csv.NewReader(strings.NewReader(s.run(append([]string{"export", "search"}, args...)...))).ReadAll()
		var texts []string
		for _, row := range rows {
			texts = append(texts, row[len(row)-1])
		}
		if got := strings.TrimSpace(strings.ReplaceAll(strings.Join(texts, " "), "s '=", "s =")); err != nil || got != "text "+want {
			t.Errorf("%v: %q, %v", args, got, err)
		}
	}
	if got := s.run("search", "ada", "--said", "FIRST"); !strings.Contains(got, "first words") {
		t.Errorf("search: %s", got)
	}

	backup, restored := filepath.Join(t.TempDir(), "backup.zip"), newSite(t)
	s.run("backup", backup)
	restored.run("restore", backup)
	restored.config = s.config
	if printed[contract.Results](restored, "search", "--said", "bold").Total != 1 {
		t.Error("the backup has lost the correction")
	}
	s.run("words", "undo", "1")
	if got := s.run("words", "show", programme); !strings.Contains(got, "misheard") {
		t.Errorf("after the undo: %s", got)
	}
	if snapshot(t, s.watched) != before {
		t.Error("the archive was touched")
	}
}
