package catalog

// Run is one run of the re-index job.
type Run struct {
	ID                   int64
	Trigger              string
	Started, Finished    int64
	Outcome, Error       string
	Relabelled, Analysed int
}

func (r *Run) fields() []any {
	return []any{&r.ID, &r.Trigger, &r.Started, &r.Finished, &r.Outcome, &r.Error, &r.Relabelled, &r.Analysed}
}

// Runs lists the runs, the latest first.
func (tx *Tx) Runs(offset, limit int) []Run {
	return all[Run](tx, "SELECT id, cause, started, finished, outcome, error, relabelled, analysed FROM runs ORDER BY id DESC LIMIT ? OFFSET ?", limit, offset)
}

// PutRun adds a run if its ID is 0, and otherwise changes it. The latest thousand are kept.
func (tx *Tx) PutRun(r Run) (id int64) {
	tx.exec("DELETE FROM runs WHERE id <= ? - 1000", r.ID)
	return tx.number(`INSERT OR REPLACE INTO runs (id, cause, started, finished, outcome, error, relabelled, analysed)
		VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?) RETURNING id`,
		r.ID, r.Trigger, r.Started, r.Finished, r.Outcome, r.Error, r.Relabelled, r.Analysed)
}
