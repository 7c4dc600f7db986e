"""Payload bytes to and from a flat row of values. Neighbouring fields of a kind are one call to C."""

import struct
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from renderer.errors import GxError

Row = list[Any]

# Bytes that are not UTF-8 become lone surrogates, and the same bytes again on the way back.
_CODEC = ("utf-8", "surrogateescape")


class Column(NamedTuple):
    name: str  # the path to the value, such as "spells.0.id"
    code: str  # struct's, or "z" for text that ends at a NUL

    @property
    def is_text(self) -> bool:
        return self.code[-1] in "sz"


class Misfit(GxError):
    """A payload departs from its layout, `at` bytes in."""

    def __init__(self, cause: str, at: int) -> None:
        super().__init__(cause)
        self.at = at


class Run(ABC):
    def __init__(self, columns: Sequence[Column]) -> None:
        self.columns = list(columns)

    @abstractmethod
    def read(self, data: bytes, at: int, row: Row) -> int:
        """Append a value for each column to `row`, and return where they end in `data`."""

    @abstractmethod
    def write(self, values: Row) -> bytes:
        """The bytes of one value for each column."""


class Numbers(Run):
    def __init__(self, columns: Sequence[Column]) -> None:
        super().__init__(columns)
        self._struct = struct.Struct("<" + "".join(column.code for column in columns))

    def read(self, data: bytes, at: int, row: Row) -> int:
        try:
            row += self._struct.unpack_from(data, at)
        except struct.error:
            ends = accumulate(struct.calcsize(column.code) for column in self.columns)
            cut = self.columns[sum(at + end <= len(data) for end in ends)]
            raise Misfit(f"it ends inside {cut.name}", len(data)) from None
        return at + self._struct.size

    def write(self, values: Row) -> bytes:
        try:
            return self._struct.pack(*values)
        except (struct.error, OverflowError):
            return b"".join(map(self._write_one, self.columns, values))  # to find the culprit

    @staticmethod
    def _write_one(column: Column, value: object) -> bytes:
        try:
            return struct.pack("<" + column.code, value)
        except (struct.error, OverflowError):
            sort = "float" if column.code == "f" else "integer" if column.code == "i" else "unsigned integer"
            bits = 8 * struct.calcsize(column.code)
            raise GxError(f"{column.name} holds one {bits}-bit {sort}, not {value!r}") from None


class CountedNumbers(Run):
    """A count, then that many items of `width` numbers. The columns of absent items hold None."""

    def __init__(self, columns: Sequence[Column], width: int) -> None:
        super().__init__(columns)
        self._by_count = [Numbers(columns[:stop]) for stop in range(1, len(columns) + 1, width)]

    def read(self, data: bytes, at: int, row: Row) -> int:
        self._by_count[0].read(data, at, row)
        count, most = row.pop(), len(self._by_count) - 1
        if count > most:
            raise Misfit(f"{self.columns[0].name} is {count:,}, and the most is {most}", at)
        present = self._by_count[count]
        at = present.read(data, at, row)
        row += [None] * (len(self.columns) - len(present.columns))
        return at

    def write(self, values: Row) -> bytes:
        present = self._by_count[values[0]]
        return present.write(values[: len(present.columns)])


class Texts(Run):
    def read(self, data: bytes, at: int, row: Row) -> int:
        texts = data[at:].split(b"\0", len(self.columns))
        rest = texts.pop()
        end = len(data) - len(rest)
        if len(texts) < len(self.columns):
            raise Misfit(f"no NUL ends {self.columns[len(texts)].name}", end)
        row += data[at : end - 1].decode(*_CODEC).split("\0")
        return end

    def write(self, values: Row) -> bytes:
        return b"\0".join(map(_text_bytes, self.columns, values)) + b"\0"


class PaddedTexts(Numbers):
    """Text in a char array of fixed size. Like the client, it ignores what follows the first NUL."""

    def read(self, data: bytes, at: int, row: Row) -> int:
        arrays: list[bytes] = []
        at = super().read(data, at, arrays)
        row += [array.partition(b"\0")[0].decode(*_CODEC) for array in arrays]
        return at

    def write(self, values: Row) -> bytes:
        texts = list(map(_text_bytes, self.columns, values))
        for column, text in zip(self.columns, texts, strict=True):
            if len(text) > (room := struct.calcsize(column.code)):
                raise GxError(f"{column.name} holds {room} bytes of UTF-8, not {len(text):,}")
        return super().write(texts)


def _text_bytes(column: Column, text: object) -> bytes:
    if not isinstance(text, str) or "\0" in text:
        raise GxError(f"{column.name} holds text without a NUL, not {text!r}")
    try:
        return text.encode(*_CODEC)
    except UnicodeEncodeError as error:
        raise GxError(f"{column.name} cannot be stored: {error}") from None
