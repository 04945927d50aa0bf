CREATE TABLE sales_account (
    account_id INTEGER PRIMARY KEY AUTOINCREMENT,
    company    TEXT,
    city       TEXT
);
INSERT INTO sales_account VALUES (1, 'Alder Tools', 'Leeds'), (2, 'Birch Foods', 'Ghent');

CREATE TABLE billing_customer (
    customer_no INTEGER PRIMARY KEY AUTOINCREMENT,
    name        TEXT,
    town        TEXT
);
INSERT INTO billing_customer VALUES (500, 'Cedar Press', 'Porto');
