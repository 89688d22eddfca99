CREATE OR REPLACE TEMPORARY VIEW groups (
  id1 STRING, id2 STRING, id3 STRING, id4 INT, id5 INT, id6 INT, v1 INT, v2 INT, v3 DOUBLE)
USING csv OPTIONS (path '$input/groups.csv', header true, escape '"');

SELECT id3, sum(v1), max(v2), avg(v3) FROM groups GROUP BY id3
