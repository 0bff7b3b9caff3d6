package main

import (
	"fmt"

	"indexd/internal/advice"
	"indexd/internal/config"
	"indexd/internal/contract"
)

type statusCommand struct {
	jsonFlag
}

func (c *statusCommand) Run(s *session, settings *config.Config) error {
	return list(s, c.jsonFlag, "/status", nil, func(status contract.Status) {
		line := func(label, format string, args ...any) { s.say("%-10s"+format, append([]any{label}, args...)...) }
		files := status.Recordings
		line("Data", "%s", settings.Data)
		line("Daemon", "%s", map[bool]string{true: "running", false: "not running"}[status.Daemon])
		line("Files", "%d indexed, %d pending, %d failed, %d missing", files.Indexed, files.Pending, files.Failed, files.Missing)
		line("Audio", "%s", clock(status.AudioSeconds))
		line("Speakers", "%d", status.Speakers)
		line("Model", "%s; %s to analyse again", status.Model, count(status.Outdated, "recording"))
		line("Network", "%s", describeNetworks(status))
		line("Queue", "%s", describeQueue(status.Queue))
		if status.Recognition != nil {
			line("Words", "%s", describeRecognition(*status.Recognition))
			for _, job := range status.Recognition.Active {
				line("", "%s (%.0f%%)", job.Path, 100*job.Progress)
			}
		}
		line("Re-index", "%s", describeReindex(status.Reindex))
		for _, worker := range status.Workers {
			line("Worker", "%s", describeWorker(worker))
		}
		for _, job := range status.Queue.Active {
			line("Reading", "%s (%.0f%%)", job.Path, 100*job.Progress)
		}
		for _, task := range status.Tasks {
			line("Busy", "%s", describeProgress(task.What, task.Done, task.Total))
		}
		explain := func(label, problem string) {
			line(label, "%s", problem)
			if step := advice.ForProblem(problem); step != "" {
				line("", "%s", step)
			}
		}
		for _, folder := range status.Folders {
			line("Folder", "%s (%s)", folder.Path, map[bool]string{true: "online", false: "offline"}[folder.Online])
			for _, problem := range folder.Problems {
				explain("", problem)
			}
		}
		for _, problem := range status.Problems {
			explain("Problem", problem)
		}
		if files.Failed > 0 {
			s.note("`indexd failures` lists the failed files, with the next step for each.")
		}
	})
}

func describeNetworks(status contract.Status) string {
	if (status.Network == contract.NetworkActive || status.Network == contract.NetworkReady) && !status.SegmentationNetwork {
		return status.Network + "; the segmentation network is missing, and `indexd models get` fetches it"
	}
	return status.Network
}

func describeQueue(queue contract.Queue) string {
	text := fmt.Sprintf("%d waiting", queue.Waiting)
	if queue.Paused {
		return text + "; paused until `indexd resume`"
	}
	if queue.SecondsLeft != nil && queue.Waiting > 0 {
		text += ", about " + clock(*queue.SecondsLeft) + " left"
	}
	return text
}

func describeReindex(reindex contract.ReindexStatus) string {
	text := "never run"
	if last := reindex.Last; last != nil {
		text = fmt.Sprintf("last %s (%s)", moment(&last.Started), last.Outcome)
	}
	if reindex.Next != nil {
		text += ", next " + moment(reindex.Next)
	}
	return text
}
