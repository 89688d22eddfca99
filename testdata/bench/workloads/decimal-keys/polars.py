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

result = sales.group_by("amount").agg(sales=pl.len(), items=pl.col("quantity").sum())
result.sink_csv("output/result.csv", include_header=False, maintain_order=False, engine="streaming")
