-- Format 2 of the gradebook. docs/gradebook.md says how it may change.

CREATE TABLE assignments (
    id TEXT PRIMARY KEY,
    description TEXT NOT NULL -- JSON
);

CREATE TABLE students (
    assignment TEXT NOT NULL,
    key TEXT NOT NULL,
    student TEXT NOT NULL, -- JSON
    lateness TEXT NOT NULL, -- JSON
    PRIMARY KEY (assignment, key)
);

-- Only ever added to. A student's row with the highest id counts.
CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    assignment TEXT NOT NULL,
    key TEXT NOT NULL,
    saved_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    fingerprint TEXT NOT NULL,
    transcript BLOB NOT NULL, -- A digest in blobs
    result BLOB NOT NULL -- MessagePack in zlib
);
CREATE INDEX results_by_student ON results (assignment, key, id);

-- What was handed in, with its archives opened.
CREATE TABLE files (
    fingerprint TEXT NOT NULL, -- As in results
    path TEXT NOT NULL,
    size INTEGER NOT NULL,
    digest BLOB NOT NULL, -- In blobs
    PRIMARY KEY (fingerprint, path)
);

-- Files, transcripts and their large parts, each stored once.
CREATE TABLE blobs (
    digest BLOB PRIMARY KEY, -- SHA-256
    content BLOB NOT NULL -- A file's own bytes, or MessagePack
);

-- What a person did, one undoable step a row.
CREATE TABLE steps (
    id INTEGER PRIMARY KEY,
    assignment TEXT NOT NULL,
    made_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    undone INTEGER NOT NULL DEFAULT 0,
    summary TEXT NOT NULL,
    changes TEXT NOT NULL, -- JSON
    marker TEXT NOT NULL DEFAULT ''
);
CREATE INDEX steps_by_assignment ON steps (assignment, undone, id);

CREATE TABLE store (
    assignment TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL, -- JSON
    PRIMARY KEY (assignment, name)
);
