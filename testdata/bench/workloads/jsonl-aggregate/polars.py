import polars as pl

events = pl.scan_ndjson(
    "input/events.jsonl",
    schema={
        "type": pl.String,
        "country": pl.String,
        "value": pl.Float64,
        "duration_ms": pl.Int64,
        "logged_in": pl.Boolean,
    },
)

(
    events.filter("logged_in")
    .group_by("type", "country")
    .agg(pl.len(), pl.col("value").mean(), pl.col("duration_ms").sum())
    .sort("type", "country")
    .sink_csv("output/result.csv", include_header=False, engine="streaming")
)
