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
customers = pl.scan_csv(
    "input/customers.csv",
    schema={
        "customer_id": pl.Int32,
        "name": pl.String,
        "email": pl.String,
        "address": pl.String,
        "country": pl.String,
        "segment": pl.String,
        "joined": pl.Date,
    },
)
products = pl.scan_csv(
    "input/products.csv",
    schema={
        "product_id": pl.Int32,
        "name": pl.String,
        "category": pl.String,
        "brand": pl.String,
        "cost": pl.Decimal(12, 2),
    },
)
stores = pl.scan_csv(
    "input/stores.csv",
    schema={"store_id": pl.Int32, "town": pl.String, "state": pl.String, "region": pl.String, "area": pl.Int32},
)

(
    sales.join(stores.filter(pl.col("area") >= 2000), on="store_id")
    .join(customers.filter(pl.col("country") != "US"), on="customer_id")
    .join(products, on="product_id")
    .group_by("region", "category", "segment")
    .agg(
        revenue=pl.col("amount").sum(),
        margin=(pl.col("amount") - pl.col("cost") * pl.col("quantity")).sum(),
        sales=pl.len(),
    )
    .sort("region", "category", "segment")
    .sink_csv("output/result.csv", include_header=False, engine="streaming")
)
