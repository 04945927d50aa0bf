CREATE TABLE status_code (
    code  INTEGER PRIMARY KEY,
    label TEXT NOT NULL UNIQUE
);
INSERT INTO status_code VALUES (0, 'Active'), (1, 'On Leave'), (2, 'Terminated');

CREATE TABLE person (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    emp_no       TEXT NOT NULL UNIQUE,
    full_name    TEXT NOT NULL,
    email        TEXT UNIQUE,
    status       INTEGER NOT NULL REFERENCES status_code,
    hired_on     DATE,
    salary       REAL,
    notes        TEXT,
    exported_at  DATE,
    desk         TEXT, -- Kept by hand: the feed leaves it alone.
    row_checksum TEXT
);
