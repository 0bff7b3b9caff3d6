package main

import (
	"fmt"

	"indexd/internal/contract"
	"indexd/webui/api"
)

type reindexCommand struct {
	Background bool `xor:"mode" help:"Start the job in the daemon, and do not wait for it."`
	History    bool `xor:"mode" help:"List the past runs instead."`
	jsonFlag
}

func (*reindexCommand) Help() string {
	return `It scans the folders, updates all labels from the current speakers, and analyses recordings that
are new or were analysed by an older model. If it is interrupted, the next run continues the work.`
}

func (c *reindexCommand) Run(s *session) error {
	if c.History {
		return list(s, c.jsonFlag, "/reindex", nil, func(history api.ReindexHistory) { runTable(s, history.Runs...) })
	}
	defer s.showProgress()()
	var result api.Reindexed
	if err := s.post("/reindex", api.Reindex{Wait: !c.Background}, &result); err != nil || result.Run == nil {
		return err
	}
	// A run counts as done even if it could not read a folder or analyse some recordings again, so show those
	// problems.
	var status contract.Status
	if err := s.get("/status", nil, &status); err != nil {
		return err
	}
	for _, folder := range status.Folders {
		s.noteEach("warning", folder.Problems)
	}
	s.noteEach("warning", status.Problems)
	if err := s.show(c.jsonFlag, result.Run, func() { runTable(s, *result.Run) }); err != nil || result.Run.Error == "" {
		return err
	}
	return fmt.Errorf("the re-index %s: %s", result.Run.Outcome, result.Run.Error)
}

func runTable(s *session, runs ...contract.ReindexRun) {
	table(s, "RUN TRIGGER STARTED FINISHED OUTCOME RELABELLED ANALYSED ERROR", runs, "No runs yet.", func(run contract.ReindexRun) []any {
		return []any{run.ID, run.Trigger, moment(&run.Started), moment(run.Finished), run.Outcome, run.Relabelled, run.Analysed, run.Error}
	})
}
