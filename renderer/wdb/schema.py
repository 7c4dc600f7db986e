"""The types that layouts are declared with. Each maps its nested value to and from a slice of a flat row."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any

from renderer.errors import GxError
from renderer.wdb.runs import Column, CountedNumbers, Misfit, Numbers, PaddedTexts, Row, Run, Texts

Fields = dict[str, Any]


class FieldType(ABC):
    blank: Row  # the row of a value left out: zeros and empty text

    @abstractmethod
    def runs(self, name: str) -> list[Run]: ...

    @abstractmethod
    def nester(self, start: int) -> Callable[[Row], Any]:
        """A function that builds the value whose columns begin at `start`."""

    @abstractmethod
    def flatten(self, value: Any, name: str) -> Row: ...


class Scalar(FieldType):
    def __init__(self, run: type[Run], code: str, blank: object) -> None:
        self._run, self._code, self.blank = run, code, [blank]

    def runs(self, name: str) -> list[Run]:
        return [self._run([Column(name, self._code)])]

    def nester(self, start: int) -> Callable[[Row], Any]:
        return itemgetter(start)

    def flatten(self, value: Any, name: str) -> Row:
        return [value]


U8 = Scalar(Numbers, "B", 0)
U32 = Scalar(Numbers, "I", 0)
I32 = Scalar(Numbers, "i", 0)
F32 = Scalar(Numbers, "f", 0.0)
STR = Scalar(Texts, "z", "")
CHAR256 = Scalar(PaddedTexts, "256s", "")


class Array(FieldType):
    """A list of fixed length. A shorter one is filled with blanks."""

    def __init__(self, item: FieldType, length: int) -> None:
        self._item, self._length, self.blank = item, length, item.blank * length

    def runs(self, name: str) -> list[Run]:
        return [run for index in range(self._length) for run in self._item.runs(f"{name}.{index}")]

    def nester(self, start: int) -> Callable[[Row], Any]:
        width = len(self._item.blank)
        stop = start + width * self._length
        if isinstance(self._item, Scalar):
            return itemgetter(slice(start, stop))
        items = [self._item.nester(at) for at in range(start, stop, width)]
        return lambda row: [item(row) for item in items]

    def flatten(self, value: Any, name: str) -> Row:
        if not isinstance(value, list | tuple) or len(value) > self._length:
            raise GxError(f"{name} holds a list of up to {self._length}, not {value!r}")
        if isinstance(self._item, Scalar):
            row = list(value)
        else:
            row = []
            for index, item in enumerate(value):
                row += self._item.flatten(item, f"{name}.{index}")
        return row + self._item.blank * (self._length - len(value))


class Counted(FieldType):
    """A u32 count, then that many items, each of numbers alone."""

    def __init__(self, item: FieldType, most: int) -> None:
        self._array, self._width = Array(item, most), len(item.blank)
        self.blank = U32.blank + self._array.blank

    def runs(self, name: str) -> list[Run]:
        runs = U32.runs(f"{name}.count") + self._array.runs(name)
        return [CountedNumbers([column for run in runs for column in run.columns], self._width)]

    def nester(self, start: int) -> Callable[[Row], Any]:
        items = self._array.nester(start + 1)
        return lambda row: items(row)[: row[start]]

    def flatten(self, value: Any, name: str) -> Row:
        items = self._array.flatten(value, name)
        return [len(value), *items]


class Group(FieldType):
    """A dict of named fields, in file order."""

    def __init__(self, **fields: FieldType) -> None:
        self.fields, self.blank = fields, []
        self._starts = {}
        for name, field in fields.items():
            self._starts[name] = len(self.blank)
            self.blank += field.blank
        self._nested = {name: field for name, field in fields.items() if not isinstance(field, Scalar)}

    def runs(self, name: str) -> list[Run]:
        return [run for inner, field in self.fields.items() for run in field.runs(_path(name, inner))]

    def nester(self, start: int) -> Callable[[Row], Any]:
        places = [(name, start + at) for name, at in self._starts.items()]
        nested = [(name, field.nester(start + self._starts[name])) for name, field in self._nested.items()]

        def nest(row: Row) -> Fields:
            fields = {}
            for name, at in places:
                fields[name] = row[at]
            for name, nester in nested:
                fields[name] = nester(row)
            return fields

        return nest

    def flatten(self, value: Any, name: str) -> Row:
        if not isinstance(value, dict | Mapping):  # dict first: the abstract check is slow
            raise GxError(f"{name} holds a dict of {', '.join(self.fields)}, not {value!r}")
        row = self.blank.copy()
        for inner, item in value.items():
            at = self._starts.get(inner)
            if at is None:
                raise GxError(f"no field is called {_path(name, inner)}; there are {', '.join(self.fields)}")
            if inner in self._nested:
                part = self._nested[inner].flatten(item, _path(name, inner))
                row[at : at + len(part)] = part
            else:
                row[at] = item
        return row


def _path(outer: str, inner: str) -> str:
    return f"{outer}.{inner}" if outer else inner


class Layout:
    """The payload of one cache in one build. `confirmed` says whether real records have been seen to fit."""

    def __init__(self, group: Group, *, confirmed: bool) -> None:
        self.confirmed = confirmed
        self.names = tuple(group.fields)
        self.nest: Callable[[Row], Fields] = group.nester(0)
        self._group = group
        self._runs: list[Run] = []
        for kind, runs in groupby(group.runs(""), type):
            if kind in (Numbers, Texts):
                self._runs.append(kind([column for run in runs for column in run.columns]))
            else:
                self._runs += runs
        self.columns = [column for run in self._runs for column in run.columns]

    def row(self, data: bytes) -> Row:
        """One value for each of `columns`."""
        row: Row = []
        at = 0
        for run in self._runs:
            at = run.read(data, at, row)
        if at < len(data):
            raise Misfit(f"{len(data) - at:,} bytes follow the last field", at)
        return row

    def decode(self, data: bytes) -> Fields:
        return self.nest(self.row(data))

    def encode(self, fields: Mapping[str, Any]) -> bytes:
        row = self._group.flatten(fields, "")
        parts, at = [], 0
        for run in self._runs:
            parts.append(run.write(row[at : (at := at + len(run.columns))]))
        return b"".join(parts)
