CREATE TABLE member (
    email      TEXT PRIMARY KEY,
    name       TEXT NOT NULL,
    newsletter BOOLEAN NOT NULL
);
INSERT INTO member VALUES ('hana@example.org', 'Hana Eklund', 0);
