import polars as pl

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

at, day = pl.col("time"), pl.col("time").dt.date()
result = log.with_columns(at.str.to_datetime("%Y-%m-%dT%H:%M:%S%.3f", cache=False)).select(
    "request_id",
    day.dt.truncate("1mo").alias("month"),
    (at.dt.weekday() % 7).alias("weekday"),
    at.dt.ordinal_day().alias("day"),
    day.dt.offset_by("1mo14d").alias("due"),
    at.dt.to_string("%d/%m/%Y %H:%M").alias("minute"),
    (pl.date(2030, 1, 1) - day).dt.total_days().alias("age"),
)
result.sink_csv("output/result.csv", include_header=False, maintain_order=False, engine="streaming")
