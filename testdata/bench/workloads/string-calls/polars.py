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

result = log.select(
    pl.col("request_id").str.replace_all("-", "", literal=True).str.to_uppercase(),
    pl.col("host").str.split_exact(".", 0).struct[0].alias("site"),
    pl.col("path").str.split_exact("/", 1).struct[1].alias("section"),
    pl.col("client_ip").str.split_exact(".", 1).struct[1].str.pad_start(3, "0").alias("network"),
    pl.col("agent").str.head(7).str.strip_chars().str.to_lowercase(),
    pl.col("referrer").str.starts_with("https://").fill_null(False) & ~pl.col("path").str.ends_with(".css"),
    pl.col("agent").str.find("/", literal=True).cast(pl.Int32).fill_null(-1).alias("slash"),
    pl.format("{} {}:{}", "method", "country", "status").alias("label"),
)
result.sink_csv("output/result.csv", include_header=False, maintain_order=False, engine="streaming")
