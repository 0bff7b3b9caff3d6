package archive

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"indexd/internal/catalog"
	. "indexd/internal/catalog/catalogtest"
	"indexd/internal/contract"
	"indexd/internal/lists"
	"indexd/internal/refusal"
	"indexd/internal/testkit"
	"indexd/internal/timeline"
)

// subtitle writes an SRT file with a cue for each line such as "1 4 some text".
func (r *rig) subtitle(name string, cues ...string) {
	var text strings.Builder
	for i, cue := range cues {
		var start, end int
		Must(fmt.Sscan(cue, &start, &end))
		fmt.Fprintf(&text, "%d\n00:%02d:%02d,000 --> 00:%02d:%02d,000\n%s\n\n", i+1, start/60, start%60, end/60, end%60, strings.SplitN(cue, " ", 3)[2])
	}
	testkit.Write(r.T, r.File(name), []byte(text.String()))
}

// said spells the passages that a search finds, as "speaker: text".
func (r *rig) said(query contract.Query) (texts []string) {
	results := r.search(query)
	Equal(r.T, "total", results.Total, len(results.Hits))
	for _, hit := range results.Hits {
		for _, turn := range hit.Turns {
			texts = append(texts, hit.Speaker+": "+turn.Text)
		}
	}
	slices.Sort(texts)
	return texts
}

func (r *rig) finds(words string, want ...string) {
	r.T.Helper()
	Equal(r.T, "found by "+words, r.said(contract.Query{Said: words}), want)
}

func (r *rig) passages(name string) []string {
	return lists.Map(r.recording(name).Transcript.Passages, func(p contract.Passage) string { return p.Label + ": " + p.Text })
}

// subtitled is a Talk whose first voice speaks from 0 to 10 s and from 30 to 40 s, and the second between.
func subtitled(t *testing.T, configure ...func(*Options)) *rig {
	r := newRig(t, configure...)
	r.Put("2019-03-05_0700.wav", Talk("one"))
	r.subtitle("2019-03-05_0700.srt", "0 5 The old Harbour", "5 10 is closed.", "12 20 Which harbour? Café René?", "30 40 The ferry still runs.")
	r.scan()
	return r
}

const talk = "2019-03-05_0700.wav"

func TestWordsAreFoundWithNoNameAndFollowEveryChangeOfName(t *testing.T) {
	r := subtitled(t)
	r.finds("HARBOUR", ": The old Harbour", ": Which harbour? Café René?")
	r.Name(talk, 0, "Ada")
	ben := r.Name(talk, 1, "Ben")
	Equal(t, "transcript", r.passages(talk), []string{"Ada: The old Harbour", "Ada: is closed.", "Ben: Which harbour? Café René?", "Ada: The ferry still runs."})
	Equal(t, "by Ada", r.said(contract.Query{Said: "harbour", Speaker: "Ada"}), []string{"Ada: The old Harbour"})
	r.finds(`"cafe rene"`, "Ben: Which harbour? Café René?")
	r.finds(`"harbour is closed"`, "Ada: The old Harbour", "Ada: is closed.")
	r.finds(`"harbour old"`)
	r.finds("the harb*", "Ada: The old Harbour")
	r.finds("closed ferry", "Ada: The ferry still runs.", "Ada: is closed.")
	r.finds("which ferry")
	r.finds(`"closed which harbour"`, "Ada: is closed.")
	Equal(t, "a phrase that Ada only begins", r.said(contract.Query{Said: `"closed which"`, Speaker: "Ada"}), nil)
	Equal(t, "a phrase over another's turn", r.said(contract.Query{Said: `"closed the ferry"`}), nil)

	r.Correct(contract.Assign, talk, 30, 40, "Cleo")
	r.finds("ferry", "Cleo: The ferry still runs.")
	Must(r.Labels.Undo(r.Ctx, ben.ID))
	r.finds("which", ": Which harbour? Café René?")
	Must(r.Library.Merge(r.Ctx, r.SpeakerID("Cleo"), r.SpeakerID("Ada")))
	Check(r.Settle(r.Ctx))
	r.finds("ferry", "Ada: The ferry still runs.")
	Equal(t, "repaired", Must(r.Check(r.Ctx)).Repaired, []string{})
}

