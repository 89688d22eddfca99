SET autoinstall_known_extensions=false;
SET preserve_insertion_order=false;

CREATE VIEW sales AS FROM read_csv('input/sales.csv', auto_detect=false, buffer_size=2097152,
  header=true, delim=',', quote='"', escape='"', columns={
  sale_id: 'BIGINT', sold_at: 'TIMESTAMP', customer_id: 'INTEGER', product_id: 'INTEGER', store_id: 'INTEGER',
  quantity: 'INTEGER', amount: 'DECIMAL(12,2)', promo_id: 'INTEGER'});

COPY (
  SELECT sale_id, avg(quantity) OVER (PARTITION BY product_id) FROM sales
) TO 'output/result.csv' (HEADER false);
