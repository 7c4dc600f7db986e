"""What the JSON and CSV files of caches and of tables share."""

import csv
import io
import json
import math
import re
import struct
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TextIO

from renderer.files.disk import StrPath, mark_text, replacing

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


def write_json_list(path: StrPath, about: dict[str, object], name: str, entries: Iterable[object]) -> None:
    """Write an object with the fields of `about` and then a list of that name, an entry on each line.

    The file is marked as ours, so that a later run can replace it unasked.
    """
    encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
    with _text_file(path, "utf-8") as file:
        file.write(f'{encode(about)[:-1]}, "{name}": [')
        separator = "\n"
        for entry in entries:
            file.write(separator + encode(entry))
            separator = ",\n"
        file.write("\n]}\n")
        file.flush()
        mark_text(file.buffer)


@contextmanager
def csv_rows(path: StrPath) -> Iterator[Callable[[Iterable[object]], object]]:
    """A function that writes one line of a CSV file. Give it users' text through `text_cell`."""
    with _text_file(path, "utf-8-sig") as file:  # without the mark, Excel reads the system's code page
        yield csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerow


@lru_cache(maxsize=4096)
def shortest(value: float) -> float | str:
    """0.1 for 0.10000000149: the same 32-bit float in fewer digits. JSON has no NaN, so that is text."""
    if not math.isfinite(value):
        return json.dumps(value)
    for digits in (6, 7, 8):
        short = float(f"{value:.{digits}g}")
        if _F32.pack(short) == _F32.pack(value):
            return short
    return float(f"{value:.9g}")


def text_cell(text: str) -> str:
    """The text, after an apostrophe if a spreadsheet would take it for anything else."""
    return "'" + text if _NOT_PLAIN_TEXT.match(text) else text


@contextmanager
def _text_file(path: StrPath, encoding: str) -> Iterator[TextIO]:
    # A byte that was not UTF-8 comes out as \udcXX, which is also JSON's own escape for it.
    with replacing(path) as file, io.TextIOWrapper(file, encoding, "backslashreplace", newline="") as text:
        yield text
