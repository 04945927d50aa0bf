CREATE TABLE purchase (
    number       TEXT PRIMARY KEY,
    customer     TEXT,
    status       TEXT DEFAULT 'open',
    row_checksum TEXT
);

CREATE TABLE purchase_line (
    purchase TEXT REFERENCES purchase (number),
    sku      TEXT,
    quantity INTEGER,
    PRIMARY KEY (purchase, sku)
);
