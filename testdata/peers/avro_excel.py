"""Make the Avro and Excel inputs of the golden cases, and check their outputs.

Usage: avro_excel.py write|check testdata/cases/formats

Inputs are written, and outputs read, by fastavro and openpyxl.
"""

import io
import math
import sys
import zipfile
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any
from uuid import UUID

import fastavro
import openpyxl

GUID = UUID("0f8fad5b-d9cb-469f-a165-70867728950e")


def write_avro(path: Path, fields: dict[str, Any], rows: list[list[Any]], codec: str = "null") -> None:
    """Write a container, with a block for each row."""
    schema = {"type": "record", "name": "test.Row", "fields": [{"name": n, "type": t} for n, t in fields.items()]}
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        records = [dict(zip(fields, row, strict=True)) for row in rows]
        fastavro.writer(file, schema, records, codec=codec, sync_interval=1, sync_marker=b"0123456789abcdef")


def logical(base: str, name: str, /, **more: object) -> dict[str, Any]:
    """Return the schema of a logical type."""
    return {"type": base, "logicalType": name, **more}


def write_avro_inputs(cases: Path) -> None:
    """Write the containers."""
    people = {"id": "int", "name": ["null", "string"], "age": ["int", "null"]}
    for i, codec in enumerate(["null", "deflate", "snappy", "zstandard", "bzip2"]):
        write_avro(cases / f"avro-codecs/input/{codec}.avro", people, [[i, codec, 30], [-i - 1, None, None]], codec)
    for case in ["avro-null-in-int", "avro-wrong-type", "avro-missing-field", "avro-truncated"]:
        write_avro(cases / case / "input/people.avro", people, [[1, "Ada", 36], [2, "Bo", None]])
    truncated = cases / "avro-truncated/input/people.avro"
    truncated.write_bytes(truncated.read_bytes()[:-18])

    moment = datetime(2021, 3, 4, 5, 6, 7, 123456, UTC)
    fields = {
        "flag": "boolean",
        "big": "long",
        "ratio": "float",
        "exact": "double",
        "raw": "bytes",
        "suit": {"type": "enum", "name": "Suit", "symbols": ["HEARTS", "CLUBS"]},
        "trump": "Suit",
        "day": logical("int", "date"),
        "millis": logical("long", "timestamp-millis"),
        "micros": logical("long", "local-timestamp-micros"),
        "nanos": logical("long", "timestamp-nanos"),
        "price": logical("bytes", "decimal", precision=9, scale=2),
        "wide": logical("fixed", "decimal", name="Wide", size=16, precision=38, scale=10),
        "key": logical("string", "uuid"),
    }
    row = [True, -(2**63), 0.5, 0.1, b"\x00\xff", "CLUBS", "HEARTS", date(1969, 12, 31), moment]
    row += [moment.replace(tzinfo=None), 1_614_834_367_123_456_700, Decimal("-1.50")]
    write_avro(cases / "avro-types/input/all.avro", fields, [[*row, Decimal("-123456789012345678.0123456789"), GUID]])

    place = {"type": "record", "name": "Place", "fields": [{"name": "town", "type": "string"}]}
    fields = {
        "tags": {"type": "array", "items": ["null", "int"]},
        "props": {"type": "map", "values": ["null", "long", "double", "string"]},
        "home": place,
        "visits": {"type": "array", "items": "Place"},
    }
    nested = [[1, None, 3], {"z": 1, "a": "x", "m": 2.5, "n": None}, {"town": "Köln"}, [{"town": "Oslo"}]]
    write_avro(cases / "avro-nested/input/nested.avro", fields, [nested, [[], {}, {"town": ""}, []]])

    fields = {"SequenceNumber": "long", "Offset": "string", "Body": ["null", "bytes"]}
    write_avro(cases / "avro-sample-extractor/input/events.avro", fields, [[7, "560", b'{"t":21}'], [8, "640", None]])


def save(book: openpyxl.Workbook, path: Path, edits: dict[bytes, bytes]) -> None:
    """Save a workbook, with some of its XML replaced."""
    saved = io.BytesIO()
    book.save(saved)
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            data = source.read(name)
            for old, new in edits.items():
                data = data.replace(old, new)
            target.writestr(name, data)


def workbook(rows: list[list[Any]]) -> openpyxl.Workbook:
    """Return a workbook with one sheet, Data."""
    book = openpyxl.Workbook()
    book.active.title = "Data"
    for row in rows:
        book.active.append(row)
    return book


