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

# One sort and a scan give the same ranks as rank().over(), and are much quicker with many partitions.
customer, amount, row = pl.col("customer_id"), pl.col("amount"), pl.col("row")
new_customer = customer.ne_missing(customer.shift())
new_amount = new_customer | amount.ne_missing(amount.shift())
place = pl.when(new_amount).then(row).forward_fill() - pl.when(new_customer).then(row).forward_fill() + 1

sales = sales.select("customer_id", "sale_id", "amount")

(
    sales.sort("customer_id", "amount", descending=[False, True])
    .with_row_index("row")
    .with_columns(place=place)
    .filter(pl.col("place") <= 3)
    .drop("row")
    .join(sales.group_by("customer_id").agg(customer_total=amount.sum()), on="customer_id")
    .sink_csv("output/result.csv", include_header=False, maintain_order=False, engine="streaming")
)
