import polars as pl

readings = pl.scan_csv(
    "input/sensors/*/*.csv",
    include_file_paths="file",
    raise_if_empty=False,
    schema={
        "second": pl.Int32,
        "device": pl.String,
        "metric": pl.String,
        "reading": pl.Float64,
        "quality": pl.String,
        "battery": pl.Int32,
    },
)

# A path stands for one site and day, so it is taken apart after the grouping.
parts = pl.col("file").str.split("/")

(
    readings.filter(pl.col("quality") == "ok")
    .group_by("file", "metric")
    .agg(readings=pl.len(), mean=pl.col("reading").mean(), highest=pl.col("reading").max())
    .select(
        parts.list.get(-2).alias("site"),
        parts.list.get(-1).str.to_date("%Y-%m-%d.csv").alias("day"),
        "metric",
        "readings",
        "mean",
        "highest",
    )
    .sink_csv("output/result.csv", include_header=False, maintain_order=False, engine="streaming")
)
