"""Writes the inputs of json_xml.usql, or checks its outputs, with Python's own JSON and XML."""

import json
import random
import sys
from pathlib import Path
from xml.etree import ElementTree

DICE = random.Random(1)
MARKUP = "ab &<>]\"'\\/{},\t\né雪😀\u2028"


def text(letters: str) -> str:
    return "s" + "".join(DICE.choices(letters, k=DICE.randrange(20)))


ROWS = [
    {
        "n": 2**62 + n,
        "x": DICE.choice([None, DICE.random() * 10 ** DICE.randrange(-30, 30)]),
        "s": text(MARKUP + "\0\r\x1f"),
        "a": DICE.choice([None, [], [text(MARKUP), None]]),
        "m": {text(MARKUP): DICE.choice([True, False, None]) for _ in range(n % 3)},
    }
    for n in range(5000)
]
TEXTS = [(f"{n:04}", text(MARKUP)) for n in range(2500)]


def write() -> None:
    Path("lines.json").write_bytes("".join(json.dumps(row) + "\n" for row in ROWS).encode())
    Path("array.json").write_bytes(json.dumps(ROWS, indent=1, ensure_ascii=False).encode())
    root = ElementTree.Element("rows")
    for n, s in TEXTS:
        row = ElementTree.SubElement(root, "row")
        ElementTree.SubElement(row, "n").text = n
        ElementTree.SubElement(row, "s").text = s
    ElementTree.ElementTree(root).write("rows.xml", encoding="utf-16")


def check() -> None:
    def read(name: str) -> str:
        return Path("out", name).read_bytes().decode()

    assert [json.loads(line) for line in read("lines.json").splitlines()] == ROWS
    assert json.loads(read("array.json")) == ROWS
    assert json.loads(read("sample.json")) == [{k: v for k, v in row.items() if v is not None} for row in ROWS]
    rows = ElementTree.fromstring("<rows>" + read("rows.xml") + "</rows>")
    assert [(row.findtext("n"), row.findtext("s")) for row in rows] == sorted(TEXTS * 2)


{"write": write, "check": check}[sys.argv[1]]()
