import polars as pl

articles = pl.scan_csv(
    "input/articles.tsv",
    has_header=False,
    separator="\t",
    quote_char=None,
    schema={"id": pl.Int32, "country": pl.String, "title": pl.String, "body": pl.String},
)

title, body = pl.col("title").str, pl.col("body").str
result = articles.filter(body.contains("погода été", literal=True) | title.contains("날씨", literal=True)).select(
    "id",
    title.to_uppercase(),
    letters=body.len_chars(),
    opening=body.head(40),
    both=body.replace_all("東京", "Tokyo", literal=True).str.to_lowercase().str.contains("tokyo москва", literal=True),
)
result.sink_csv("output/result.csv", include_header=False, maintain_order=False, engine="streaming")
