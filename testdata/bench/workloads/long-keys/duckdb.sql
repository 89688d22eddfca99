SET autoinstall_known_extensions=false;
SET preserve_insertion_order=false;

CREATE VIEW documents AS FROM read_csv('input/documents.tsv', auto_detect=false, buffer_size=2097152,
    header=false, delim='\t', quote='', escape='', columns={
    id: 'INTEGER', country: 'VARCHAR', body: 'VARCHAR'});

COPY (
  SELECT copies, count(*) FROM (SELECT count(*) AS copies FROM documents GROUP BY body) GROUP BY copies
) TO 'output/result.csv' (HEADER false);
