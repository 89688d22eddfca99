SET autoinstall_known_extensions=false;
SET preserve_insertion_order=false;

CREATE VIEW lineitem AS FROM read_csv('input/lineitem.csv', auto_detect=false, buffer_size=2097152,
  header=true, delim=',', quote='"', escape='"', columns={
  orderkey: 'BIGINT', partkey: 'INTEGER', suppkey: 'INTEGER', linenumber: 'INTEGER', quantity: 'INTEGER',
  price: 'DECIMAL(12,2)', discount: 'DECIMAL(12,2)', tax: 'DECIMAL(12,2)', returnflag: 'VARCHAR',
  linestatus: 'VARCHAR', shipdate: 'DATE', commitdate: 'DATE', receiptdate: 'DATE', shipinstruct: 'VARCHAR',
  shipmode: 'VARCHAR', note: 'VARCHAR'});

COPY (
  SELECT count(*) FROM lineitem
) TO 'output/result.csv' (HEADER false);
