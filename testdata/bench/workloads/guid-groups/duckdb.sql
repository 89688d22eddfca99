SET autoinstall_known_extensions=false;
SET preserve_insertion_order=false;

CREATE VIEW measures AS FROM read_csv('input/measures.csv', auto_detect=false, buffer_size=2097152,
  header=true, delim=',', quote='"', escape='"', columns={
  session: 'UUID', taken: 'TIMESTAMP', latitude: 'DOUBLE', longitude: 'DOUBLE', height: 'DOUBLE'});

COPY (
  SELECT session, count(*), min(taken), max(taken), avg(height) FROM measures GROUP BY session
) TO 'output/result.csv' (HEADER false);