func TestASearchForWordsObeysEveryFilterAndSaysWhatItCovers(t *testing.T) {
	r := subtitled(t)
	r.Put("2020-01-01_0700.wav", Talk("two"))
	r.scan()
	r.ScoreVoices(talk, "Ada", "Ben")
	r.ScoreVoices("2020-01-01_0700.wav", "Ada", "Ben")
	r.Correct(contract.Confirm, talk, 30, 40, "Ada")
	first, last := "Ada: The old Harbour", "Ada: The ferry still runs."
	for name, c := range map[string]struct {
		query       contract.Query
		want        []string
		talk, words float64
	}{
		"none":           {contract.Query{}, []string{last, first}, 72, 36},
		"speaker":        {contract.Query{Speaker: "Ben"}, nil, 32, 16},
		"date":           {contract.Query{From: "2020"}, nil, 36, 0},
		"time of day":    {contract.Query{To: "2019", TimeFrom: "07:00:20", TimeTo: "08:00"}, []string{last}, 18, 18},
		"cut before it":  {contract.Query{To: "2019", TimeFrom: "07:00:06", TimeTo: "07:00:20"}, nil, 12, 12},
		"confirmed":      {contract.Query{ConfirmedOnly: true}, []string{last}, 10, 10},
		"file":           {contract.Query{Text: talk}, []string{last, first}, 36, 36},
		"talk time":      {contract.Query{MinSeconds: 21}, nil, 0, 0},
		"folder":         {contract.Query{Folder: r.Dir, Speaker: "Ada"}, []string{last, first}, 40, 20},
		"unknown person": {contract.Query{Speaker: "Zed"}, nil, 0, 0},
	} {
		c.query.Said = "the"
		Equal(t, name, r.said(c.query), c.want)
		Equal(t, name+" covers", *r.search(c.query).Words, contract.Coverage{Seconds: c.talk, TranscribedSeconds: c.words})
	}
	_, hits, err := r.Search.All(r.Ctx, contract.Query{Speaker: "Ada", To: "2019"}, true)
	Check(err)
	for hit := range hits {
		Equal(t, "exported", lists.Map(hit.Turns, func(turn timeline.Turn) string { return turn.Text }), []string{"The old Harbour is closed.", "The ferry still runs."})
	}
}

func TestTheDaemonNoticesSubtitlesThatArriveChangeBreakAndGo(t *testing.T) {
	r := newRig(t, asDaemon)
	becomes := func(words string, want ...string) {
		t.Helper()
		testkit.Eventually(t, fmt.Sprint(words, " finds ", want), func() bool {
			return r.status().Recordings.Pending == 0 && slices.Equal(r.said(contract.Query{Said: words}), want)
		})
	}
	r.subtitle("early.en.srt", "1 4 before its recording")
	r.subtitle("sub/late.srt", "1 4 in another folder")
	r.Put("early.wav", Talk("one"))
	r.Put("late.wav", Talk("two"))
	becomes("recording", ": before its recording")
	r.await(contract.Counts{Indexed: 2})
	r.finds("folder")
	r.subtitle("LATE.SRT", "1 4 first draft")
	becomes("draft", ": first draft")
	r.subtitle("LATE.SRT", "1 4 the second draft")
	becomes("draft", ": the second draft")
	r.subtitle("late.de.srt", "1 4 der zweite Entwurf")
	becomes("entwurf", ": der zweite Entwurf")
	Equal(t, "shown", r.passages("late.wav"), []string{"unknown-1: the second draft"})

	testkit.Write(t, r.File("LATE.SRT"), []byte("1\n00:00:01,000 --> 00:00:04,000\nfine\n\n2\n00:00:09,000 --> 00:00:0x,000\nbroken\n"))
	becomes("draft")
	failures := Must(r.Queue.Failures(r.Ctx, contract.Page{})).Failures
	Mentions(t, lists.Map(failures, func(f contract.Failure) string { return f.Reason }), "LATE.SRT: line 6")
	Mentions(t, r.status().Problems, "LATE.SRT: line 6")
	r.Remove("LATE.SRT")
	r.Remove("late.de.srt")
	becomes("entwurf")
	Equal(t, "problems", r.status().Problems, []string{})
	Equal(t, "transcript", r.recording("late.wav").Transcript, nil)
}

func TestWordsFollowAMoveAndStayWhileTheAudioIsOfflineOrGone(t *testing.T) {
	r := newRig(t)
	r.Put("keep.wav", Talk("other"))
	r.Put("old/a.wav", Talk("one"))
	r.subtitle("old/a.srt", "1 4 harbour")
	r.scan()
	r.Move("old", "new")
	r.scan()
	Equal(t, "source", r.recording("new/a.wav").Transcript.Source, r.File("new/a.srt"))
	plugIn := r.Unplug()
	r.scan()
	r.finds("harbour", ": harbour")
	plugIn()
	r.Remove("new")
	r.scan()
	r.finds("harbour", ": harbour")
}

