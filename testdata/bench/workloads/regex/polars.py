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

result = reviews.filter(pl.col("body").str.contains("[A-Z][a-z]+ [a-z]+ed[ ,.]")).select(
    "review_id",
    pl.col("author").str.extract("^([A-Z][a-z]+),", 1),
    pl.col("title").str.replace_all("[aeiou]{2,}", "*"),
)
result.sink_csv("output/result.csv", include_header=False, maintain_order=False, engine="streaming")
