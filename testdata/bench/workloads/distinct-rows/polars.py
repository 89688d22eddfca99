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

result = employees.select("name", "department", "state").unique()
result.sink_csv("output/result.csv", include_header=False, maintain_order=False, engine="streaming")
