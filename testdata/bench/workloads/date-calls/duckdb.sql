SET autoinstall_known_extensions=false;
SET preserve_insertion_order=false;

COPY (
  SELECT request_id, date_trunc('month', time)::DATE, dayofweek(time), dayofyear(time),
         (time::DATE + INTERVAL 1 MONTH)::DATE + 14, strftime(time, '%d/%m/%Y %H:%M'),
         DATE '2030-01-01' - time::DATE
  FROM read_csv('input/weblog.tsv', auto_detect=false, buffer_size=2097152,
    header=false, delim='\t', quote='', escape='', columns={
    time: 'TIMESTAMP', request_id: 'VARCHAR', client_ip: 'VARCHAR', user_id: 'BIGINT',
    method: 'VARCHAR', host: 'VARCHAR', path: 'VARCHAR', query: 'VARCHAR', protocol: 'VARCHAR',
    status: 'INTEGER', bytes: 'BIGINT', duration_ms: 'DOUBLE', referrer: 'VARCHAR',
    agent: 'VARCHAR', country: 'VARCHAR', server: 'VARCHAR', cache: 'VARCHAR', tls: 'BOOLEAN'})
) TO 'output/result.csv' (HEADER false);
