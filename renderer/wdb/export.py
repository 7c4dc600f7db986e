"""A cache as JSON or CSV, written a record at a time."""

import csv
import io
import json
import math
import re
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import lru_cache
from typing import TextIO

from renderer.errors import GxError, warn
from renderer.files.disk import StrPath, mark_text, replacing
from renderer.wdb.cache import Cache
from renderer.wdb.framing import GUID, Key, key_text
from renderer.wdb.record import Record
from renderer.wdb.runs import Row

_F32 = struct.Struct("<f")

_MONTH = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?"
    "|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
# What a spreadsheet would not keep as text, and the guard itself, so that taking one apostrophe off always
# gives the text back.
_NOT_PLAIN_TEXT = re.compile(
    rf"""['\t\r]
    | \s*[-=+@\#]                                           # a formula, or an error value such as #N/A
    | \s*(?:true|false)\s*\Z
    | (?:\W|{_MONTH})*+\d(?:[\W\d]|{_MONTH}|[ap]m?|[etz])*+\Z  # a number, a price, a date or a time
    """,
    re.IGNORECASE | re.VERBOSE,
)


def write_json(cache: Cache, path: StrPath) -> None:
    """The header's words and "records", each a "key" with either "fields" or "raw"."""
    encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
    about = asdict(cache.header) | {"damage": cache.damage, "trailing": _hex(cache.trailing) or None}
    with _text_file(path, "utf-8") as file:
        file.write(encode(about)[:-1] + ', "records": [')
        separator = "\n"
        for record, row in _rows(cache):
            entry: dict[str, object] = {"key": _key(record.key, cache)}
            if row and cache.layout:
                entry["fields"] = cache.layout.nest(row)
            else:
                entry["raw"] = _hex(record.data)
            file.write(separator + encode(entry))
            separator = ",\n"
        file.write("\n]}\n")
        file.flush()
        mark_text(file.buffer)  # so that `gxr convert` can replace it without asking


def write_csv(cache: Cache, path: StrPath) -> None:
    """A line for each record: its key, a column for each value, and "raw" for a payload without fields."""
    names = [column.name for column in cache.layout.columns] if cache.layout else []
    with _text_file(path, "utf-8-sig") as file:  # without the mark, Excel reads the system's code page
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(["key", *names, "raw"])
        for record, row in _rows(cache, _cell):
            cells = [*row, ""] if row else [""] * len(names) + [_hex(record.data)]
            writer.writerow([_key(record.key, cache), *cells])


@contextmanager
def _text_file(path: StrPath, encoding: str) -> Iterator[TextIO]:
    # A byte that was not UTF-8 comes out as \udcXX, which is also JSON's own escape for it.
    with replacing(path) as file, io.TextIOWrapper(file, encoding, "backslashreplace", newline="") as text:
        yield text


def _rows(cache: Cache, guard: Callable[[str], str] | None = None) -> Iterator[tuple[Record, Row | None]]:
    """Each record with its values ready to print, or with None if it has only bytes."""
    if cache.layout is None:
        yield from ((record, None) for record in cache)
        return
    floats = [at for at, column in enumerate(cache.layout.columns) if column.code == "f"]
    texts = [at for at, column in enumerate(cache.layout.columns) if column.is_text]
    misfits, first = 0, ""
    for record in cache:
        try:
            row = record.row()
        except GxError as error:
            misfits, first = misfits + 1, first or str(error)
            yield record, None
            continue
        for at in floats:
            if row[at]:  # zero is short already, and the cache would confuse it with -0.0
                row[at] = _shortest(row[at])
        if guard:
            for at in texts + floats:
                if row[at] and isinstance(row[at], str):
                    row[at] = guard(row[at])
        yield record, row
    if misfits:
        warn("raw-records", f"{first}; {misfits:,} such records are written as raw bytes")


@lru_cache(maxsize=4096)
def _shortest(value: float) -> float | str:
    """0.1 for 0.10000000149: the same 32-bit float in fewer digits. JSON has no NaN, so that is text."""
    if not math.isfinite(value):
        return json.dumps(value)
    for digits in (6, 7, 8):
        short = float(f"{value:.{digits}g}")
        if _F32.pack(short) == _F32.pack(value):
            return short
    return float(f"{value:.9g}")


def _cell(text: str) -> str:
    return "'" + text if _NOT_PLAIN_TEXT.match(text) else text


def _key(key: Key, cache: Cache) -> int | str:
    if isinstance(key, bytes):
        return key_text(key)
    # Spreadsheets and JavaScript would round a 64-bit number.
    return f"0x{key:016x}" if cache.key_size == GUID else key


def _hex(data: bytes) -> str:
    """The prefix keeps a spreadsheet from reading 0012 or 1e10 as a number."""
    return f"0x{data.hex()}" if data else ""
