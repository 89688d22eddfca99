SET autoinstall_known_extensions=false;
SET preserve_insertion_order=false;

CREATE VIEW sales AS FROM read_csv('input/sales.csv', auto_detect=false, buffer_size=2097152,
  header=true, delim=',', quote='"', escape='"', columns={
  sale_id: 'BIGINT', sold_at: 'TIMESTAMP', customer_id: 'INTEGER', product_id: 'INTEGER', store_id: 'INTEGER',
  quantity: 'INTEGER', amount: 'DECIMAL(12,2)', promo_id: 'INTEGER'});

CREATE VIEW shipments AS FROM read_csv('input/shipments.csv', auto_detect=false, buffer_size=2097152,
  header=true, delim=',', quote='"', escape='"', columns={
  sale_id: 'BIGINT', carrier: 'VARCHAR', shipped: 'DATE', weight: 'DECIMAL(12,3)', freight: 'DECIMAL(12,2)'});

COPY (
  WITH sold AS MATERIALIZED (SELECT sale_id FROM sales), shipped AS MATERIALIZED (SELECT sale_id FROM shipments)
  (FROM sold EXCEPT FROM shipped) UNION (FROM shipped EXCEPT FROM sold)
) TO 'output/result.csv' (HEADER false);
