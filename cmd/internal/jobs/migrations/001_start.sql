-- One schema for SQLite and PostgreSQL. A time is microseconds since 1970, or
-- 0 for none, and a flag is 0 or 1. Ids are UUIDs that sort by time.

CREATE TABLE usql_settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE usql_tokens (
    id               TEXT PRIMARY KEY,
    hash             TEXT NOT NULL UNIQUE,
    name             TEXT NOT NULL,
    role             TEXT NOT NULL,
    from_environment BIGINT NOT NULL,
    created          BIGINT NOT NULL,
    expires          BIGINT NOT NULL,
    revoked          BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE usql_sessions (
    hash    TEXT PRIMARY KEY,
    token   TEXT NOT NULL REFERENCES usql_tokens,
    expires BIGINT NOT NULL
);

-- What a list shows, kept apart from what is large.
CREATE TABLE usql_jobs (
    id          TEXT PRIMARY KEY,
    name        TEXT NOT NULL,
    search      TEXT NOT NULL, -- the name in lower case
    kind        TEXT NOT NULL,
    priority    TEXT NOT NULL,
    submitter   TEXT NOT NULL,
    schedule    TEXT NOT NULL,
    rerun_of    TEXT NOT NULL,
    cluster     TEXT NOT NULL DEFAULT '',
    checkpoint  TEXT NOT NULL DEFAULT '', -- in lower case, as some disks compare names
    stream      TEXT NOT NULL DEFAULT 'null', -- its figures
    retries     BIGINT NOT NULL, -- that are left
    revision    BIGINT NOT NULL, -- in the order of commits, over all jobs
    queued      BIGINT NOT NULL,
    state       TEXT NOT NULL DEFAULT 'queued',
    fault       TEXT NOT NULL DEFAULT '',
    error       TEXT NOT NULL DEFAULT '',
    attempts    BIGINT NOT NULL DEFAULT 0,
    lost        BIGINT NOT NULL DEFAULT 0, -- attempts whose server vanished
    failures    BIGINT NOT NULL DEFAULT 0, -- of a stream, in quick succession
    lease       BIGINT NOT NULL DEFAULT 0, -- until when its server is taken to be alive
    cancelling  BIGINT NOT NULL DEFAULT 0,
    started     BIGINT NOT NULL DEFAULT 0,
    compiled    BIGINT NOT NULL DEFAULT 0,
    ended       BIGINT NOT NULL DEFAULT 0,
    cpu_seconds DOUBLE PRECISION NOT NULL DEFAULT 0
);
CREATE INDEX usql_jobs_search ON usql_jobs (id, search);
CREATE INDEX usql_jobs_by_state ON usql_jobs (state, id);
CREATE INDEX usql_jobs_by_schedule ON usql_jobs (schedule, id);
CREATE INDEX usql_jobs_by_submitter ON usql_jobs (submitter, id);
CREATE INDEX usql_jobs_by_revision ON usql_jobs (revision);
CREATE INDEX usql_jobs_by_kind ON usql_jobs (kind, id);
CREATE UNIQUE INDEX usql_live_streams ON usql_jobs (checkpoint) WHERE checkpoint <> '' AND ended = 0;

CREATE TABLE usql_job_reports (
    job        TEXT PRIMARY KEY REFERENCES usql_jobs ON DELETE CASCADE,
    parameters TEXT NOT NULL,
    limits     TEXT NOT NULL,
    server     TEXT NOT NULL DEFAULT '',
    report     TEXT NOT NULL DEFAULT '{}'
);

CREATE TABLE usql_job_scripts (
    job        TEXT PRIMARY KEY REFERENCES usql_jobs ON DELETE CASCADE,
    submission TEXT NOT NULL
);

CREATE TABLE usql_job_logs (
    job    TEXT NOT NULL REFERENCES usql_jobs ON DELETE CASCADE,
    number BIGINT NOT NULL,
    logged BIGINT NOT NULL,
    line   TEXT NOT NULL,
    PRIMARY KEY (job, number)
);

-- Requests that had an idempotency key.
CREATE TABLE usql_requests (
    token   TEXT NOT NULL,
    name    TEXT NOT NULL,
    digest  TEXT NOT NULL,
    result  TEXT NOT NULL, -- the id of a job or a run
    created BIGINT NOT NULL,
    PRIMARY KEY (token, name)
);

CREATE TABLE usql_schedules (
    name     TEXT PRIMARY KEY,
    owner    TEXT NOT NULL,
    updated  BIGINT NOT NULL,
    paused   BIGINT NOT NULL,
    due      BIGINT NOT NULL, -- when its cron fires next
    fired    BIGINT NOT NULL, -- and when it last did
    settings TEXT NOT NULL,
    sources  TEXT NOT NULL -- its script and code-behind
);

CREATE TABLE usql_runs (
    id        TEXT PRIMARY KEY,
    schedule  TEXT NOT NULL REFERENCES usql_schedules ON DELETE CASCADE,
    cause     TEXT NOT NULL,
    scheduled BIGINT NOT NULL,
    file      TEXT NOT NULL,
    skipped   TEXT NOT NULL,
    waiting   BIGINT NOT NULL,
    job       TEXT REFERENCES usql_jobs ON DELETE CASCADE
);
CREATE INDEX usql_runs_by_schedule ON usql_runs (schedule, id);
CREATE INDEX usql_runs_waiting ON usql_runs (waiting, schedule, id);
CREATE INDEX usql_runs_by_job ON usql_runs (job);

-- The schedules that one runs after, and whether each has succeeded since it last ran.
CREATE TABLE usql_upstreams (
    schedule  TEXT NOT NULL REFERENCES usql_schedules ON DELETE CASCADE,
    upstream  TEXT NOT NULL REFERENCES usql_schedules,
    succeeded BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (schedule, upstream)
);

-- The files that a schedule has seen.
CREATE TABLE usql_arrivals (
    schedule TEXT NOT NULL REFERENCES usql_schedules ON DELETE CASCADE,
    version  TEXT NOT NULL, -- a digest of its path, size and time
    noted    BIGINT NOT NULL,
    PRIMARY KEY (schedule, version)
);
