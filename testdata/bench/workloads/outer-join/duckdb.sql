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
  SELECT sale_id, amount, coalesce(carrier, 'none'), shipped FROM sales LEFT JOIN shipments USING (sale_id)
) TO 'output/result.csv' (HEADER false);
