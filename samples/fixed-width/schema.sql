CREATE TABLE stock (code TEXT PRIMARY KEY, item TEXT, count INTEGER, row_checksum TEXT);
