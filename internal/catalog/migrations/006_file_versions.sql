-- What tells a file that was rewritten, with its size and time kept, from one that was only touched.
-- Both are unknown for the files that an earlier version indexed.
ALTER TABLE files ADD COLUMN changed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE files ADD COLUMN digest  TEXT NOT NULL DEFAULT '';
ALTER TABLE jobs  ADD COLUMN changed INTEGER NOT NULL DEFAULT 0;

-- The parts of corrections whose audio has left a recording, with the loudness by which it is known if it comes back.
CREATE TABLE lost_parts (
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    loudness  BLOB NOT NULL,
    duration  INTEGER NOT NULL,
    parts     BLOB NOT NULL
) STRICT;
CREATE INDEX lost_parts_by_recording ON lost_parts (recording);

-- When the corrections were made that a recording took over from another. None is taken twice, even after an undo.
CREATE TABLE inherited (
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    made      INTEGER NOT NULL,
    PRIMARY KEY (recording, made)
) STRICT, WITHOUT ROWID;

-- A jingle may have many thousands of files, of which a new one concerns only a few.
CREATE INDEX files_by_time ON files (recording, modified, state);
CREATE INDEX files_by_airing_date ON files (recording, station, guessed, aired);
