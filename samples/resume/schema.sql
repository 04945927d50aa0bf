CREATE TABLE payment (
    payee TEXT,
    cents INTEGER CHECK (cents > 0)
);
