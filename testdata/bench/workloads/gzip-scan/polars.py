import polars as pl

log = pl.scan_csv(
    "input/weblog.tsv.gz",
    has_header=False,
    separator="\t",
    quote_char=None,
    schema={
        "time": pl.Datetime("us"),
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
    log.group_by("country", "status")
    .agg(pl.len(), pl.col("bytes").sum(), pl.col("duration_ms").max())
    .sort("country", "status")
    .sink_csv("output/result.csv", include_header=False, engine="streaming")
)
