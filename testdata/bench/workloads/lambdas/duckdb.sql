SET autoinstall_known_extensions=false;
SET preserve_insertion_order=false;

COPY (
  SELECT id, len(list_filter(words, lambda w: length(w) > 6)),
         list_max(list_transform(words, lambda w: length(w))),
         list_reduce(list_transform(words[:5], lambda w: left(w, 1)), lambda a, b: a || b),
         list_max(map_values(list_histogram(words)))
  FROM (
    SELECT id, string_split(body, ' ') AS words
    FROM read_csv('input/documents.tsv', auto_detect=false, buffer_size=2097152,
      header=false, delim='\t', quote='', escape='', columns={
      id: 'INTEGER', country: 'VARCHAR', body: 'VARCHAR'}))
) TO 'output/result.csv' (HEADER false);