def write_excel_inputs(cases: Path) -> None:
    """Write the workbooks. openpyxl computes no formula, so their results are put in."""
    first = ["007", 42, 0.1, 19.99, True, datetime(2021, 3, 4, 5, 6, 7, 250000), date(1904, 1, 2), time(13, 30)]
    second = [12345678901, "17", None, "=B1*2", False, "2021-12-31", date(2024, 2, 29), timedelta(hours=36)]
    for epoch in [datetime(1899, 12, 30), datetime(1904, 1, 1)]:
        book = workbook([first, [], second])
        book.epoch = epoch
        save(book, cases / f"excel-types/input/{epoch.year}.xlsx", {b"B1*2</f><v />": b"B1*2</f><v>84</v>"})

    book = workbook([["notes"]])
    sheet = book.create_sheet("Sales 2021")
    for row in [
        ["Sales"],
        [],
        [None, " AMOUNT ", "Extra", "town"],
        [None, 1.5, "#N/A", "Köln"],
        [],
        [None, None, 1, "Oslo"],
    ]:
        sheet.append(row)
    for case in ["excel-header-and-sheet", "excel-missing-sheet"]:
        save(book, cases / case / "input/book.xlsx", {})
    save(workbook([[1], [2.5]]), cases / "excel-wrong-type/input/book.xlsx", {})
    save(workbook([[1], ["#DIV/0!"]]), cases / "excel-error-cell/input/book.xlsx", {})
    save(workbook([[1], ["=A1+1"]]), cases / "excel-formula-without-result/input/book.xlsx", {})


def expect(got: object, want: object) -> None:
    """Stop unless two values are spelled alike, and so have the same types."""
    if repr(got) != repr(want):
        sys.exit(f"got  {got!r}\nwant {want!r}")


def read_avro(path: Path) -> tuple[str, list[list[Any]]]:
    """Return a container's codec and rows."""
    with path.open("rb") as file:
        reader = fastavro.reader(file)
        records: list[Any] = list(reader)
        return reader.codec, [list(record.values()) for record in records]


def check_avro(cases: Path) -> None:
    """Check what Outputters.Avro wrote."""
    folder = cases / "avro-output/expected"
    first: list[object] = [
        True,
        -128,
        2**63 - 1,
        Decimal(2**64 - 1),
        0.5,
        0.1,
        Decimal("1.5000000000000000000000000000"),
        "é",
        GUID,
    ]
    first += [
        datetime(2021, 3, 4, 5, 6, 7, 123000),
        1_614_834_367_123_456_700,
        "Köln",
        b"\x00\xff",
        [1, 2],
        {"a": 1, "b": None},
    ]
    second: list[object] = [
        False,
        0,
        None,
        Decimal(0),
        None,
        -math.inf,
        Decimal("-0.3333333333333333333333333333"),
        "x",
        None,
    ]
    second += [datetime(1, 1, 1), None, None, None, [], None]
    expect(read_avro(folder / "all.avro"), ("deflate", [first, second]))
    expect(read_avro(folder / "empty.avro"), ("deflate", []))
    for codec in ["null", "snappy", "zstandard"]:
        expect(read_avro(folder / f"{codec}.avro"), (codec, [[True], [False]]))


def check_excel(cases: Path) -> None:
    """Check what Outputters.Excel wrote."""
    folder = cases / "excel-output/expected"
    sheet = openpyxl.load_workbook(folder / "all.xlsx")["R&D"]
    expect(
        [list(row) for row in sheet.values],
        [
            ["n", "text", "big", "price", "ratio", "at", "flag"],
            [1, "=1+1", 999999999999999, 1.5, 0.7999999999999999, datetime(2021, 3, 4, 5, 6, 7, 123000), True],
            [
                2,
                " a<b>\n007 ",
                "9007199254740993",
                "0.3333333333333333333333333333",
                "NaN",
                "1850-01-01T00:00:00.0000000",
                False,
            ],
            [3, None, None, None, None, "2021-03-04T05:06:07.1234567", None],
        ],
    )
    expect((sheet["B2"].data_type, sheet["B2"].quotePrefix, sheet["D2"].number_format), ("s", True, "0.00"))
    expect(list(openpyxl.load_workbook(folder / "plain.xlsx")["Sheet1"].values), [(1,), (2,), (3,)])
    expect(list(openpyxl.load_workbook(folder / "empty.xlsx")["Sheet1"].values), [("n",)])


if __name__ == "__main__":
    for step in {"write": [write_avro_inputs, write_excel_inputs], "check": [check_avro, check_excel]}[sys.argv[1]]:
        step(Path(sys.argv[2]))
