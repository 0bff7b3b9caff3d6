-- What is said in each recording.

-- The subtitle files in the watched folders, and the stems of the recordings that each may be named after.
CREATE TABLE subtitle_files (
    path     TEXT PRIMARY KEY,
    size     INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    changed  INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE subtitle_stems (
    stem TEXT NOT NULL,
    path TEXT NOT NULL REFERENCES subtitle_files ON DELETE CASCADE,
    PRIMARY KEY (stem, path)
) STRICT, WITHOUT ROWID;
CREATE INDEX subtitle_stems_by_path ON subtitle_stems (path);
CREATE INDEX files_by_stem_and_path ON files (stem, path);

CREATE TABLE transcripts (
    id        INTEGER PRIMARY KEY,
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    source    TEXT NOT NULL, -- the file that supplied it; empty if it was recognised
    version   TEXT NOT NULL, -- of that file, or of the recogniser
    language  TEXT NOT NULL,
    problem   TEXT NOT NULL, -- why the file cannot be read
    covered   BLOB NOT NULL,
    fresh     BLOB NOT NULL, -- the part of that which this version of the recogniser has done
    words     BLOB NOT NULL
) STRICT;
CREATE INDEX transcripts_by_recording ON transcripts (recording);
CREATE INDEX unread_transcripts ON transcripts (source) WHERE problem != '';
CREATE INDEX transcripts_with_words ON transcripts (recording) WHERE length(words) > 0;

-- What people entered.

CREATE TABLE text_corrections (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    start     INTEGER NOT NULL,
    end       INTEGER NOT NULL,
    words     BLOB NOT NULL,
    made      INTEGER NOT NULL
) STRICT;
CREATE INDEX text_corrections_by_recording ON text_corrections (recording);

CREATE TABLE recognition_requests (
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    speaker   INTEGER NOT NULL, -- 0 for all of its speech
    made      INTEGER NOT NULL,
    PRIMARY KEY (recording, speaker)
) STRICT, WITHOUT ROWID;

-- Work that is owed.

-- The recordings that have speech to recognise.
CREATE TABLE recognition_jobs (
    recording INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE,
    priority  INTEGER NOT NULL,
    talk      INTEGER NOT NULL,
    attempts  INTEGER NOT NULL,
    next_try  INTEGER NOT NULL,
    reason    TEXT NOT NULL
) STRICT;
CREATE INDEX recognition_in_order ON recognition_jobs (priority, recording, next_try);
CREATE INDEX troubled_recognition ON recognition_jobs (recording) WHERE reason != '';

CREATE TRIGGER recognition_added AFTER INSERT ON recognition_jobs BEGIN
    INSERT INTO tallies (kind, key, n) VALUES ('recognition', 'recordings', 1), ('recognition', 'talk', new.talk)
    ON CONFLICT DO UPDATE SET n = n + excluded.n;
END;
CREATE TRIGGER recognition_changed AFTER UPDATE OF talk ON recognition_jobs BEGIN
    INSERT INTO tallies (kind, key, n) VALUES ('recognition', 'talk', new.talk - old.talk)
    ON CONFLICT DO UPDATE SET n = n + excluded.n;
END;
CREATE TRIGGER recognition_deleted AFTER DELETE ON recognition_jobs BEGIN
    INSERT INTO tallies (kind, key, n) VALUES ('recognition', 'recordings', -1), ('recognition', 'talk', -old.talk)
    ON CONFLICT DO UPDATE SET n = n + excluded.n;
END;

-- The recordings whose row there is out of date, and those whose subtitles are.
CREATE TABLE stale_recognition (recording INTEGER PRIMARY KEY) STRICT;
CREATE TABLE stale_subtitles (
    mark      INTEGER PRIMARY KEY AUTOINCREMENT,
    recording INTEGER NOT NULL UNIQUE,
    next_try  INTEGER NOT NULL DEFAULT 0 -- 1 is as soon as the new ones are read
) STRICT;
CREATE INDEX stale_subtitles_in_order ON stale_subtitles (next_try);

-- A mark for the search index is now of an airing's entries, or of a recording's words.
ALTER TABLE stale_airings ADD COLUMN words_of INTEGER NOT NULL DEFAULT 0;

-- Nobody has looked for subtitle tracks in the files that are indexed. These kinds may have some.
UPDATE files SET tags = json_set(tags, '$.subtitles', 1) WHERE json_valid(tags) AND (
    lower(substr(path, -4)) IN ('.mkv', '.mka', '.mp4', '.m4v', '.m4b', '.mov', '.3gp') OR lower(substr(path, -5)) = '.webm');
INSERT OR IGNORE INTO stale_subtitles (recording, next_try)
    SELECT recording, 1 FROM files WHERE state = 'present' AND tags LIKE '%"subtitles":1%';
