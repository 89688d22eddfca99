"""Runs the code of an Extension.Python.Reducer. session.go describes the frames."""

# Cells have any type, and zip has no strict before Python 3.10.
# ruff: noqa: ANN401, B905

from __future__ import annotations

import decimal
import linecache
import os
import struct
import sys
import traceback
import types
from collections.abc import Callable
from typing import Any, NoReturn

# The pipes move aside, so that nothing the user's code prints or reads can reach them.
requests = os.fdopen(os.dup(0), "rb")
replies = os.fdopen(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)


def send(kind: bytes, payload: bytes = b"") -> None:
    replies.write(kind + struct.pack("<I", len(payload)) + payload)
    replies.flush()


def fail(message: str, fix: str = "", kind: bytes = b"E") -> NoReturn:
    send(kind, f"{message}\0{fix}".encode(errors="replace"))
    os._exit(0)


def pip(package: str) -> str:
    return f"run {sys.executable} -m pip install {package}, or set USQL_PYTHON to a Python that has it"


try:
    import numpy as np
    import pandas as pd
except ImportError as missing:
    fail(f"Extension.Python.Reducer needs pandas: {missing}", pip("pandas"), b"M")

FIXED = {
    "bool": "?",
    "sbyte": "i1",
    "byte": "u1",
    "short": "<i2",
    "ushort": "<u2",
    "int": "<i4",
    "uint": "<u4",
    "long": "<i8",
    "ulong": "<u8",
    "float": "<f4",
    "double": "<f8",
}
BATCH_ROWS = 2048
RESOURCES = os.getcwd()


class Column:
    """A column's name and U-SQL type."""

    def __init__(self, name: str, declared: str) -> None:
        self.name = name
        self.nullable = declared.endswith("?")
        self.type = declared.rstrip("?")
        self.dtype: Any = np.dtype(FIXED.get(self.type, object))

    def to_pandas(self, values: Any, nulls: Any) -> Any:
        """Gives a column the same dtype in every group, whether or not that has nulls."""
        if self.dtype.kind == "f":
            return np.where(nulls, np.nan, values.astype(np.float64))
        if self.dtype.kind == "b":
            return pd.arrays.BooleanArray(values, nulls) if self.nullable else values
        if self.dtype.kind in "iu":
            wide = values.astype(np.uint64 if self.type == "ulong" else np.int64)
            return pd.arrays.IntegerArray(wide, nulls) if self.nullable else wide
        if self.type == "DateTime":
            return values.astype("datetime64[us]")
        if self.type == "decimal":
            values[~nulls] = [decimal.Decimal(text) for text in values[~nulls]]
        return pd.Series(values, dtype=object)

    def is_null(self, value: Any) -> bool:
        if isinstance(value, (float, np.floating)):
            return bool(value != value) and (self.nullable or self.dtype.kind != "f")
        return value is None or value is pd.NA or value is pd.NaT

    def number(self, value: Any) -> Any:
        if self.dtype.kind == "f":
            return float(value)
        whole = int(value)
        if whole != value and not isinstance(value, str):
            raise ValueError(value)
        bits = 1 if self.type == "bool" else 8 * self.dtype.itemsize
        if not 0 <= whole + (1 << bits - 1 if self.dtype.kind == "i" else 0) < 1 << bits:
            raise ValueError(value)
        return whole

    def text(self, value: Any) -> bytes:
        if self.type == "byte[]":
            return bytes(memoryview(value))
        if self.type == "DateTime" and not isinstance(value, str):
            if not hasattr(value, "isoformat") and not isinstance(value, np.datetime64):
                raise TypeError(value)
            time = pd.Timestamp(value)
            value = (time.tz_convert(None) if time.tzinfo else time).isoformat()
        elif self.type == "decimal" and not isinstance(value, str):
            value = format(decimal.Decimal(str(value)), "f")
        return str(value).encode(errors="surrogatepass")

    def encode(self, values: list[Any]) -> bytes:
        nulls = bytes(map(self.is_null, values))
        convert = self.number if self.type in FIXED else self.text
        present = []
        for value, null in zip(values, nulls):
            try:
                if not null:
                    present.append(convert(value))
            except (ArithmeticError, TypeError, ValueError):
                fail(
                    f"the column {self.name} has {value!r:.80}, which does not fit {self.type}",
                    "convert it in the code, or change its type in PRODUCE",
                )
        head = b"\1" + nulls if 1 in nulls else b"\0"
        if self.type in FIXED:
            return head + bytes(np.array(present, self.dtype).tobytes())
        return head + bytes(np.array([len(text) for text in present], "<u4").tobytes()) + b"".join(present)


def decode(payload: bytes, columns: list[Column]) -> list[tuple[Any, Any]]:
    """Returns the values and the nulls of each column."""
    at = 0

    def take(dtype: Any, count: int) -> Any:
        nonlocal at
        array = np.frombuffer(payload, dtype, count, at)
        at += array.nbytes
        return array

    rows = int(take("<u4", 1)[0])
    decoded = []
    for column in columns:
        nulls = take("?", rows) if take("?", 1)[0] else np.zeros(rows, "?")
        count = rows - int(nulls.sum())
        if column.type in FIXED:
            values, present = np.zeros(rows, column.dtype), take(column.dtype, count)
        else:
            values, present = np.full(rows, None), np.empty(count, object)
            for i, length in enumerate(take("<u4", count).tolist()):
                item = payload[at : at + length]
                present[i] = item if column.type == "byte[]" else item.decode(errors="surrogatepass")
                at += length
        values[~nulls] = present
        decoded.append((values, nulls))
    return decoded


