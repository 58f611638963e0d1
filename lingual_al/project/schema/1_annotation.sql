CREATE TABLE recordings (
    id TEXT PRIMARY KEY,            -- the hash of the file's content
    name TEXT NOT NULL UNIQUE,
    file TEXT NOT NULL,             -- relative to the project, with forward slashes
    duration REAL NOT NULL,
    speaker TEXT NOT NULL,          -- whoever speaks outside the recording's speaker spans
    track INTEGER NOT NULL,
    channel INTEGER,                -- NULL mixes the channels
    stamp TEXT NOT NULL,            -- size and time of the file when it was last hashed
    has_stretches INTEGER NOT NULL DEFAULT 0,  -- whether its pauses have been turned into stretches
    removed INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE pitch_ranges (
    speaker TEXT PRIMARY KEY,
    floor REAL NOT NULL,
    ceiling REAL NOT NULL
);

-- Append-only. A span is whatever its revisions without children say.
CREATE TABLE revisions (
    id TEXT PRIMARY KEY,            -- a hash of the parents and the content, so copies agree on it
    kind TEXT NOT NULL,
    recording TEXT NOT NULL,
    start REAL NOT NULL,
    end REAL NOT NULL,
    label TEXT NOT NULL,
    rater TEXT NOT NULL,
    type TEXT NOT NULL,
    note TEXT NOT NULL,
    origin TEXT NOT NULL,
    blind INTEGER NOT NULL,
    span TEXT NOT NULL,
    deleted INTEGER NOT NULL,
    created TEXT NOT NULL           -- for the record only: the clock settles nothing
);
CREATE INDEX revisions_by_recording ON revisions (recording, kind);
CREATE INDEX revisions_by_span ON revisions (span);

CREATE TABLE revision_parents (
    parent TEXT NOT NULL,
    revision TEXT NOT NULL,
    PRIMARY KEY (parent, revision)
) WITHOUT ROWID;

CREATE TABLE tiers (
    id TEXT NOT NULL,               -- a hash of the content, so importing twice adds nothing
    recording TEXT NOT NULL,
    source TEXT NOT NULL,           -- the folder and name of the file it came from
    content TEXT NOT NULL,          -- JSON
    mapped INTEGER NOT NULL DEFAULT 0,  -- it has become a rater's marks, so showing it would end blindness
    PRIMARY KEY (recording, id)
);
