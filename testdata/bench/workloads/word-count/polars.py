import polars as pl

documents = pl.scan_csv(
    "input/documents.tsv",
    has_header=False,
    separator="\t",
    quote_char=None,
    schema={"id": pl.Int32, "country": pl.String, "body": pl.String},
)

(
    documents.select(word=pl.col("body").str.split(" "))
    .explode("word", empty_as_null=False)
    .group_by("word")
    .len("uses")
    .sort("uses", "word", descending=[True, False])
    .sink_csv("output/result.csv", include_header=False, engine="streaming")
)
