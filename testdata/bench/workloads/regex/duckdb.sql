SET autoinstall_known_extensions=false;
SET preserve_insertion_order=false;

COPY (
  SELECT review_id, regexp_extract(author, '^([A-Z][a-z]+),', 1),
         regexp_replace(title, '[aeiou]{2,}', '*', 'g')
  FROM read_csv('input/reviews.csv', auto_detect=false, buffer_size=2097152,
    header=true, delim=',', quote='"', escape='"', columns={
    review_id: 'INTEGER', product_id: 'INTEGER', stars: 'INTEGER', posted: 'TIMESTAMP',
    author: 'VARCHAR', title: 'VARCHAR', body: 'VARCHAR', votes: 'INTEGER'})
  WHERE regexp_matches(body, '[A-Z][a-z]+ [a-z]+ed[ ,.]')
) TO 'output/result.csv' (HEADER false);
