SET autoinstall_known_extensions=false;
SET preserve_insertion_order=false;

CREATE VIEW groups AS FROM read_csv('input/groups.csv', auto_detect=false, buffer_size=2097152,
  header=true, delim=',', quote='"', escape='"', columns={
  id1: 'VARCHAR', id2: 'VARCHAR', id3: 'VARCHAR', id4: 'INTEGER', id5: 'INTEGER', id6: 'INTEGER', v1: 'INTEGER',
  v2: 'INTEGER', v3: 'DOUBLE'});

COPY (
  SELECT id4, median(v3) FROM groups GROUP BY id4
) TO 'output/result.csv' (HEADER false);
