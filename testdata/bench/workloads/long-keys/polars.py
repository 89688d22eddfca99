import polars as pl

documents = pl.scan_csv(
    "input/documents.tsv",
    has_header=False,
    separator="\t",
    quote_char=None,
    schema={"id": pl.Int32, "country": pl.String, "body": pl.String},
)

result = documents.group_by("body").len("copies").group_by("copies").len("bodies")
result.sink_csv("output/result.csv", include_header=False, maintain_order=False, engine="streaming")
