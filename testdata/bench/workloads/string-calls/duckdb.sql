SET autoinstall_known_extensions=false;
SET preserve_insertion_order=false;

COPY (
  SELECT upper(replace(request_id, '-', '')), split_part(host, '.', 1), split_part(path, '/', 2),
         lpad(split_part(client_ip, '.', 2), 3, '0'), lower(trim(left(agent, 7))),
         starts_with(coalesce(referrer, ''), 'https://') AND NOT ends_with(path, '.css'),
         instr(agent, '/') - 1, concat(method, ' ', country, ':', status)
  FROM read_csv('input/weblog.tsv', auto_detect=false, buffer_size=2097152,
    header=false, delim='\t', quote='', escape='', columns={
    time: 'TIMESTAMP', request_id: 'VARCHAR', client_ip: 'VARCHAR', user_id: 'BIGINT',
    method: 'VARCHAR', host: 'VARCHAR', path: 'VARCHAR', query: 'VARCHAR', protocol: 'VARCHAR',
    status: 'INTEGER', bytes: 'BIGINT', duration_ms: 'DOUBLE', referrer: 'VARCHAR',
    agent: 'VARCHAR', country: 'VARCHAR', server: 'VARCHAR', cache: 'VARCHAR', tls: 'BOOLEAN'})
) TO 'output/result.csv' (HEADER false);
