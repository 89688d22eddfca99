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

result = sales.sort("sold_at", "sale_id").select("sale_id", pl.col("amount").cast(pl.Decimal(18, 2)).cum_sum())
result.sink_csv("output/result.csv", include_header=False, maintain_order=False, engine="streaming")
