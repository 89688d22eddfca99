import polars as pl

employees = pl.scan_csv(
    "input/employees.csv",
    schema={
        "id": pl.Int32,
        "name": pl.String,
        "department": pl.String,
        "state": pl.String,
        "hired": pl.Date,
        "salary": pl.Decimal(12, 2),
    },
)

(
    employees.group_by("state")
    .agg(pl.col("salary").mean(), pl.len())
    .sort("state")
    .sink_csv("output/result.csv", include_header=False, engine="streaming")
)
