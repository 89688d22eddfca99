SET autoinstall_known_extensions=false;
SET preserve_insertion_order=false;

CREATE VIEW lineitem AS FROM read_csv('input/lineitem.csv', auto_detect=false, buffer_size=2097152,
  header=true, delim=',', quote='"', escape='"', columns={
  orderkey: 'BIGINT', partkey: 'INTEGER', suppkey: 'INTEGER', linenumber: 'INTEGER', quantity: 'INTEGER',
  price: 'DECIMAL(12,2)', discount: 'DECIMAL(12,2)', tax: 'DECIMAL(12,2)', returnflag: 'VARCHAR',
  linestatus: 'VARCHAR', shipdate: 'DATE', commitdate: 'DATE', receiptdate: 'DATE', shipinstruct: 'VARCHAR',
  shipmode: 'VARCHAR', note: 'VARCHAR'});

CREATE TEMP TABLE lines AS
SELECT orderkey, partkey, linenumber, quantity, price, shipdate, commitdate, receiptdate, shipmode FROM lineitem;

COPY (
  SELECT orderkey, linenumber, receiptdate FROM lines WHERE receiptdate > commitdate AND quantity > 40
) TO 'output/late.csv' (HEADER false);
COPY (
  SELECT shipmode, count(*), sum(price) FROM lines GROUP BY shipmode
) TO 'output/modes.csv' (HEADER false);
COPY (
  SELECT partkey, sum(quantity), max(shipdate) FROM lines GROUP BY partkey
) TO 'output/parts.csv' (HEADER false);
