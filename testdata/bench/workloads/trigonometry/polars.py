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
north, east = ((latitude - 40) / 2).radians().sin(), ((longitude + 74) / 2).radians().sin()
result = measures.select(
    "taken", km=12742 * (north.pow(2) + 0.766 * latitude.radians().cos() * east.pow(2)).sqrt().arcsin()
)
result.sink_csv("output/result.csv", include_header=False, engine="streaming")
