import polars as pl

visits = pl.scan_csv(
    "input/visits.csv", schema={"visit_id": pl.Int32, "customer_id": pl.Int32, "page": pl.String, "millis": pl.Int32}
)
customers = pl.scan_csv(
    "input/customers.csv",
    schema={
        "customer_id": pl.Int32,
        "name": pl.String,
        "email": pl.String,
        "address": pl.String,
        "country": pl.String,
        "segment": pl.String,
        "joined": pl.Date,
    },
)

result = (
    visits.join(customers, on="customer_id")
    .group_by("segment", "page")
    .agg(pl.len(), pl.col("millis").cast(pl.Int64).sum())
)
result.sink_csv("output/result.csv", include_header=False, maintain_order=False, engine="streaming")
