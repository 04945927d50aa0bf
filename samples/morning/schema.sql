CREATE TABLE customer (code TEXT PRIMARY KEY, town TEXT, credit INTEGER, row_checksum TEXT);
CREATE TABLE price (sku TEXT PRIMARY KEY, cents INTEGER, row_checksum TEXT);
CREATE TABLE stock (sku TEXT PRIMARY KEY, quantity INTEGER, row_checksum TEXT);
CREATE TABLE site (code TEXT PRIMARY KEY, town TEXT, row_checksum TEXT);