def is_deployed(file: str) -> bool:
    """Tells a module that is a resource, or is in one, from an installed one."""
    return file.startswith(RESOURCES) or os.path.isfile(os.path.join(RESOURCES, file.split(os.sep)[0]))


def in_place(names: list[object], wanted: list[str]) -> bool:
    """Says whether columns can be matched by position: there are as many, and no name is elsewhere in any case."""
    given, own = ([str(name).strip().casefold() for name in some] for some in (names, wanted))
    return len(names) == len(wanted) and all(
        name == expected if name in wanted else folded == place or folded not in own
        for name, expected, folded, place in zip(names, wanted, given, own)
    )


def receive() -> tuple[bytes, bytes]:
    header = requests.read(5)
    if len(header) < 5:
        sys.exit()
    return header[:1], requests.read(struct.unpack("<I", header[1:])[0])


class Reducer:
    """The user's code, and the rows on their way to and from it."""

    def __init__(self, payload: bytes) -> None:
        setup = list(zip(*(values for values, _ in decode(payload, [Column("", "string")] * 3))))
        self.inputs = [Column(name, declared) for role, name, declared in setup if role == "left"]
        self.outputs = [Column(name, declared) for role, name, declared in setup if role == "output"]
        self.groups: list[int] = []
        self.results: list[list[Any]] = [[] for _ in self.outputs]
        _, self.source, code = setup[0]
        linecache.cache[self.source] = (len(code), None, code.splitlines(True), self.source)
        module = sys.modules["usql_script"] = types.ModuleType("usql_script")
        self.run(lambda: exec(compile(code, self.source, "exec"), vars(module)))
        self.main: Any = getattr(module, "usqlml_main", None)
        if not callable(self.main):
            fail(
                f"{self.source} defines no function usqlml_main", "add def usqlml_main(df):, which returns a DataFrame"
            )

    def run(self, function: Callable[..., Any], *args: Any) -> Any:
        """Calls the user's code, and shows their own lines if it fails."""
        try:
            return function(*args)
        except BaseException as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [f for f in frames if f.filename == self.source or is_deployed(f.filename)]
            places = [(f.filename, f.lineno, f.line) for f in own[-10:]]
            text = str(error)
            if isinstance(error, SyntaxError) and error.filename == self.source:
                places, text = [(self.source, error.lineno, error.text)], error.msg
            lines = [f"{type(error).__name__}: {text:.1000}" if text else type(error).__name__]
            for file, number, line in reversed(places):
                lines.append(f"  at {os.path.basename(file)}:{number}: {(line or '').strip():.160}".rstrip(": "))
            absent = error.name if isinstance(error, ModuleNotFoundError) else None
            fail("\n".join(lines), pip(absent.partition(".")[0]) if absent else "")

    def frame(self, batches: list[list[tuple[Any, Any]]]) -> Any:
        columns = {}
        for column, parts in zip(self.inputs, zip(*batches)):
            values, nulls = (np.concatenate(arrays) for arrays in zip(*parts))
            columns[column.name] = column.to_pandas(values, nulls)
        batches.clear()
        return pd.DataFrame(columns)

    def reduce(self, rows: Any, ends: list[int]) -> None:
        for group, (start, end) in enumerate(zip([0, *ends], ends)):
            frame = rows.iloc[start:end].copy() if len(ends) > 1 else rows
            frame.index = pd.RangeIndex(end - start)
            self.collect(group, self.run(self.main, frame))
            if len(self.groups) >= BATCH_ROWS:
                self.flush()
        self.flush()

    def collect(self, group: int, result: Any) -> None:
        if not isinstance(result, pd.DataFrame):
            fail(f"usqlml_main returned {type(result).__name__}, not a DataFrame", "end it with return df")
        if len(result) == 0:
            return
        names, wanted = result.columns.tolist(), [column.name for column in self.outputs]
        if names != wanted and in_place(names, wanted):
            result, names = result.set_axis(wanted, axis=1), wanted
        for column, values in zip(self.outputs, self.results):
            if (count := names.count(column.name)) != 1:
                fail(
                    f"usqlml_main returned {count or 'no'} columns named {column.name}: it has {names!r:.300}",
                    "return each column of PRODUCE that is not READONLY once; reset_index() makes columns of an index",
                )
            values.extend(result[column.name].tolist())
        self.groups.extend([group] * len(result))

    def flush(self) -> None:
        for start in range(0, len(self.groups), BATCH_ROWS):
            part = slice(start, start + BATCH_ROWS)
            groups = np.array(self.groups[part], "<i4")
            columns = (column.encode(values[part]) for column, values in zip(self.outputs, self.results))
            send(b"O", struct.pack("<IB", len(groups), 0) + groups.tobytes() + b"".join(columns))
        for values in (self.groups, *self.results):
            values.clear()


def serve() -> None:
    reducer = Reducer(receive()[1])
    batches = []
    while True:
        send(b"D")
        kind, payload = receive()
        while kind == b"L":
            batches.append(decode(payload, reducer.inputs))
            kind, payload = receive()
        reducer.reduce(reducer.frame(batches), decode(payload, [Column("", "int")])[0][0].tolist())


serve()
