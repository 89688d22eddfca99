SET autoinstall_known_extensions=false;
SET preserve_insertion_order=false;

CREATE VIEW articles AS FROM read_csv('input/articles.tsv', auto_detect=false, buffer_size=2097152,
  header=false, delim='\t', quote='', escape='', columns={
  id: 'INTEGER', country: 'VARCHAR', title: 'VARCHAR', body: 'VARCHAR'});

COPY (
  SELECT id, upper(title), length(body), body[:40], contains(lower(replace(body, '東京', 'Tokyo')), 'tokyo москва')
  FROM articles
  WHERE contains(body, 'погода été') OR contains(title, '날씨')
) TO 'output/result.csv' (HEADER false);
