CREATE TABLE room (
    code         TEXT PRIMARY KEY,
    seats        INTEGER,
    inspected    DATE,
    row_checksum TEXT
);
