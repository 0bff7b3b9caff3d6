package api

import (
	"net/http"
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"indexd/internal/archive"
	"indexd/internal/contract"
)

func metrics(a *archive.Archive) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		status, err := a.Status(r.Context())
		if err != nil {
			WriteError(w, r, err)
			return
		}
		registry := prometheus.NewRegistry()
		registry.MustRegister(
			collectors.NewGoCollector(),
			collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
			prometheus.CollectorFunc(func(out chan<- prometheus.Metric) { collect(status, out) }),
		)
		promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(w, r)
	}
}

// meter sends values, each with labels as pairs of a name and a value.
type meter chan<- prometheus.Metric

func (m meter) send(kind prometheus.ValueType, name, help string, value float64, labels []string) {
	named := prometheus.Labels{}
	for pair := range slices.Chunk(labels, 2) {
		named[pair[0]] = strings.ToValidUTF8(pair[1], "\uFFFD")
	}
	m <- prometheus.MustNewConstMetric(prometheus.NewDesc("indexd_"+name, help, nil, named), kind, value)
}

func (m meter) gauge(name, help string, value float64, labels ...string) {
	m.send(prometheus.GaugeValue, name, help, value, labels)
}

func (m meter) counter(name, help string, value float64, labels ...string) {
	m.send(prometheus.CounterValue, name, help, value, labels)
}

func collect(s *contract.Status, m meter) {
	for state, count := range map[string]int{
		"indexed": s.Recordings.Indexed, "pending": s.Recordings.Pending,
		"failed": s.Recordings.Failed, "missing": s.Recordings.Missing,
	} {
		m.gauge("files", "Files, by their state.", float64(count), "state", state)
	}
	m.gauge("audio_seconds", "Length of all recordings.", s.AudioSeconds)
	m.gauge("speakers", "Speakers in the library.", float64(s.Speakers))
	m.gauge("outdated_recordings", "Recordings that an older model or other settings analysed.", float64(s.Outdated))
	m.gauge("problems", "Problems that need a person's attention.", float64(len(s.Problems)))
	m.gauge("network", "1 for the state of the speaker network.", 1, "state", s.Network)
	m.gauge("relabel_pending", "1 while labels do not yet reflect the library.", oneIf(s.RelabelPending))
	for _, folder := range s.Folders {
		m.gauge("folder_online", "1 if a watched folder can be read.", oneIf(folder.Online), "folder", folder.Path)
		m.gauge("folder_problems", "Problems of a watched folder.", float64(len(folder.Problems)), "folder", folder.Path)
	}

	m.gauge("queue_paused", "1 while analysis is paused.", oneIf(s.Queue.Paused))
	m.gauge("queue_waiting", "Files not yet done.", float64(s.Queue.Waiting))
	m.gauge("queue_active", "Files being analysed.", float64(len(s.Queue.Active)))
	m.counter("analysed_files_total", "Files analysed.", float64(s.Queue.TotalAnalysed))
	m.counter("failed_attempts_total", "Attempts at a file that failed.", float64(s.Queue.TotalFailures))
	m.counter("analysed_audio_seconds_total", "Audio analysed.", s.Queue.TotalAudioSeconds)
	m.counter("work_seconds_total", "The workers' time.", s.Queue.TotalWorkSeconds)

	collectWorkers(s.Workers, m)

	m.gauge("reindex_running", "1 while the re-index job runs.", oneIf(s.Reindex.Running))
	if last := s.Reindex.Last; last != nil && last.Finished != nil {
		m.gauge("reindex_finished_timestamp_seconds", "When the last re-index ended.",
			float64(last.Finished.Unix()), "outcome", last.Outcome)
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
