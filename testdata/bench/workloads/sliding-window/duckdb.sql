SET autoinstall_known_extensions=false;
SET preserve_insertion_order=false;

CREATE VIEW sales AS FROM read_csv('input/sales.csv', auto_detect=false, buffer_size=2097152,
  header=true, delim=',', quote='"', escape='"', columns={
  sale_id: 'BIGINT', sold_at: 'TIMESTAMP', customer_id: 'INTEGER', product_id: 'INTEGER', store_id: 'INTEGER',
  quantity: 'INTEGER', amount: 'DECIMAL(12,2)', promo_id: 'INTEGER'});

COPY (
  SELECT sale_id, sum(quantity) OVER w, max(quantity) OVER w
  FROM sales
  WINDOW w AS (PARTITION BY store_id ORDER BY sale_id ROWS BETWEEN 9 PRECEDING AND CURRENT ROW)
) TO 'output/result.csv' (HEADER false);
