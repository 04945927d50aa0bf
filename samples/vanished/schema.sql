CREATE TABLE product (
    sku          TEXT PRIMARY KEY,
    supplier     TEXT,
    name         TEXT,
    status       TEXT,
    row_checksum TEXT
);

-- Another feed's row, which is outside this job's scope.
INSERT INTO product VALUES ('Z-90', 'Zenith', 'Ladder', 'Current', NULL);
