CREATE TABLE reading (
    sensor   TEXT NOT NULL,
    taken_at DATETIME NOT NULL,
    celsius  REAL
);
