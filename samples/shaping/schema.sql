CREATE TABLE sale (ref TEXT PRIMARY KEY, sold_on DATE, surname TEXT, net REAL, row_checksum TEXT);
