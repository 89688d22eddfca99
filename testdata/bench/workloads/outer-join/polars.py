import polars as pl

sales = pl.scan_csv(
    "input/sales.csv",
    schema={
        "sale_id": pl.Int64,
        "sold_at": pl.Datetime("us"),
        "customer_id": pl.Int32,
        "product_id": pl.Int32,
        "store_id": pl.Int32,
        "quantity": pl.Int32,
        "amount": pl.Decimal(12, 2),
        "promo_id": pl.Int32,
    },
)
shipments = pl.scan_csv(
    "input/shipments.csv",
    schema={
        "sale_id": pl.Int64,
        "carrier": pl.String,
        "shipped": pl.Date,
        "weight": pl.Decimal(12, 3),
        "freight": pl.Decimal(12, 2),
    },
)

result = sales.join(shipments, on="sale_id", how="left").select(
    "sale_id", "amount", pl.col("carrier").fill_null("none"), "shipped"
)
result.sink_csv("output/result.csv", include_header=False, maintain_order=False, engine="streaming")
