package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"indexd/internal/contract"
	"indexd/internal/network/networktest"
	"indexd/internal/testkit"
)

// releasedCommit is the first version that people have stored their work with.
const releasedCommit = "79f4958fdb22f61b8ff774e4248554565bf47c67"

// The files that the released version indexes, besides tuesday.
const (
	repeat     = "2019-04-02_0700_news.wav"
	monday     = "2019-03-04_0700_news.wav"
	saturday   = "2019-03-09_0700_news.wav"
	goneFile   = "2019-03-10_0700_news.wav"
	shelfTalk  = "1984 talk.wav"
	shelfDebut = "1985 debut.wav"
)

// releasedWork is what a user made with the released version.
type releasedWork struct {
	*site
	// shelf is a second watched folder, which is offline.
	shelf           string
	backup, library string
}

// workWithReleasedVersion uses everything that the released version can store. With the network,
// the gone recording stays on the built-in model, so the folder holds both tiers.
func workWithReleasedVersion(t *testing.T, withNetwork bool) releasedWork {
	root := t.TempDir()
	w := releasedWork{siteIn(t, root), filepath.Join(root, "shelf"), filepath.Join(root, "backup.zip"), filepath.Join(root, "library.zip")}
	w.binary = testkit.BinaryAt(t, releasedCommit)
	testkit.Write(t, w.config, []byte("listen: 127.0.0.1:0\nsettle: 50ms\nreindex: {schedule: 'off'}\nfolders: [archive, shelf]\n"))
	for path, seconds := range map[string][2]float64{
		w.file(tuesday): {8, 72.3}, w.file(repeat): {8, 72.3}, w.file(monday): {388.4, 469.7}, w.file(saturday): {191.6, 230},
		w.file(goneFile): {286.7, 326.2}, filepath.Join(w.shelf, shelfTalk): {245.2, 286.7}, filepath.Join(w.shelf, shelfDebut): {158.4, 191.6},
	} {
		cut(t, "programmes/news-01", seconds[0], seconds[1], path)
	}
	w.run("enroll", "--from", writeVoices(t, t.TempDir()))
	w.run("reindex")
	if err := os.Remove(w.file(goneFile)); err != nil {
		t.Fatal(err)
	}
	if withNetwork {
		w.run("models", "get", "--from", networktest.Dir(t))
	}
	w.run("reindex")
	w.move(w.shelf, w.shelf+".away")
	w.nameAndCorrect()
	w.run("backup", w.backup)
	w.run("library", "export", w.library)
	return w
}

func (w releasedWork) nameAndCorrect() {
	w.run("speakers", "edit", ada, "--alias", "A. O.", "--group", "Presenters", "--note", "Mornings since 1990")
	w.run("enroll", "Eve", "--voice", w.voiceAt(w.file(monday), 20))
	// Dee's one sample has no audio, and she is also heard on Saturday.
	w.run("enroll", "Dee", "--voice", w.voiceAt(filepath.Join(w.shelf, shelfDebut), 10))
	// This is not Ben, so the rejection withdraws the sample.
	w.run("enroll", ben, "--recording", w.file(monday), "--span", "36-50")
	w.run("correct", "reject", ben, "--recording", w.file(monday), "--span", "36-50")
	w.run("correct", "ignore", "--voice", w.voiceAt(w.file(monday), 40))
	w.run("correct", "confirm", "--voice", w.voiceAt(w.file(tuesday), 40))
	w.run("correct", "assign", "Flo", "--recording", w.file(tuesday), "--span", "5-10")
	w.run("correct", "nobody", "--recording", w.file(tuesday), "--span", "26-30")
	w.run("correct", "assign", "Zed", "--recording", w.file(monday), "--span", "2-6")
	w.run("speakers", "delete", "--yes", "Zed")
	airing := printed[contract.Recording](w.site, "recordings", "show", w.file(monday)).Airings[0].AiringID
	w.run("dates", "set", fmt.Sprint(airing), "--date", "1999-12-31T23:00", "--title", "The last hour")

	dee, bens := printed[contract.Speaker](w.site, "speakers", "show", "Dee"), printed[contract.Speaker](w.site, "speakers", "show", ben)
	if dee.Samples[0].HasAudio || dee.Recordings != 2 || !bens.Samples[1].Withdrawn {
		w.Fatalf("the released version did not store what the recipe means: %+v, %+v", dee, bens)
	}
}

func (w releasedWork) file(name string) string { return filepath.Join(w.watched, name) }

func (w releasedWork) move(from, to string) {
	if err := os.Rename(from, to); err != nil {
		w.Fatal(err)
	}
}

// voiceAt gives the ID of the voice that speaks at a moment.
func (w releasedWork) voiceAt(path string, seconds float64) string {
	for _, lane := range printed[contract.Recording](w.site, "recordings", "show", path).Lanes {
		if covers(lane.Turns, seconds) {
			return fmt.Sprint(lane.VoiceID)
		}
	}
	w.Fatalf("nobody speaks at %g s of %s", seconds, path)
	return ""
}
