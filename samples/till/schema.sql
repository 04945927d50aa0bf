CREATE TABLE sale (receipt TEXT PRIMARY KEY, sold_at DATETIME, amount REAL, row_checksum TEXT);
