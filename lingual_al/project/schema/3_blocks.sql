-- A participant has a session for each visit.
ALTER TABLE sessions ADD COLUMN visit INTEGER NOT NULL DEFAULT 1;

-- An answer gains its block, and two more roles. SQLite cannot change a CHECK, so the table is made anew.
CREATE TABLE answers_in_blocks (
    session TEXT NOT NULL REFERENCES sessions (id),
    trial INTEGER NOT NULL,
    levels TEXT NOT NULL,
    label TEXT,
    file TEXT NOT NULL,
    item TEXT NOT NULL,
    role TEXT NOT NULL CHECK (role IN ('test', 'practice', 'filler', 'catch', 'training', 'exposure')),
    expected TEXT NOT NULL,
    rt_onset REAL,
    rt_end REAL,
    replays INTEGER NOT NULL,
    dropouts INTEGER NOT NULL,
    device TEXT NOT NULL,
    answered TEXT NOT NULL,
    block TEXT NOT NULL DEFAULT 'main',
    PRIMARY KEY (session, trial)
) WITHOUT ROWID;

INSERT INTO answers_in_blocks (
    session, trial, levels, label, file, item, role, expected, rt_onset, rt_end, replays, dropouts, device, answered
)
SELECT session, trial, levels, label, file, item, role, expected, rt_onset, rt_end, replays, dropouts, device, answered
FROM answers;
DROP TABLE answers;
ALTER TABLE answers_in_blocks RENAME TO answers;
