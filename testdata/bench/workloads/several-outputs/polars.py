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

late = lineitem.filter(pl.col("receiptdate") > pl.col("commitdate"), pl.col("quantity") > 40).select(
    "orderkey", "linenumber", "receiptdate"
)
modes = lineitem.group_by("shipmode").agg(pl.len(), pl.col("price").sum())
parts = lineitem.group_by("partkey").agg(pl.col("quantity").sum(), pl.col("shipdate").max())
pl.collect_all(
    [
        late.sink_csv("output/late.csv", include_header=False, maintain_order=False, lazy=True),
        modes.sink_csv("output/modes.csv", include_header=False, maintain_order=False, lazy=True),
        parts.sink_csv("output/parts.csv", include_header=False, maintain_order=False, lazy=True),
    ],
    engine="streaming",
)
