SET autoinstall_known_extensions=false;
SET preserve_insertion_order=false;

CREATE VIEW sparse AS FROM read_csv('input/sparse.csv', auto_detect=false, buffer_size=2097152,
  header=true, delim=',', quote='"', escape='"', columns={
  c0: 'INTEGER', c1: 'INTEGER', c2: 'DECIMAL(12,2)', c3: 'VARCHAR', c4: 'DATE', c5: 'INTEGER', c6: 'DECIMAL(12,2)',
  c7: 'VARCHAR', c8: 'DATE', c9: 'INTEGER', c10: 'DECIMAL(12,2)', c11: 'VARCHAR', c12: 'DATE', c13: 'INTEGER',
  c14: 'DECIMAL(12,2)', c15: 'VARCHAR', c16: 'DATE', c17: 'INTEGER', c18: 'DECIMAL(12,2)', c19: 'VARCHAR',
  c20: 'DATE', c21: 'INTEGER', c22: 'DECIMAL(12,2)', c23: 'VARCHAR'});

COPY (
  SELECT coalesce(c1 % 20, -1), count(*), count(c4), sum(coalesce(c2, c6, c10, 0)), max(coalesce(c8, c12)), sum(c5 + c9)
  FROM sparse
  GROUP BY 1
) TO 'output/result.csv' (HEADER false);
