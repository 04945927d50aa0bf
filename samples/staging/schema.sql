CREATE TABLE asset (
    serial       TEXT PRIMARY KEY,
    host         TEXT,
    memory_gb    INTEGER,
    row_checksum TEXT
);

CREATE TABLE asset_load (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    serial       TEXT NOT NULL,
    found_host   TEXT,
    memory_gb    INTEGER,
    row_checksum TEXT
);
CREATE INDEX asset_load_serial ON asset_load (serial);
