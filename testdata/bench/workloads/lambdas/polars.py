import polars as pl

documents = pl.scan_csv(
    "input/documents.tsv",
    has_header=False,
    separator="\t",
    quote_char=None,
    schema={"id": pl.Int32, "country": pl.String, "body": pl.String},
)

word, words = pl.element(), pl.col("words")
lengths = words.list.eval(word.str.len_chars())
result = documents.select("id", words=pl.col("body").str.split(" ")).select(
    "id",
    lengths.list.eval(word > 6).list.sum().alias("long_words"),
    lengths.list.max().alias("longest"),
    words.list.head(5).list.eval(word.str.head(1)).list.join("").alias("initials"),
    words.list.eval(word.unique_counts()).list.max().alias("repeats"),
)
result.sink_csv("output/result.csv", include_header=False, maintain_order=False, engine="streaming")
