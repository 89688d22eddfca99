import polars as pl

visits = pl.scan_csv(
    "input/visits.csv", schema={"visit_id": pl.Int32, "customer_id": pl.Int32, "page": pl.String, "millis": pl.Int32}
)

result = visits.group_by(shard=pl.concat_str("page", pl.lit("#"), pl.col("customer_id") % 100)).len()
result.sink_csv("output/result.csv", include_header=False, maintain_order=False, engine="streaming")
