import polars as pl

groups = pl.scan_csv(
    "input/groups.csv",
    schema={
        "id1": pl.String,
        "id2": pl.String,
        "id3": pl.String,
        "id4": pl.Int32,
        "id5": pl.Int32,
        "id6": pl.Int32,
        "v1": pl.Int32,
        "v2": pl.Int32,
        "v3": pl.Float64,
    },
)

result = groups.group_by("id4").agg(pl.col("v3").median())
result.sink_csv("output/result.csv", include_header=False, maintain_order=False, engine="streaming")
