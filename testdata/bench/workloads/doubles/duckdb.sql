SET autoinstall_known_extensions=false;

CREATE VIEW measures AS FROM read_csv('input/measures.csv', auto_detect=false, buffer_size=2097152,
  header=true, delim=',', quote='"', escape='"', columns={
  session: 'UUID', taken: 'TIMESTAMP', latitude: 'DOUBLE', longitude: 'DOUBLE', height: 'DOUBLE'});

COPY (
  SELECT taken, latitude * pi() / 180, sqrt(latitude * latitude + longitude * longitude), height * 3.28084
  FROM measures
) TO 'output/result.csv' (HEADER false);
