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

customer, gap = pl.col("customer_id"), pl.col("sold_at").diff().dt.total_seconds()
result = (
    sales.select("customer_id", "sold_at", "sale_id")
    .sort("customer_id", "sold_at", "sale_id")
    .select("sale_id", gap=pl.when(customer == customer.shift()).then(gap))
    .filter(pl.col("gap") < 86400)
)
result.sink_csv("output/result.csv", include_header=False, maintain_order=False, engine="streaming")
