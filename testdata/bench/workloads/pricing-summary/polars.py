from datetime import date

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

# A product keeps the larger scale of its factors, so one is widened to make it exact.
discounted = pl.col("price").cast(pl.Decimal(18, 6)) * (1 - pl.col("discount"))

(
    items.filter(pl.col("shipdate") <= date(1998, 9, 2))
    .with_columns(discounted=discounted)
    .group_by("returnflag", "linestatus")
    .agg(
        sum_quantity=pl.col("quantity").cast(pl.Int64).sum(),
        sum_price=pl.col("price").sum(),
        sum_discounted=pl.col("discounted").sum(),
        sum_charge=(pl.col("discounted") * (1 + pl.col("tax"))).sum(),
        avg_quantity=pl.col("quantity").mean(),
        avg_price=pl.col("price").mean(),
        avg_discount=pl.col("discount").mean(),
        items=pl.len(),
    )
    .sort("returnflag", "linestatus")
    .sink_csv("output/result.csv", include_header=False, engine="streaming")
)
