CREATE TABLE price (sku TEXT, cents INTEGER, valid_from DATE, valid_to DATE,
                    PRIMARY KEY (sku, valid_from));
CREATE TABLE price_now (sku TEXT PRIMARY KEY, cents INTEGER);
