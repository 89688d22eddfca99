import polars as pl

reviews = pl.scan_csv(
    "input/reviews.csv",
    schema={
        "review_id": pl.Int32,
        "product_id": pl.Int32,
        "stars": pl.Int32,
        "posted": pl.Datetime("us"),
        "author": pl.String,
        "title": pl.String,
        "body": pl.String,
        "votes": pl.Int32,
    },
)

(
    reviews.filter((pl.col("stars") <= 2) | pl.col("body").str.contains("refund", literal=True))
    .select(
        "review_id",
        "stars",
        "author",
        "title",
        "body",
        pl.col("body").str.len_chars().alias("length"),
        pl.col("votes").fill_null(0),
    )
    .sink_csv("output/result.csv", include_header=False, maintain_order=False, engine="streaming")
)
