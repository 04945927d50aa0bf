CREATE TABLE order_item (
    document     TEXT,
    item         INTEGER,
    ordered_on   DATE,
    quantity     INTEGER,
    row_checksum TEXT,
    PRIMARY KEY (document, item)
);
