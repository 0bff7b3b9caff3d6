package archive

import (
	"errors"
	"os"
	"testing"

	. "indexd/internal/catalog/catalogtest"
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
	r.PutAudio("a.wav", Take(t, Ada, 2), Take(t, Ben, 2))
	r.await(contract.Counts{Indexed: 1})
	r.enrol(Ada)
	r.Correct(contract.Assign, "a.wav", 14, 18, "Cleo")
	settled := func(state string, files int) {
		t.Helper()
		testkit.Eventually(t, "the network is "+state, func() bool {
			s := r.status()
			return s.Network == state && s.Outdated == 0 && !s.RelabelPending && s.Recordings == contract.Counts{Indexed: files}
		})
		Equal(t, "found", []int{len(r.heardIn("Ada")), int(r.search(contract.Query{Speaker: "Cleo"}).Hits[0].ConfirmedSeconds)}, []int{files, 4})
	}
	settled(contract.NetworkAbsent, 1)
	builtIn, dir := r.status().Model, models.NetworkFolder(r.options.Data)
	Check(network.Copy(source, dir))
	settled(contract.NetworkActive, 1)
	neural := r.status().Model

	Check(os.RemoveAll(dir))
	r.restart()
	r.PutAudio("b.wav", Take(t, Ada, 3), Take(t, Dev, 3))
	testkit.Eventually(t, "the file is queued", func() bool { s := r.status(); return s.Queue.Waiting == 1 && s.Network == contract.NetworkUnavailable })
	Mentions(t, r.status().Problems, "indexd models get")
	_, enrolErr := r.Enroller.Enroll(r.Ctx, contract.Enrolment{Who: contract.Who{Name: "Ben"}, Clips: []contract.Clip{ClipOf(t, Take(t, Ben, 0))}})
	_, modelErr := r.peekModel()
	Equal(t, "refusals", []bool{errors.Is(enrolErr, refusal.ErrOffline), errors.Is(modelErr, refusal.ErrOffline)}, []bool{true, true})
	Equal(t, "meanwhile", []any{r.status().Model, r.heardIn("Ada")}, []any{neural, []string{"a.wav"}})

	Check(network.Copy(source, dir))
	settled(contract.NetworkActive, 2)
	Equal(t, "the model for analyze", Must(r.peekModel()).ID(), neural)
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
		model := Must(r.peekModel())
		testkit.Eventually(t, what, func() bool {
			s := r.status()
			return s.Model == model.ID() && s.Network == contract.NetworkActive && s.Outdated == 0 && !s.RelabelPending && s.Recordings == contract.Counts{Indexed: files}
		})
		Equal(t, what, []any{model.UsesSegmenter(), len(r.heardIn("Ada"))}, []any{segmenter, files})
		return model.ID()
	}
	Check(network.Copy(network.Speaker.Path(source), dir))
	r.enrol(Ada)
	r.PutAudio("a.wav", Take(t, Ada, 2), Take(t, Ben, 2))
	speakerOnly := runs("the speaker network works alone", false, 1)

	testkit.Write(t, network.Segmentation.Path(dir), []byte("damaged"))
	r.PutAudio("b.wav", Take(t, Ada, 3), Take(t, Dev, 3))
	testkit.Eventually(t, "the damage is reported", func() bool { return r.progress.Failing("the segmentation network") })
	Equal(t, "the model", runs("a damaged file stops no work", false, 2), speakerOnly)

	Check(network.Copy(source, dir))
	both := runs("both networks are used", true, 2)
	Equal(t, "problems", len(r.status().Problems), 0)

	Check(os.Remove(network.Segmentation.Path(dir)))
	r.restart()
	testkit.Eventually(t, "the network is missed", func() bool { return r.status().Network == contract.NetworkUnavailable })
	Mentions(t, r.status().Problems, "the segmentation network is not installed")
	_, err := r.peekModel()
	Equal(t, "meanwhile", []any{r.status().Model, errors.Is(err, refusal.ErrOffline)}, []any{both, true})
}

// peekModel is the model that a command beside the daemon would analyse with.
func (r *rig) peekModel() (*speakers.Model, error) {
	model, _, err := models.Peek(r.Ctx, r.options.Data, r.options.Models)
	return model, err
}
