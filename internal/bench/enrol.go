//go:build linux

package main

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"

	"indexd/internal/contract"
)

// enrol works on the generated archives that have voiceprints.
func (b *bench) enrol() {
	small, large := b.compared/10, b.compared
	smallEnrol, smallSimilar, d := b.findNewcomer(small)
	b.upkeep(d, small)
	enrol, similar, d := b.findNewcomer(large)
	check(d.stop())
	voices := text("%d hours (%d voices)", large, large*voicesPerHour)
	b.target(enrolTargets, "`enroll` into "+voices+", until all is searchable", duration(enrol.wall), "≤ 30 s", enrol.wall <= 30)
	b.target(enrolTargets, "Search by clip in the same", duration(similar.wall), "≤ 30 s", similar.wall <= 30)
	perHour := float64(folderSize(d.data)) / 1e6 / float64(large)
	b.target(upkeepTargets, "Data folder of "+voices, text("%.2f MB per hour", perHour), "≤ 1 MB", perHour <= 1)
	sizes := text("%d → %d hours", small, large)
	b.growth("Search by clip", sizes, smallSimilar, similar)
	b.growth("`enroll`", sizes, smallEnrol, enrol)
	check(os.RemoveAll(d.data))
}

func (b *bench) findNewcomer(hours int) (enrol, similar usage, d *daemon) {
	data, clip := b.copyOf(hours), b.newcomer().clip
	b.addVoiceprints(data, hours)
	d = b.serveGenerated(data, hours)
	d.await(atRest)

	var matches struct{ Matches []contract.Match }
	similar.wall = timed(func() { check(d.Upload(b.ctx, "/similar", nil, []string{clip}, &matches)) })
	similar.memory = d.peakMemory()
	expect(len(matches.Matches) > 0 && matches.Matches[0].VoiceID%(newcomerEvery*voicesPerHour) == voicesPerHour, "the clip's best match is not the newcomer")

	enrol = usage{wall: d.run("enroll", "Newcomer", clip).wall, memory: d.peakMemory()}
	var found contract.Results
	check(d.Get(b.ctx, "/search", url.Values{"speaker": {"Newcomer"}, "limit": {"1"}}, &found))
	expect(found.Total > hours/newcomerEvery/4, "the newcomer is found in only %d of %d recordings", found.Total, hours/newcomerEvery)
	return enrol, similar, d
}

// upkeep times the work that goes over a whole archive, and ends the daemon.
func (b *bench) upkeep(d *daemon, hours int) {
	in := text(", %d hours", hours)
	for _, command := range [][]string{
		{"reindex"}, {"check"}, {"backup", filepath.Join(b.temporary(), "backup.zip")},
	} {
		b.add(featureRows, "`"+command[0]+"`"+in, duration(d.run(command...).wall))
	}
	var commonest contract.Speaker
	check(d.Get(b.ctx, "/speakers/1", nil, &commonest))
	expect(commonest.Recordings > hours/2, "the commonest speaker is left in only %d recordings", commonest.Recordings)
	b.add(featureRows, "Deleting the commonest speaker"+in, duration(timed(func() { check(d.Send(b.ctx, http.MethodDelete, "/speakers/1", nil, nil)) })))
	check(d.stop())
}
