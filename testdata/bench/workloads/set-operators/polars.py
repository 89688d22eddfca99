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

sold, shipped = sales.select("sale_id").cache(), shipments.select("sale_id").cache()
result = pl.concat(
    [sold.join(shipped, on="sale_id", how="anti"), shipped.join(sold, on="sale_id", how="anti")]
).unique()
result.sink_csv("output/result.csv", include_header=False, maintain_order=False, engine="streaming")
