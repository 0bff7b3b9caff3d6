//go:build linux

package main

import (
	"fmt"
	"net/url"
	"os"

	"indexd/internal/contract"
	"indexd/internal/folders"
)

// drop follows real audio through a watched folder.
func (b *bench) drop() {
	data, watched := b.temporary(), b.temporary()
	check(os.CopyFS(data, os.DirFS(b.enrolled(0))))
	folders := []folders.Settings{{Path: watched}}
	d := b.serve(data, folders)
	d.await(atRest)
	dropInto(watched, b.recording(b.hour).Audio)
	d.await(func(s contract.Status) bool { return s.Queue.Waiting+s.Recordings.Indexed > 0 })
	var found contract.Results
	took := timed(func() {
		d.await(func(s contract.Status) bool { return s.Recordings.Indexed == 1 })
		check(d.Get(b.ctx, "/search", url.Values{"limit": {"1"}}, &found))
	})
	expect(found.Total > 0, "search finds nobody in the recording")
	b.target(dropTargets, "A dropped WAV of "+length(b.hour)+", from settled to searchable", duration(took), "≤ 5 s", took <= 5)
	b.add(featureRows, "Playing 30 s from the middle of it", duration(d.fetch(fmt.Sprintf("/api/v1/recordings/1/audio?start=%d&end=%d", b.hour/2, b.hour/2+30))))
	before := d.await(atRest)
	check(d.stop())

	size := folderSize(data)
	d = b.serve(data, folders)
	programmes := b.programmes()
	for _, programme := range programmes {
		dropInto(watched, programme.Audio)
	}
	d.await(func(s contract.Status) bool { return s.Queue.Waiting > 0 || s.Recordings.Indexed > 1 })
	var after contract.Status
	took = timed(func() {
		after = d.await(func(s contract.Status) bool { return s.Recordings.Indexed > len(programmes) && atRest(s) })
	})
	seconds := after.AudioSeconds - before.AudioSeconds
	b.add(featureRows, text("The daemon on %d dropped programmes, until they are indexed and linked", len(programmes)),
		text("%s, %.0f times real time per core, %s", duration(took), seconds/d.cpu(), megabytes(d.peakMemory())))
	check(d.stop())
	perHour := float64(folderSize(data)-size) / 1e6 / (seconds / 3600)
	b.target(upkeepTargets, "Data folder, as real programmes are added", text("%.2f MB per hour", perHour), "≤ 1 MB", perHour <= 1)
}
