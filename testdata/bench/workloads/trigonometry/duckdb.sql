SET autoinstall_known_extensions=false;

CREATE VIEW measures AS FROM read_csv('input/measures.csv', auto_detect=false, buffer_size=2097152,
  header=true, delim=',', quote='"', escape='"', columns={
  session: 'UUID', taken: 'TIMESTAMP', latitude: 'DOUBLE', longitude: 'DOUBLE', height: 'DOUBLE'});

COPY (
  SELECT taken, 12742 * asin(sqrt(pow(sin((latitude - 40) * pi() / 360), 2)
    + 0.766 * cos(latitude * pi() / 180) * pow(sin((longitude + 74) * pi() / 360), 2)))
  FROM measures
) TO 'output/result.csv' (HEADER false);
