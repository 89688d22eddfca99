SET autoinstall_known_extensions=false;
SET preserve_insertion_order=false;

CREATE VIEW visits AS FROM read_csv('input/visits.csv', auto_detect=false, buffer_size=2097152,
  header=true, delim=',', quote='"', escape='"', columns={
  visit_id: 'INTEGER', customer_id: 'INTEGER', page: 'VARCHAR', millis: 'INTEGER'});

COPY (
  SELECT page || '#' || (customer_id % 100) AS shard, count(*) FROM visits GROUP BY shard
) TO 'output/result.csv' (HEADER false);
