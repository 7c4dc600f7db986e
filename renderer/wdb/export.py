"""A cache as JSON or CSV, written a record at a time."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from itertools import starmap

from renderer.errors import GxError, warn
from renderer.files.disk import StrPath
from renderer.files.text_export import csv_rows, shortest, text_cell, write_json_list
from renderer.wdb.cache import Cache
from renderer.wdb.framing import GUID, Key, key_text
from renderer.wdb.record import Record
from renderer.wdb.runs import Row


def write_json(cache: Cache, path: StrPath) -> None:
    """The header's words and "records", each a "key" with either "fields" or "raw"."""
    layout = cache.layout

    def entry(record: Record, row: Row | None) -> dict[str, object]:
        if row and layout:
            return {"key": _key(record.key, cache), "fields": layout.nest(row)}
        return {"key": _key(record.key, cache), "raw": _hex(record.data)}

    about = asdict(cache.header) | {"damage": cache.damage, "trailing": _hex(cache.trailing) or None}
    write_json_list(path, about, "records", starmap(entry, _rows(cache)))


def write_csv(cache: Cache, path: StrPath) -> None:
    """A line for each record: its key, a column for each value, and "raw" for a payload without fields."""
    names = [column.name for column in cache.layout.columns] if cache.layout else []
    with csv_rows(path) as write:
        write(["key", *names, "raw"])
        for record, row in _rows(cache, text_cell):
            cells = [*row, ""] if row else [""] * len(names) + [_hex(record.data)]
            write([_key(record.key, cache), *cells])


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
                row[at] = shortest(row[at])
        if guard:
            for at in texts + floats:
                if row[at] and isinstance(row[at], str):
                    row[at] = guard(row[at])
        yield record, row
    if misfits:
        warn("raw-records", f"{first}; {misfits:,} such records are written as raw bytes")


def _key(key: Key, cache: Cache) -> int | str:
    if isinstance(key, bytes):
        return key_text(key)
    # Spreadsheets and JavaScript would round a 64-bit number.
    return f"0x{key:016x}" if cache.key_size == GUID else key


def _hex(data: bytes) -> str:
    """The prefix keeps a spreadsheet from reading 0012 or 1e10 as a number."""
    return f"0x{data.hex()}" if data else ""
