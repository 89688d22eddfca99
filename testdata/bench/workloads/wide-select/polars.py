import polars as pl

kinds = [pl.Date, pl.Int32, pl.Decimal(12, 2), pl.String]
wide = pl.scan_csv("input/wide.csv", schema={f"c{c}": kinds[c % 4] if c else pl.Int32 for c in range(200)})

result = wide.filter(pl.col("c5") > 3).group_by("c43").agg(pl.len(), pl.col("c98").sum(), pl.col("c197").max())
result.sink_csv("output/result.csv", include_header=False, maintain_order=False, engine="streaming")
