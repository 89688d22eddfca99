import polars as pl

lineitem = pl.scan_csv(
    "input/lineitem.csv",
    schema={
        "orderkey": pl.Int64,
        "partkey": pl.Int32,
        "suppkey": pl.Int32,
        "linenumber": pl.Int32,
        "quantity": pl.Int32,
        "price": pl.Decimal(12, 2),
        "discount": pl.Decimal(12, 2),
        "tax": pl.Decimal(12, 2),
        "returnflag": pl.String,
        "linestatus": pl.String,
        "shipdate": pl.Date,
        "commitdate": pl.Date,
        "receiptdate": pl.Date,
        "shipinstruct": pl.String,
        "shipmode": pl.String,
        "note": pl.String,
    },
)

result = lineitem.select(pl.len())
result.sink_csv("output/result.csv", include_header=False, maintain_order=False, engine="streaming")
