-- Each sound's content when people heard it, so that a file replaced afterwards is noticed.
CREATE TABLE stimulus_sounds (
    file TEXT PRIMARY KEY,
    hash TEXT NOT NULL
);
