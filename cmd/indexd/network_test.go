package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"indexd/internal/contract"
	"indexd/internal/models"
	"indexd/internal/network"
	"indexd/internal/network/networktest"
	"indexd/internal/testkit"
)

func TestTheNetworkIsTakenUpWhileSearchAndDecisionsHold(t *testing.T) {
	published := networktest.Dir(t)
	s := newSite(t)
	writeProgrammes(t, s.watched)
	d := s.serve()
	s.run("enroll", "--from", writeVoices(t, t.TempDir()))
	builtIn := d.awaitFiles(contract.Counts{Indexed: 3}).Model
	s.run("correct", "assign", "Cy", "--recording", filepath.Join(s.watched, wednesday), "--span", "26-43")
	holds := func(when string) {
		t.Helper()
		named := fetch[contract.Results](d, "/search?speaker=Cy&confirmed=true")
		if found := fetch[contract.Results](d, "/search?speaker=ada"); found.Total != 3 || named.Total != 1 || named.Hits[0].Seconds != 17 {
			t.Fatalf("%s, Ada has %d appearances and Cy has %+v", when, found.Total, named.Hits)
		}
	}

	s.run("models", "get", "--from", published)
	var status contract.Status
	d.await("the archive is upgraded", func() bool {
		holds("during the upgrade")
		status = fetch[contract.Status](d, "/status")
		return status.Model != builtIn && status.Outdated == 0 && !status.Reindex.Running
	})
	holds("after the upgrade")
	programme := filepath.Join(s.watched, thursday)
	if got := s.run("analyze", programme, "--format", "json"); !strings.Contains(got, status.Model) || !strings.Contains(got, ada) {
		t.Errorf("analyze did not use %s: %s", status.Model, got)
	}
	d.stop()

	// With the runtime gone, nothing falls back to the built-in model unasked.
	s.env = []string{"INDEXD_ONNXRUNTIME=" + filepath.Join(t.TempDir(), "missing")}
	if _, err := s.try("analyze", programme); err == nil || !strings.Contains(err.Error(), "ONNX Runtime") {
		t.Errorf("with no runtime, analyze gave %v", err)
	}
	d = s.serve()
	holds("with no runtime")
	d.await("the runtime is missed", func() bool { return strings.Contains(s.run("status"), "ONNX Runtime") })
	if now := fetch[contract.Status](d, "/status"); now.Network != "unavailable" || now.Model != status.Model {
		t.Errorf("with no runtime, the status is %+v", now)
	}
	d.stop()

	settings, err := os.ReadFile(s.config)
	d.must(err)
	testkit.Write(t, s.config, append(settings, "network: off\n"...))
	d = s.serve()
	d.await("the archive is back on the built-in model", func() bool {
		now := fetch[contract.Status](d, "/status")
		return now.Model == builtIn && now.Outdated == 0
	})
	holds("after going back")
}

func TestAWorkerFollowsItsDaemonFromTierToTier(t *testing.T) {
	published := networktest.Dir(t)
	c := newCluster(t, server.Options{})
	cut(t, "programmes/news-01", 30, 50, filepath.Join(c.watched, "a.wav"))
	d, machine := c.daemon(), newSite(t)
	install := func(s *site, file network.File) {
		d.must(network.Copy(file.Path(published), models.NetworkFolder(s.data)))
	}
	var seen []string
	analysedAgain := func(tier string) {
		d.await("the file is analysed with "+tier, func() bool {
			status := fetch[contract.Status](d, "/status")
			if slices.Contains(seen, status.Model) || status.Outdated > 0 || status.Recordings != (contract.Counts{Indexed: 1}) {
				return false
			}
			seen = append(seen, status.Model)
			return true
		})
	}
	install(machine, network.Speaker)
	machine.start("worker", "--nats", c.url, c.watched)
	analysedAgain("the built-in model")
	install(c.site, network.Speaker)
	analysedAgain("the speaker network")
	install(c.site, network.Segmentation)
	d.awaitProblem("indexd models get")
	install(machine, network.Segmentation)
	analysedAgain("both networks")
}
