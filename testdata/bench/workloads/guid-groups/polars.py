import polars as pl

measures = pl.scan_csv(
    "input/measures.csv",
    schema={
        "session": pl.String,
        "taken": pl.Datetime("us"),
        "latitude": pl.Float64,
        "longitude": pl.Float64,
        "height": pl.Float64,
    },
)

taken = pl.col("taken")
result = measures.group_by("session").agg(
    pl.len(), opened=taken.min(), closed=taken.max(), height=pl.col("height").mean()
)
result.sink_csv("output/result.csv", include_header=False, maintain_order=False, engine="streaming")
