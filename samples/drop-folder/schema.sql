CREATE TABLE sale (till INTEGER, receipt INTEGER, total NUMERIC);
