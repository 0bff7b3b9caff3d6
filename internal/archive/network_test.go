package archive

import (
	"errors"
	"os"
	"testing"

	"indexd/internal/contract"
	"indexd/internal/models"
	"indexd/internal/network"
	"indexd/internal/network/networktest"
	"indexd/internal/refusal"
	"indexd/internal/testkit"
	"indexd/speakers"
)

func TestTheNetworkIsTakenUpWhileRunningAndNeverSilentlyDropped(t *testing.T) {
	source := networktest.Dir(t)
	r := newRig(t, withRealReader, asDaemon)
	r.putAudio("a.wav", take(t, ada, 2), take(t, ben, 2))
	r.await(contract.Counts{Indexed: 1})
	r.enrol(ada)
	r.correct(contract.Assign, "a.wav", 14, 18, "Cleo")
	settled := func(state string, files int) {
		t.Helper()
		testkit.Eventually(t, "the network is "+state, func() bool {
			s := r.status()
			return s.Network == state && s.Outdated == 0 && !s.RelabelPending && s.Recordings == contract.Counts{Indexed: files}
		})
		equal(t, "found", []int{len(r.heardIn("Ada")), int(r.search(contract.Query{Speaker: "Cleo"}).Hits[0].ConfirmedSeconds)}, []int{files, 4})
	}
	settled(contract.NetworkAbsent, 1)
	builtIn, dir := r.status().Model, models.NetworkFolder(r.options.Data)
	check(network.Copy(source, dir))
	settled(contract.NetworkActive, 1)
	neural := r.status().Model

	check(os.RemoveAll(dir))
	r.restart()
	r.putAudio("b.wav", take(t, ada, 3), take(t, dev, 3))
	testkit.Eventually(t, "the file is queued", func() bool { s := r.status(); return s.Queue.Waiting == 1 && s.Network == contract.NetworkUnavailable })
	mentions(t, r.status().Problems, "indexd models get")
	_, enrolErr := r.Enroller.Enroll(r.ctx, contract.Enrolment{Who: contract.Who{Name: "Ben"}, Clips: []contract.Clip{clipOf(t, take(t, ben, 0))}})
	_, modelErr := r.peekModel()
	equal(t, "refusals", []bool{errors.Is(enrolErr, refusal.ErrOffline), errors.Is(modelErr, refusal.ErrOffline)}, []bool{true, true})
	equal(t, "meanwhile", []any{r.status().Model, r.heardIn("Ada")}, []any{neural, []string{"a.wav"}})

	check(network.Copy(source, dir))
	settled(contract.NetworkActive, 2)
	equal(t, "the model for analyze", must(r.peekModel()).ID(), neural)
	r.restart(func(o *Options) { o.Models.NoNetwork = true })
	testkit.Eventually(t, "the built-in model is back", func() bool { return r.status().Model == builtIn })
	settled(contract.NetworkOff, 2)
}

func TestTheSegmentationNetworkJoinsLaterAndIsNeverSilentlyDropped(t *testing.T) {
	source := networktest.Dir(t)
	r := newRig(t, withRealReader, asDaemon)
	dir := models.NetworkFolder(r.options.Data)
	runs := func(what string, segmenter bool, files int) string {
		t.Helper()
		model := must(r.peekModel())
		testkit.Eventually(t, what, func() bool {
			s := r.status()
			return s.Model == model.ID() && s.Network == contract.NetworkActive && s.Outdated == 0 && !s.RelabelPending && s.Recordings == contract.Counts{Indexed: files}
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
	testkit.Eventually(t, "the damage is reported", func() bool { return r.progress.Failing("the segmentation network") })
	equal(t, "the model", runs("a damaged file stops no work", false, 2), speakerOnly)

	check(network.Copy(source, dir))
	both := runs("both networks are used", true, 2)
	equal(t, "problems", len(r.status().Problems), 0)

	check(os.Remove(network.Segmentation.Path(dir)))
	r.restart()
	testkit.Eventually(t, "the network is missed", func() bool { return r.status().Network == contract.NetworkUnavailable })
	mentions(t, r.status().Problems, "the segmentation network is not installed")
	_, err := r.peekModel()
	equal(t, "meanwhile", []any{r.status().Model, errors.Is(err, refusal.ErrOffline)}, []any{both, true})
}

// peekModel is the model that a command beside the daemon would analyse with.
func (r *rig) peekModel() (*speakers.Model, error) {
	model, _, err := models.Peek(r.ctx, r.options.Data, r.options.Models)
	return model, err
}
