CREATE TABLE stock (
    sku          TEXT PRIMARY KEY,
    counted_on   DATE,
    units        INTEGER,
    row_checksum TEXT
);
