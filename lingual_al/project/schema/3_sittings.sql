-- The blocks that a session was given, which project/session_plans.py explains.
ALTER TABLE session_plans ADD COLUMN blocks TEXT NOT NULL DEFAULT '[]';

-- How often the session had been resumed before this answer. Earlier formats did not record it.
ALTER TABLE answers ADD COLUMN resumed INTEGER NOT NULL DEFAULT 0;
