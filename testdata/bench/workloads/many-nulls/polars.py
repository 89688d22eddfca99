import polars as pl

kinds = [pl.Date, pl.Int32, pl.Decimal(12, 2), pl.String]
sparse = pl.scan_csv("input/sparse.csv", schema={f"c{c}": kinds[c % 4] if c else pl.Int32 for c in range(24)})

result = sparse.group_by((pl.col("c1") % 20).fill_null(-1)).agg(
    pl.len(),
    pl.col("c4").count(),
    pl.coalesce("c2", "c6", "c10").sum(),
    pl.coalesce("c8", "c12").max(),
    (pl.col("c5") + pl.col("c9")).cast(pl.Int64).sum(),
)
result.sink_csv("output/result.csv", include_header=False, maintain_order=False, engine="streaming")
