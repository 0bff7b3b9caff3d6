-- Whether a correction was made of a whole voice or of spans. Older ones do not say.
ALTER TABLE decisions ADD COLUMN scope TEXT NOT NULL DEFAULT '';

-- For undoing a merge: the speaker whom a correction named before any merge, and the time that a merge took from it.
ALTER TABLE decisions ADD COLUMN first_speaker INTEGER NOT NULL DEFAULT 0;
ALTER TABLE decisions ADD COLUMN waived    BLOB NOT NULL DEFAULT x'';
ALTER TABLE decisions ADD COLUMN waived_by INTEGER NOT NULL DEFAULT 0;

-- The parts of a sample's audio that corrections say are not its speaker. Derived.
ALTER TABLE samples ADD COLUMN left_out BLOB NOT NULL DEFAULT x'';
-- Set from when those parts change until the voiceprint has been made again.
ALTER TABLE sample_prints ADD COLUMN stale INTEGER NOT NULL DEFAULT 0;
CREATE INDEX stale_sample_prints ON sample_prints (model) WHERE stale;

-- Speakers who were merged into another. Links to them still work, and the merge can be undone.
CREATE TABLE merges (
    id     INTEGER PRIMARY KEY, -- the ID that the speaker had
    uid    TEXT NOT NULL,
    name   TEXT NOT NULL,
    holder INTEGER NOT NULL REFERENCES speakers ON DELETE CASCADE, -- who they are now
    undo   BLOB NOT NULL
) STRICT;
CREATE INDEX merges_by_holder ON merges (holder);

-- A rejection now cancels the assignment before it, and samples lose turns in place of being withdrawn.
INSERT OR IGNORE INTO stale_labels (recording) SELECT recording FROM decisions;
