from datetime import datetime

import polars as pl

# Timestamps are much cheaper to parse with a stated format, and after the other filters.
log = pl.scan_csv(
    "input/weblog.tsv",
    has_header=False,
    separator="\t",
    quote_char=None,
    schema={
        "time": pl.String,
        "request_id": pl.String,
        "client_ip": pl.String,
        "user_id": pl.Int64,
        "method": pl.String,
        "host": pl.String,
        "path": pl.String,
        "query": pl.String,
        "protocol": pl.String,
        "status": pl.Int32,
        "bytes": pl.Int64,
        "duration_ms": pl.Float64,
        "referrer": pl.String,
        "agent": pl.String,
        "country": pl.String,
        "server": pl.String,
        "cache": pl.String,
        "tls": pl.Boolean,
    },
)

(
    log.filter(
        pl.col("status") >= 500,
        pl.col("path").str.starts_with("/api/"),
        ~pl.col("agent").str.contains_any(["bot"], ascii_case_insensitive=True),
    )
    .with_columns(pl.col("time").str.to_datetime("%Y-%m-%dT%H:%M:%S%.3f", cache=False))
    .filter(pl.col("time").is_between(datetime(2024, 1, 15), datetime(2024, 3, 15), closed="left"))
    .select(
        pl.col("time").dt.date().alias("day"),
        pl.col("time").dt.hour().alias("hour"),
        "request_id",
        "user_id",
        pl.col("host").str.replace_all(".example", "", literal=True).str.to_uppercase(),
        pl.concat_str("method", pl.col("path").str.slice(4), separator=" "),
        "status",
        pl.col("duration_ms") / 1000.0,
    )
    .sink_csv("output/result.csv", include_header=False, maintain_order=False, engine="streaming")
)
