import polars as pl

measures = pl.scan_csv(
    "input/measures.csv",
    schema={
        "session": pl.String,
        "taken": pl.Datetime("us"),
        "latitude": pl.Float64,
        "longitude": pl.Float64,
        "height": pl.Float64,
    },
)

latitude, longitude = pl.col("latitude"), pl.col("longitude")
result = measures.select(
    "taken",
    radians=latitude * 3.141592653589793 / 180,
    distance=(latitude * latitude + longitude * longitude).sqrt(),
    feet=pl.col("height") * 3.28084,
)
result.sink_csv("output/result.csv", include_header=False, engine="streaming")
