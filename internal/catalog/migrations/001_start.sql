-- Times within a recording are milliseconds. Moments are Unix milliseconds.

CREATE TABLE meta (key TEXT PRIMARY KEY, value ANY NOT NULL) STRICT, WITHOUT ROWID;

-- What analysis found.

CREATE TABLE recordings (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    analysis INTEGER NOT NULL, -- counts its analyses
    model    TEXT NOT NULL,
    settings TEXT NOT NULL,
    audio    TEXT NOT NULL,    -- the fingerprint of what was analysed
    duration INTEGER NOT NULL,
    damage   TEXT NOT NULL,
    music    BLOB NOT NULL,
    loudness BLOB NOT NULL
) STRICT;
CREATE INDEX damaged_recordings ON recordings (id) WHERE damage != '';

-- Every fingerprint under which a recording is known.
CREATE TABLE audio (
    sum       TEXT PRIMARY KEY,
    opening   TEXT NOT NULL,
    stem      TEXT NOT NULL,
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE
) STRICT, WITHOUT ROWID;
CREATE INDEX audio_by_opening ON audio (opening, recording);
CREATE INDEX audio_by_recording ON audio (recording);

CREATE TABLE voices (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    recording  INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    talk       INTEGER NOT NULL,
    turns      BLOB NOT NULL,
    -- The rest is derived.
    outcome    INTEGER NOT NULL DEFAULT 0,
    speaker    INTEGER NOT NULL DEFAULT 0,
    confidence REAL NOT NULL DEFAULT 0,
    review     REAL NOT NULL DEFAULT 0, -- how useful an answer would be; 0 is not in the queue
    unknown    INTEGER NOT NULL DEFAULT 0,
    ignored    INTEGER NOT NULL DEFAULT 0,
    chain      INTEGER,                 -- shared by linked voices; NULL until linking has seen it
    landmarks  BLOB
) STRICT;
CREATE INDEX voices_by_recording ON voices (recording);
CREATE INDEX voices_by_chain ON voices (chain);
CREATE INDEX voices_to_review ON voices (review DESC) WHERE review > 0;
CREATE INDEX unnamed_voices ON voices (chain, unknown, ignored, recording, talk) WHERE unknown OR ignored;

CREATE TABLE voiceprints (
    voice INTEGER PRIMARY KEY REFERENCES voices ON DELETE CASCADE,
    print BLOB NOT NULL
) STRICT;

-- Where the audio lies, and when it was aired.

