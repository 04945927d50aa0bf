CREATE TABLE price (sku TEXT, cents INTEGER, valid_from DATE, valid_to DATE,
                    PRIMARY KEY (sku, valid_from));
CREATE VIEW price_now AS SELECT sku, cents FROM price WHERE valid_to IS NULL;
CREATE TABLE sale (receipt TEXT, sku TEXT, quantity INTEGER, cents INTEGER);
CREATE TABLE takings (sku TEXT PRIMARY KEY, cents INTEGER);
