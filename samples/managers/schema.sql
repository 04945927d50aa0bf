CREATE TABLE person (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    name         TEXT,
    manager_id   INTEGER REFERENCES person (id),
    row_checksum TEXT
);
