-- The booth's latest loopback test when a session began. Session in project/sessions.py explains the columns.
ALTER TABLE sessions ADD COLUMN loopback_delay REAL;
ALTER TABLE sessions ADD COLUMN loopback_sd REAL;
ALTER TABLE sessions ADD COLUMN loopback_date TEXT NOT NULL DEFAULT '';
