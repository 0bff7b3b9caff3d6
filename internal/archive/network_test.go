package archive

import (
	"errors"
	"os"
	"testing"

	"indexd/internal/network"
	"indexd/internal/network/networktest"
	"indexd/internal/testkit"
)

func TestTheNetworkIsTakenUpWhileRunningAndNeverSilentlyDropped(t *testing.T) {
	source := networktest.Dir(t)
	r := newRig(t, withRealReader, asDaemon)
	r.putAudio("a.wav", take(t, ada, 2), take(t, ben, 2))
	r.await(Counts{Indexed: 1})
	r.enrol(ada)
	r.correct(Assign, "a.wav", 14, 18, "Cleo")
	settled := func(state string, files int) {
		t.Helper()
		testkit.Eventually(t, "the network is "+state, func() bool {
			s := r.status()
			return s.Network == state && s.Outdated == 0 && !s.RelabelPending && s.Recordings == Counts{Indexed: files}
		})
		equal(t, "found", []int{len(r.heardIn("Ada")), int(r.search(Query{Speaker: "Cleo"}).Hits[0].ConfirmedSeconds)}, []int{files, 4})
	}
	settled(NetworkAbsent, 1)
	builtIn, dir := r.status().Model, NetworkFolder(r.options.Data)
	check(network.Copy(source, dir))
	settled(NetworkActive, 1)
	neural := r.status().Model

	check(os.RemoveAll(dir))
	r.restart()
	r.putAudio("b.wav", take(t, ada, 3), take(t, dev, 3))
	testkit.Eventually(t, "the file is queued", func() bool { s := r.status(); return s.Queue.Waiting == 1 && s.Network == NetworkUnavailable })
	mentions(t, r.status().Problems, "indexd models get")
	_, enrolErr := r.Enroll(r.ctx, Enrolment{Who{Name: "Ben"}, []Clip{clipOf(t, take(t, ben, 0))}})
	_, modelErr := CurrentModel(r.ctx, r.options)
	equal(t, "refusals", []bool{errors.Is(enrolErr, ErrOffline), errors.Is(modelErr, ErrOffline)}, []bool{true, true})
	equal(t, "meanwhile", []any{r.status().Model, r.heardIn("Ada")}, []any{neural, []string{"a.wav"}})

	check(network.Copy(source, dir))
	settled(NetworkActive, 2)
	equal(t, "the model for analyze", must(CurrentModel(r.ctx, r.options)).ID(), neural)
	r.restart(func(o *Options) { o.NoNetwork = true })
	testkit.Eventually(t, "the built-in model is back", func() bool { return r.status().Model == builtIn })
	settled(NetworkOff, 2)
}

func TestTheSegmentationNetworkJoinsLaterAndIsNeverSilentlyDropped(t *testing.T) {
	source := networktest.Dir(t)
	r := newRig(t, withRealReader, asDaemon)
	dir := NetworkFolder(r.options.Data)
	runs := func(what string, segmenter bool, files int) string {
		t.Helper()
		model := must(CurrentModel(r.ctx, r.options))
		testkit.Eventually(t, what, func() bool {
			s := r.status()
			return s.Model == model.ID() && s.Network == NetworkActive && s.Outdated == 0 && !s.RelabelPending && s.Recordings == Counts{Indexed: files}
		})
		equal(t, what, []any{model.UsesSegmenter(), len(r.heardIn("Ada"))}, []any{segmenter, files})
		return model.ID()
	}
	check(network.Copy(network.Speaker.Path(source), dir))
	r.enrol(ada)
	r.putAudio("a.wav", take(t, ada, 2), take(t, ben, 2))
	speakerOnly := runs("the speaker network works alone", false, 1)

	testkit.Write(t, network.Segmentation.Path(dir), []byte("damaged"))
	r.putAudio("b.wav", take(t, ada, 3), take(t, dev, 3))
	testkit.Eventually(t, "the damage is reported", func() bool { return r.board.has(topicSegmenter) })
	equal(t, "the model", runs("a damaged file stops no work", false, 2), speakerOnly)

	check(network.Copy(source, dir))
	both := runs("both networks are used", true, 2)
	equal(t, "problems", len(r.status().Problems), 0)

	check(os.Remove(network.Segmentation.Path(dir)))
	r.restart()
	testkit.Eventually(t, "the network is missed", func() bool { return r.status().Network == NetworkUnavailable })
	mentions(t, r.status().Problems, "the segmentation network is not installed")
	_, err := CurrentModel(r.ctx, r.options)
	equal(t, "meanwhile", []any{r.status().Model, errors.Is(err, ErrOffline)}, []any{both, true})
}
