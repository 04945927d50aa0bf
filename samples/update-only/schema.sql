CREATE TABLE product (
    sku       TEXT PRIMARY KEY,
    name      TEXT NOT NULL,
    price     DECIMAL(10, 2),
    lead_days INTEGER
);
INSERT INTO product VALUES
    ('A-100', 'Bench vice', 89.9, 3),
    ('A-200', 'Pillar drill', 1190, 14),
    ('A-300', 'Try square', 12.5, 2);