func TestPurgingErasesTheWordsFromEveryFile(t *testing.T) {
	for _, others := range []int{0, 30} {
		r := newRig(t)
		r.Put("keep.wav", Talk("other"))
		for i := range others {
			r.Put(fmt.Sprint(i, ".wav"), Talk(fmt.Sprint(i)))
			r.subtitle(fmt.Sprint(i, ".srt"), "1 4 harbour")
		}
		r.Put("a.wav", Talk("one"))
		r.subtitle("a.srt", "1 4 qzxjkvwpfgh")
		r.scan()
		r.correctText("a.wav", 30, 33, "mbvcxzlkjhg")
		holding := func() (files []string) {
			Check(filepath.WalkDir(r.Data, func(path string, _ fs.DirEntry, err error) error {
				content, _ := os.ReadFile(path)
				if text := string(content); strings.Contains(text, "zxjkvwpfg") || strings.Contains(text, "bvcxzlkjh") {
					files = append(files, path)
				}
				return nil
			}))
			return files
		}
		Equal(t, "stored", len(holding()) > 0, true)
		r.Remove("a.wav")
		r.Remove("a.srt")
		r.scan()
		Equal(t, "purged", Must(r.Purge(r.Ctx, "")).Airings, 1)
		r.finds("qzxjkvwpfgh")
		Equal(t, "files with the words", holding(), nil)
		Equal(t, "others", r.search(contract.Query{Said: "harbour"}).Total, others)
		r.View(func(tx *catalog.Tx) { Equal(t, "erasures that the index owes", catalog.IndexErasures.Get(tx), 0) })
		Equal(t, "repaired", Must(r.Check(r.Ctx)).Repaired, []string{})
	}
}

func (r *rig) correctText(name string, start, end float64, text string) contract.TextCorrection {
	return Must(r.Recordings.CorrectText(r.Ctx, contract.TextEdit{RecordingID: r.RecordingID(name), Span: timeline.Span{Start: start, End: end}, Text: text}))
}

func TestCorrectedTextWinsOverSubtitlesUntilItIsUndone(t *testing.T) {
	r := subtitled(t)
	fixed := r.correctText(talk, 0, 5, "The old\n arbour. <b>")
	r.correctText(talk, 30, 40, "")
	again := r.correctText(talk, 0, 5, "typo")
	r.finds("arbour")
	Must(r.Recordings.UndoText(r.Ctx, again.ID))
	r.finds("arbour", ": The old arbour. <b>")
	r.finds("ferry")
	r.subtitle("2019-03-05_0700.srt", "0 5 The new Harbour", "5 10 is open.")
	r.scan()
	Equal(t, "with new subtitles", r.passages(talk), []string{"unknown-1: The old arbour. <b>", "unknown-1: is open."})
	for want, edit := range map[error]contract.TextEdit{
		refusal.ErrConflict: {RecordingID: fixed.RecordingID, Span: fixed.Span, Was: new("The new Harbour")},
		refusal.ErrInvalid:  {RecordingID: fixed.RecordingID, Span: timeline.Span{Start: 70, End: 71}},
		refusal.ErrNotFound: {RecordingID: 99, Span: fixed.Span},
	} {
		_, err := r.Recordings.CorrectText(r.Ctx, edit)
		Equal(t, fmt.Sprint(err, " is ", want), errors.Is(err, want), true)
	}
	Must(r.Recordings.UndoText(r.Ctx, fixed.ID))
	r.finds("harbour", ": The new Harbour")
}

// The index and the passages each work out what matches, and must agree with each other and with plain reading.
func TestASearchFindsWhatReadingTheTranscriptFinds(t *testing.T) {
	r := newRig(t)
	vocabulary := []string{"aa", "bb", "cc", "dd"}
	script := Script{Audio: "one", Seconds: 60, Voices: []Voice{Says(nil, 0, 10, 20, 22, 40, 50), Says(nil, 10, 20, 30, 40), Says(nil, 22, 30, 50, 60)}}
	r.Put("a.wav", script)
	r.scan()
	r.Name("a.wav", 0, "Ada")
	r.Name("a.wav", 1, "Ben")
	text := rapid.SliceOfN(rapid.SampledFrom(vocabulary), 60, 60).Example(1)
	var cues []string
	for i := 0; i < 60; i += 2 {
		cues = append(cues, fmt.Sprint(i, " ", i+2, " ", text[i], " ", text[i+1]))
	}
	r.subtitle("a.srt", cues...)
	r.scan()
	speakerAt := func(second int) string {
		return []string{"Ada", "Ben", ""}[slices.IndexFunc(script.Voices, func(v Voice) bool {
			return slices.ContainsFunc(v.Turns, func(s timeline.Span) bool {
				return s.Overlaps(timeline.Span{Start: float64(second), End: float64(second + 1)})
			})
		})]
	}
	rapid.Check(t, func(rt *rapid.T) {
		phrase, speaker := rapid.SliceOfN(rapid.SampledFrom(vocabulary), 1, 4).Draw(rt, "phrase"), rapid.SampledFrom([]string{"", "Ada", "Ben"}).Draw(rt, "speaker")
		want, got := map[string]bool{}, map[string]bool{}
		for i := range len(text) - len(phrase) + 1 {
			theirs := true
			for j := range phrase {
				theirs = theirs && speakerAt(i+j) == speaker
			}
			if slices.Equal(text[i:i+len(phrase)], phrase) && (speaker == "" || theirs) {
				want[speakerAt(i)] = true
			}
		}
		results := r.search(contract.Query{Said: `"` + strings.Join(phrase, " ") + `"`, Speaker: speaker})
		for _, hit := range results.Hits {
			got[hit.Speaker] = true
		}
		Equal(rt, "speakers", got, want)
		Equal(rt, "total", results.Total, len(want))
	})
}
