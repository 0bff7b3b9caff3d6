-- A name needs a wider lead over the next speaker, so every recording is labelled again.

INSERT OR IGNORE INTO stale_labels (recording) SELECT id FROM recordings;
