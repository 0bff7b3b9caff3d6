package api

import "indexd/internal/contract"

func collectWorkers(workers []contract.Worker, m meter) {
	m.gauge("workers", "Remote workers that are connected.", float64(len(workers)))
	for _, w := range workers {
		label := []string{"worker", w.Name}
		m.gauge("worker_slots", "Files that a worker can read at once.", float64(w.Slots), label...)
		m.gauge("worker_active", "Files that a worker is reading.", float64(w.Active), label...)
		m.gauge("worker_speed", "Seconds of audio that a worker analyses in a second with every slot in use.", w.Speed, label...)
		m.gauge("worker_problem", "1 if a worker takes no job, or gave the last one back.", oneIf(w.Problem != ""), label...)
		m.counter("worker_analysed_files_total", "Files that a worker analysed.", float64(w.Analysed), label...)
		m.counter("worker_audio_seconds_total", "Audio that a worker analysed.", w.AudioSeconds, label...)
	}
}
