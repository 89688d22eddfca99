import polars as pl

items = pl.scan_csv(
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

(
    items.select(
        "orderkey",
        "linenumber",
        "partkey",
        "suppkey",
        "quantity",
        "price",
        # A product keeps the larger scale of its factors, so one is widened to make it exact.
        (pl.col("price").cast(pl.Decimal(18, 4)) * (1 - pl.col("discount"))).alias("net"),
        pl.concat_str("returnflag", "linestatus"),
        "shipdate",
        (pl.col("receiptdate").to_physical() - pl.col("shipdate").to_physical()).alias("transit_days"),
        pl.when(pl.col("receiptdate") > pl.col("commitdate")).then(pl.lit("late")).otherwise(pl.lit("on time")),
        pl.col("shipmode").str.to_lowercase(),
        "shipinstruct",
        "note",
    ).sink_csv("output/result.csv", include_header=False, maintain_order=False, engine="streaming")
)
