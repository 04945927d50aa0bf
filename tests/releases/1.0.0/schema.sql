CREATE TABLE purchase (id INTEGER PRIMARY KEY, number TEXT UNIQUE, customer TEXT, placed DATE,
                       total NUMERIC(10, 2), paid BOOLEAN, row_checksum TEXT);
CREATE TABLE purchase_line (purchase INTEGER REFERENCES purchase (id), sku TEXT, quantity INTEGER);
CREATE TABLE payment (reference TEXT, purchase INTEGER, amount INTEGER CHECK (amount > 0));
