CREATE TABLE price (
    sku          TEXT PRIMARY KEY,
    cents        INTEGER,
    row_checksum TEXT
);
