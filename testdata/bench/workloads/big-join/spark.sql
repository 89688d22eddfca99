CREATE OR REPLACE TEMPORARY VIEW sales (
  sale_id BIGINT, sold_at TIMESTAMP_NTZ, customer_id INT, product_id INT, store_id INT, quantity INT,
  amount DECIMAL(12,2), promo_id INT)
USING csv OPTIONS (path '$input/sales.csv', header true, escape '"');

CREATE OR REPLACE TEMPORARY VIEW shipments (
  sale_id BIGINT, carrier STRING, shipped DATE, weight DOUBLE, freight DECIMAL(12,2))
USING csv OPTIONS (path '$input/shipments.csv', header true, escape '"');

SELECT s.sale_id, s.customer_id, s.amount, h.carrier, h.weight, s.amount + h.freight
FROM sales s JOIN shipments h USING (sale_id)
