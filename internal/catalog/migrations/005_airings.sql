-- A new airing of a recording is placed without reading the others.
CREATE INDEX files_by_date ON files (recording, aired);
CREATE INDEX files_by_airing ON files (recording, airing);
CREATE INDEX vaguely_dated_airings ON airings (recording) WHERE length(aired) < 10;
CREATE INDEX vaguely_dated_files ON files (recording)
    WHERE iif(fixed_aired = '', guessed OR length(aired) < 10, length(replace(fixed_aired, 'c. ', '')) < 10);

-- When an airing began, if that is known for certain and it has a station.
ALTER TABLE airings ADD COLUMN starts INTEGER
    AS (CASE WHEN station != '' AND NOT guessed AND length(aired) > 10 THEN unixepoch(aired) * 1000 END);
CREATE INDEX airings_by_start ON airings (station, starts) WHERE starts IS NOT NULL;
CREATE INDEX recordings_by_duration ON recordings (duration);

-- The pairs of airings that were on one station at the same time. The last condition only bounds the search.
CREATE VIEW overlaps AS
SELECT a.id AS earlier, b.id AS later, a.recording, r.duration, b.starts - a.starts AS lead
FROM airings a JOIN recordings r ON r.id = a.recording JOIN airings b ON b.station = a.station
WHERE b.starts >= a.starts AND b.starts < a.starts + r.duration AND (b.starts > a.starts OR b.id > a.id)
    AND a.starts > b.starts - (SELECT max(duration) FROM recordings);

-- Airings whose entries in the search index are out of date. Before one moves, shrinks or goes, those that it
-- overlaps are marked too, since they cannot be found afterwards.
CREATE TABLE stale_airings (mark INTEGER PRIMARY KEY AUTOINCREMENT, airing INTEGER NOT NULL) STRICT;

INSERT INTO stale_airings (airing) SELECT id FROM airings WHERE recording IN (SELECT recording FROM stale_entries);
DROP TABLE stale_entries;

CREATE TRIGGER airing_added AFTER INSERT ON airings BEGIN
    INSERT INTO stale_airings (airing) VALUES (new.id);
END;
CREATE TRIGGER airing_changing BEFORE UPDATE ON airings BEGIN
    INSERT INTO stale_airings (airing) SELECT old.id UNION ALL SELECT later FROM overlaps WHERE earlier = old.id;
END;
CREATE TRIGGER airing_going BEFORE DELETE ON airings BEGIN
    INSERT INTO stale_airings (airing) SELECT old.id UNION ALL SELECT later FROM overlaps WHERE earlier = old.id;
END;
CREATE TRIGGER recording_resizing BEFORE UPDATE OF duration ON recordings WHEN new.duration != old.duration BEGIN
    INSERT INTO stale_airings (airing) SELECT id FROM airings WHERE recording = old.id
        UNION ALL SELECT later FROM overlaps WHERE recording = old.id;
END;
CREATE TRIGGER recording_going BEFORE DELETE ON recordings BEGIN
    INSERT INTO stale_airings (airing) SELECT later FROM overlaps WHERE recording = old.id;
END;

-- When a speaker was first named in a recording, for feeds. The row outlasts the name, so that an undo does not
-- announce the appearance again.
CREATE TABLE namings (
    recording INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    speaker   INTEGER NOT NULL REFERENCES speakers ON DELETE CASCADE,
    named     INTEGER NOT NULL, -- 0 if it is not known
    PRIMARY KEY (recording, speaker)
) STRICT, WITHOUT ROWID;
CREATE INDEX namings_by_speaker ON namings (speaker);
INSERT INTO namings (recording, speaker, named)
    SELECT recording, speaker, 0 FROM appearances WHERE speaker IN (SELECT id FROM speakers);

CREATE TRIGGER speaker_named AFTER INSERT ON appearances BEGIN
    INSERT INTO namings (recording, speaker, named)
    SELECT new.recording, id, CAST(unixepoch('subsec') * 1000 AS INTEGER) FROM speakers WHERE id = new.speaker
    ON CONFLICT DO NOTHING;
END;

-- What each import of dates changed, so that it can be undone.
CREATE TABLE date_imports (id INTEGER PRIMARY KEY AUTOINCREMENT, made INTEGER NOT NULL) STRICT;

CREATE TABLE date_changes (
    id          INTEGER PRIMARY KEY,
    import      INTEGER NOT NULL REFERENCES date_imports ON DELETE CASCADE,
    recording   INTEGER NOT NULL REFERENCES recordings ON DELETE CASCADE,
    path        TEXT NOT NULL,
    before      BLOB NOT NULL, -- the file's row, in JSON
    fixed_aired TEXT NOT NULL,
    fixed_title TEXT NOT NULL,
    dropped     INTEGER NOT NULL
) STRICT;
CREATE INDEX date_changes_by_import ON date_changes (import);
CREATE INDEX date_changes_by_recording ON date_changes (recording);
