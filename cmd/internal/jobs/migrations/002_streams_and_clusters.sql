ALTER TABLE usql_jobs ADD COLUMN cluster    TEXT NOT NULL DEFAULT '';
ALTER TABLE usql_jobs ADD COLUMN checkpoint TEXT NOT NULL DEFAULT ''; -- in lower case, as some disks compare names
ALTER TABLE usql_jobs ADD COLUMN stream     TEXT NOT NULL DEFAULT 'null'; -- its figures
ALTER TABLE usql_jobs ADD COLUMN failures   BIGINT NOT NULL DEFAULT 0; -- of a stream, in quick succession

CREATE INDEX usql_jobs_by_kind ON usql_jobs (kind, id);
CREATE UNIQUE INDEX usql_live_streams ON usql_jobs (checkpoint) WHERE checkpoint <> '' AND ended = 0;
