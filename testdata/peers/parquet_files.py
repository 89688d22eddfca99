"""Writes Parquet files with pyarrow, and checks copies of them.

parquet_files.py write FOLDER   makes FOLDER/*.parquet, with every type, codec and encoding
parquet_files.py seeds FOLDER   makes the same with a few rows and columns in each, for a fuzzer
parquet_files.py check FOLDER   compares each with FOLDER/copies/*.parquet
"""

import datetime
import decimal
import random
import sys
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

ROWS = 1500
Maker = Callable[[], Any]
chance = random.Random(5)


def maybe(make: Maker) -> Maker:
    return lambda: None if chance.random() < 0.15 else make()


def between(low: int, high: int) -> Maker:
    return lambda: chance.choice([low, high, 0, chance.randint(low, high)])


def several(make: Maker) -> Maker:
    return lambda: [maybe(make)() for _ in range(chance.randrange(5))]


def pairs(key: Maker, value: Maker) -> Maker:
    return lambda: list({key(): maybe(value)() for _ in range(chance.randrange(4))}.items())


def money(digits: int, scale: int) -> Maker:
    most = 10**digits - 1
    return lambda: decimal.Decimal(f"{between(-most, most)()}e-{scale}")


def text() -> str:
    return chance.choice(["", "a", "naïve", "日本", "😀", "x" * 300, f"row {chance.random()}"])


def table() -> pa.Table:
    small = between(-9, 9)
    columns: dict[str, tuple[Any, Maker]] = {
        "bool": (pa.bool_(), lambda: chance.random() < 0.5),
        "float": (pa.float32(), lambda: chance.choice([0.5, float("inf"), chance.random()])),
        "double": (pa.float64(), lambda: chance.choice([-0.0, 1e300, chance.random()])),
        "string": (pa.string(), text),
        "bytes": (pa.binary(), lambda: chance.randbytes(chance.randrange(9))),
        "fixed": (pa.binary(3), lambda: chance.randbytes(3)),
        "guid": (pa.uuid(), lambda: uuid.UUID(int=chance.getrandbits(128)).bytes),
        "money9": (pa.decimal128(9, 2), money(9, 2)),
        "money18": (pa.decimal128(18, 4), money(18, 4)),
        "money38": (pa.decimal128(38, 10), money(28, 10)),
        "date": (pa.date32(), between(-719162, 2932896)),
        "millis": (pa.timestamp("ms"), between(-(10**12), 10**12)),
        "micros": (pa.timestamp("us"), between(-(10**15), 10**15)),
        "utc": (pa.timestamp("us", "UTC"), between(-(10**15), 10**15)),
        "nanos": (pa.timestamp("ns"), lambda: between(-(10**16), 10**16)() * 100),
        "list": (pa.list_(pa.int32()), several(small)),
        "lists": (pa.list_(pa.list_(pa.string())), several(several(text))),
        "map": (pa.map_(pa.string(), pa.decimal128(9, 2)), pairs(text, money(9, 2))),
        "maps": (pa.map_(pa.int32(), pa.list_(pa.int64())), pairs(small, several(small))),
    }
    for bits in (8, 16, 32, 64):
        half = 2 ** (bits - 1)
        columns[f"int{bits}"] = (getattr(pa, f"int{bits}")(), between(-half, half - 1))
        columns[f"uint{bits}"] = (getattr(pa, f"uint{bits}")(), between(0, 2 * half - 1))
    arrays = {
        "c_" + name: pa.array([maybe(make)() for _ in range(ROWS)], kind) for name, (kind, make) in columns.items()
    }
    return pa.table({"id": pa.array(range(ROWS))} | arrays)


def variants() -> dict[str, dict[str, Any]]:
    def encoded(**encodings: list[str]) -> dict[str, Any]:
        by_column = {"c_" + name: how for how, names in encodings.items() for name in names}
        return {"use_dictionary": False, "column_encoding": by_column, "compression": "none"}

    delta = encoded(
        DELTA_BINARY_PACKED=["int32", "int64", "uint64", "micros"],
        DELTA_LENGTH_BYTE_ARRAY=["bytes"],
        DELTA_BYTE_ARRAY=["string", "fixed", "money38"],
        RLE=["bool"],
    )
    codecs: dict[str, dict[str, Any]] = {
        codec: {"compression": codec} for codec in ("none", "snappy", "gzip", "brotli", "zstd", "lz4")
    }
    return codecs | {
        "plain": {"use_dictionary": False, "write_page_checksum": True},
        "overflow": {"dictionary_pagesize_limit": 500},
        "second": {"data_page_version": "2.0", "store_decimal_as_integer": True},
        "delta": delta | {"data_page_version": "2.0"},
        "split": encoded(BYTE_STREAM_SPLIT=["float", "double", "int32", "int64", "fixed"]),
        "int96": {"use_deprecated_int96_timestamps": True},
    }


def write(folder: Path) -> None:
    rows = table()
    for name, options in variants().items():
        path = folder / f"{name}.parquet"
        sizes = {"row_group_size": 1100, "data_page_size": 900, "write_batch_size": 77}
        pq.write_table(rows, path, store_schema=False, **sizes, **options)


def seeds(folder: Path) -> None:
    rows = table().slice(0, 12)
    for name, options in variants().items():
        for first in range(0, rows.num_columns, 2):
            some = rows.select([first, first + 1])
            pq.write_table(some, folder / f"{name}{first}.parquet", store_schema=False, **options)


def comparable(column: pa.ChunkedArray) -> list[Any]:
    """Returns values that are equal where only their Parquet types differ."""
    if pa.types.is_date(column.type):
        midnight = datetime.time()
        return [day and datetime.datetime.combine(day, midnight) for day in column.to_pylist()]
    if pa.types.is_map(column.type):
        return [None if pairs is None else dict(pairs) for pairs in column.to_pylist()]
    return list(column.to_pylist())


def same(original: pa.ChunkedArray, copy: pa.ChunkedArray) -> bool:
    if pa.types.is_timestamp(original.type):
        return bool(original.type.tz == copy.type.tz and copy.cast(original.type).equals(original))
    return comparable(original) == comparable(copy)


def check(folder: Path) -> None:
    for path in sorted(folder.glob("*.parquet")):
        # pyarrow cannot read DuckDB's second version, which has the same rows as its first.
        original = pq.read_table(folder / path.name.replace("duckdb2", "duckdb1"))
        copy = pq.read_table(folder / "copies" / path.name, page_checksum_verification=True)
        for name in original.column_names:
            if not same(original[name], copy[name]):
                sys.exit(f"{path.name}: the copy of {name} differs")
        print(path.name)


if __name__ == "__main__":
    {"write": write, "seeds": seeds, "check": check}[sys.argv[1]](Path(sys.argv[2]))
