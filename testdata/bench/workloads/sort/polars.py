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
    employees.sort("name", "hired", "id", descending=[False, True, False]).sink_csv(
        "output/result.csv", include_header=False, engine="streaming"
    )
)
