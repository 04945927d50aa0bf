CREATE TABLE ticket (
    request_id TEXT PRIMARY KEY,
    summary    TEXT NOT NULL,
    urgent     INTEGER,
    C304412001 TEXT -- The checksum, under AR System's name for it.
);
INSERT INTO ticket (request_id, summary, urgent) VALUES ('TKT000000000041', 'Printer jams', 4);
