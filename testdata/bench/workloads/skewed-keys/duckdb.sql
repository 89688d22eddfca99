SET autoinstall_known_extensions=false;
SET preserve_insertion_order=false;

CREATE VIEW visits AS FROM read_csv('input/visits.csv', auto_detect=false, buffer_size=2097152,
  header=true, delim=',', quote='"', escape='"', columns={
  visit_id: 'INTEGER', customer_id: 'INTEGER', page: 'VARCHAR', millis: 'INTEGER'});

CREATE VIEW customers AS FROM read_csv('input/customers.csv', auto_detect=false, buffer_size=2097152,
  header=true, delim=',', quote='"', escape='"', columns={
  customer_id: 'INTEGER', name: 'VARCHAR', email: 'VARCHAR', address: 'VARCHAR', country: 'VARCHAR',
  segment: 'VARCHAR', joined: 'DATE'});

COPY (
  SELECT segment, page, count(*), sum(millis) FROM visits JOIN customers USING (customer_id) GROUP BY segment, page
) TO 'output/result.csv' (HEADER false);