CREATE TABLE files (
    id          INTEGER PRIMARY KEY,
    path        TEXT NOT NULL,
    stem        TEXT NOT NULL,
    size        INTEGER NOT NULL,
    modified    INTEGER NOT NULL, -- Unix nanoseconds
    state       TEXT NOT NULL CHECK (state IN ('present', 'gone', 'excluded')),
    recording   INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    airing      INTEGER NOT NULL,
    audio       TEXT NOT NULL,
    track       INTEGER NOT NULL,
    channel     INTEGER NOT NULL,
    tags        TEXT NOT NULL,
    station     TEXT NOT NULL,
    zone        TEXT NOT NULL,
    aired       TEXT NOT NULL,
    source      TEXT NOT NULL,
    guessed     INTEGER NOT NULL,
    title       TEXT NOT NULL,
    -- A person's corrections.
    fixed_aired TEXT NOT NULL,
    fixed_title TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX files_in_place ON files (path) WHERE state != 'gone';
CREATE INDEX gone_files ON files (path) WHERE state = 'gone';
CREATE INDEX files_by_stem ON files (stem, modified, guessed, aired);
CREATE INDEX files_by_recording ON files (recording);

-- Derived from files.
CREATE TABLE airings (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    station   TEXT NOT NULL,
    zone      TEXT NOT NULL,
    aired     TEXT NOT NULL,
    source    TEXT NOT NULL,
    guessed   INTEGER NOT NULL,
    title     TEXT NOT NULL,
    gone      INTEGER NOT NULL,
    paths     BLOB NOT NULL,
    added     INTEGER NOT NULL
) STRICT;
CREATE INDEX airings_by_recording ON airings (recording, aired);
CREATE INDEX airings_by_station ON airings (station);

CREATE TABLE jobs (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    path     TEXT NOT NULL UNIQUE,
    size     INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    priority INTEGER NOT NULL,
    state    TEXT NOT NULL CHECK (state IN ('queued', 'waiting', 'failed')),
    attempts INTEGER NOT NULL,
    next_try INTEGER NOT NULL,
    reason   TEXT NOT NULL
) STRICT;
CREATE INDEX jobs_in_order ON jobs (state, priority DESC);
CREATE INDEX jobs_to_try ON jobs (next_try) WHERE next_try > 0;
CREATE INDEX troubled_jobs ON jobs (path) WHERE reason != '';

-- What people entered.

CREATE TABLE speakers (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    uid        TEXT NOT NULL UNIQUE, -- the same in every archive that imports the speaker
    name       TEXT NOT NULL,
    aliases    BLOB NOT NULL,
    note       TEXT NOT NULL,
    party      TEXT NOT NULL,
    -- The rest is derived.
    revision   INTEGER NOT NULL DEFAULT 0, -- changes with the speaker's voiceprints
    scored_to  INTEGER,                    -- later voices are yet to be scored; NULL when none are
    recordings INTEGER NOT NULL DEFAULT 0,
    talk       INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX speakers_to_score ON speakers (scored_to) WHERE scored_to IS NOT NULL;

CREATE TABLE name_keys (
    key     TEXT NOT NULL,
    speaker INTEGER NOT NULL REFERENCES speakers ON DELETE CASCADE,
    PRIMARY KEY (key, speaker)
) STRICT, WITHOUT ROWID;
CREATE INDEX name_keys_by_speaker ON name_keys (speaker);

CREATE TABLE decisions (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    analysis  INTEGER NOT NULL, -- the one that the person saw
    action    TEXT NOT NULL,
    speaker   INTEGER NOT NULL,
    spans     BLOB NOT NULL,
    made      INTEGER NOT NULL
) STRICT;
CREATE INDEX decisions_by_recording ON decisions (recording);
CREATE INDEX decisions_by_speaker ON decisions (speaker);

CREATE TABLE samples (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    speaker   INTEGER NOT NULL REFERENCES speakers ON DELETE CASCADE,
    source    TEXT NOT NULL,
    digest    TEXT NOT NULL, -- of its audio; empty until that is fetched
    talk      INTEGER NOT NULL,
    added     INTEGER NOT NULL,
    recording INTEGER REFERENCES recordings ON DELETE SET NULL,
    spans     BLOB NOT NULL,
    decision  INTEGER NOT NULL,
    withdrawn INTEGER NOT NULL
) STRICT;
CREATE INDEX samples_by_speaker ON samples (speaker);
CREATE INDEX samples_by_recording ON samples (recording);
CREATE INDEX samples_by_digest ON samples (digest);

CREATE TABLE sample_audio (
    sample INTEGER PRIMARY KEY REFERENCES samples ON DELETE CASCADE,
    wav    BLOB NOT NULL
) STRICT;

CREATE TABLE runs (
    id         INTEGER PRIMARY KEY,
    cause      TEXT NOT NULL,
    started    INTEGER NOT NULL,
    finished   INTEGER NOT NULL,
    outcome    TEXT NOT NULL,
    error      TEXT NOT NULL,
    relabelled INTEGER NOT NULL,
    analysed   INTEGER NOT NULL
) STRICT;

-- Everything below is derived.

CREATE TABLE sample_prints (
    sample INTEGER NOT NULL REFERENCES samples ON DELETE CASCADE,
    model  TEXT NOT NULL,
    print  BLOB NOT NULL, -- empty if the model finds too little speech
    UNIQUE (sample, model)
) STRICT;

CREATE TABLE speaker_prints (
    speaker INTEGER NOT NULL REFERENCES speakers ON DELETE CASCADE,
    model   TEXT NOT NULL,
    print   BLOB NOT NULL,
    UNIQUE (speaker, model)
) STRICT;

CREATE TABLE candidates (
    voice   INTEGER NOT NULL REFERENCES voices ON DELETE CASCADE,
    speaker INTEGER NOT NULL REFERENCES speakers ON DELETE CASCADE,
    score   REAL NOT NULL,
    PRIMARY KEY (voice, speaker)
) STRICT, WITHOUT ROWID;
CREATE INDEX candidates_by_speaker ON candidates (speaker);

-- Speaker 0 holds the speech with no name.
CREATE TABLE appearances (
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    speaker   INTEGER NOT NULL,
    talk      INTEGER NOT NULL,
    turns     BLOB NOT NULL,
    PRIMARY KEY (recording, speaker)
) STRICT, WITHOUT ROWID;

-- The chains of linked voices that are unknown in more than one recording, or are ignored.
CREATE TABLE recurring (
    chain      INTEGER PRIMARY KEY,
    ignored    INTEGER NOT NULL,
    days       INTEGER NOT NULL,
    recordings INTEGER NOT NULL,
    talk       INTEGER NOT NULL
) STRICT;
CREATE INDEX recurring_in_order ON recurring (ignored, days DESC, recordings DESC, talk DESC);

-- Work that is owed. A row is written with the change that calls for it, so no crash loses it.
CREATE TABLE stale_labels (recording INTEGER PRIMARY KEY) STRICT;
CREATE TABLE stale_chains (chain INTEGER PRIMARY KEY) STRICT;
CREATE TABLE stale_entries (mark INTEGER PRIMARY KEY AUTOINCREMENT, recording INTEGER NOT NULL UNIQUE) STRICT;

CREATE TRIGGER voice_changed AFTER UPDATE OF chain, unknown, ignored ON voices
WHEN new.chain IS NOT NULL AND (new.unknown, new.ignored, new.chain) IS NOT (old.unknown, old.ignored, old.chain) BEGIN
    INSERT INTO stale_chains VALUES (new.chain), (coalesce(old.chain, new.chain)) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER voice_deleted AFTER DELETE ON voices WHEN old.chain IS NOT NULL BEGIN
    INSERT INTO stale_chains VALUES (old.chain) ON CONFLICT DO NOTHING;
END;

-- Running counts keep the lists and the status cheap in a large archive.

CREATE TRIGGER appearance_added AFTER INSERT ON appearances BEGIN
    UPDATE speakers SET recordings = recordings + 1, talk = talk + new.talk WHERE id = new.speaker;
END;
CREATE TRIGGER appearance_deleted AFTER DELETE ON appearances BEGIN
    UPDATE speakers SET recordings = recordings - 1, talk = talk - old.talk WHERE id = old.speaker;
END;

CREATE TABLE tallies (kind TEXT NOT NULL, key TEXT NOT NULL, n INTEGER NOT NULL, PRIMARY KEY (kind, key)) STRICT, WITHOUT ROWID;

CREATE TRIGGER file_added AFTER INSERT ON files BEGIN
    INSERT INTO tallies VALUES ('files', new.state, 1) ON CONFLICT DO UPDATE SET n = n + excluded.n;
END;
CREATE TRIGGER file_changed AFTER UPDATE OF state ON files WHEN new.state != old.state BEGIN
    INSERT INTO tallies VALUES ('files', new.state, 1), ('files', old.state, -1) ON CONFLICT DO UPDATE SET n = n + excluded.n;
END;
CREATE TRIGGER file_deleted AFTER DELETE ON files BEGIN
    UPDATE tallies SET n = n - 1 WHERE kind = 'files' AND key = old.state;
END;

CREATE TRIGGER job_added AFTER INSERT ON jobs BEGIN
    INSERT INTO tallies VALUES ('jobs', new.state, 1) ON CONFLICT DO UPDATE SET n = n + excluded.n;
END;
CREATE TRIGGER job_changed AFTER UPDATE OF state ON jobs WHEN new.state != old.state BEGIN
    INSERT INTO tallies VALUES ('jobs', new.state, 1), ('jobs', old.state, -1) ON CONFLICT DO UPDATE SET n = n + excluded.n;
END;
CREATE TRIGGER job_deleted AFTER DELETE ON jobs BEGIN
    UPDATE tallies SET n = n - 1 WHERE kind = 'jobs' AND key = old.state;
END;

CREATE TRIGGER recording_added AFTER INSERT ON recordings BEGIN
    INSERT INTO tallies VALUES ('models', new.model, 1), ('audio', '', new.duration) ON CONFLICT DO UPDATE SET n = n + excluded.n;
END;
CREATE TRIGGER recording_changed AFTER UPDATE OF model, duration ON recordings BEGIN
    INSERT INTO tallies VALUES ('models', new.model, 1), ('models', old.model, -1), ('audio', '', new.duration - old.duration)
    ON CONFLICT DO UPDATE SET n = n + excluded.n;
END;
CREATE TRIGGER recording_deleted AFTER DELETE ON recordings BEGIN
    INSERT INTO tallies VALUES ('models', old.model, -1), ('audio', '', -old.duration) ON CONFLICT DO UPDATE SET n = n + excluded.n;
END;
