CREATE TABLE invoice (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    number       TEXT UNIQUE,
    buyer        TEXT,
    row_checksum TEXT
);

CREATE TABLE invoice_line (
    invoice_id INTEGER REFERENCES invoice (id),
    line       INTEGER,
    item       TEXT,
    amount     DECIMAL(12, 2),
    PRIMARY KEY (invoice_id, line)
);

CREATE TABLE invoice_event (
    invoice_id  INTEGER REFERENCES invoice (id),
    happened_on DATE,
    event       TEXT,
    PRIMARY KEY (invoice_id, happened_on, event)
);
