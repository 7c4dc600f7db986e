"""Testing all the records of a table at once. Most rules are one call to a method here."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from renderer.arrays import Array


class Report(Protocol):
    """Takes a finding about the file that is being checked."""

    def __call__(self, name: str, message: str, *, where: str, occurrences: int) -> None: ...


class Records:
    """The rows of one table. In each array that a method takes, the first axis counts those rows.

    `label` is the word for a row, such as "bone", or a function that describes the row of a number.
    """

    def __init__(self, report: Report, label: str | Callable[[int], str]) -> None:
        self._report, self._label = report, label

    def _where(self, row: int) -> str:
        return f"{self._label} {row}" if isinstance(self._label, str) else self._label(row)

    def picked(self, rows: Array) -> "Records":
        """The records for arrays whose row n belongs to row `rows[n]` of this table."""
        return Records(self._report, lambda number: self._where(int(rows[number])))

    def forbid(self, name: str, bad: Any, message: str, *columns: Any) -> bool:
        """Report the bad rows, and say whether there are any. The first one's `columns` fill the message."""
        if not np.count_nonzero(bad):  # which is several times as fast as any() on a small array
            return False
        first = np.unravel_index(bad.argmax(), bad.shape)
        values = [column[first] if np.ndim(column) else column for column in columns]
        rows = int(bad.reshape(len(bad), -1).any(axis=1).sum())
        self._report(name, message.format(*values), where=self._where(int(first[0])), occurrences=rows)
        return True

    def index(self, indexes: Array, count: Any, what: str, used: Any = True, name: str = "bad-index") -> bool:
        """Forbid an index outside a table of `count` records, wherever `used` is true."""
        if not indexes.size:
            return False
        bad = (indexes >= count) | (indexes < 0) if indexes.dtype.kind == "i" else indexes >= count
        if not np.count_nonzero(bad):
            return False
        return self.forbid(name, bad & used, f"it refers to {what} {{}}, but there are {{}}", indexes, count)

    def optional_index(self, indexes: Array, count: int, what: str, name: str = "bad-index") -> bool:
        """As `index`, where a value with all its bits set means none."""
        return self.index(indexes, count, what, ~indexes != 0, name)

    def span(self, firsts: Array, lengths: Array, count: int, what: str, name: str = "bad-index") -> bool:
        """Forbid a run of records that ends past a table of `count`. `what` is a plural."""
        ends = firsts.astype(np.int64) + lengths
        message = f"its {what} end at {{}}, but there are {count}"
        return self.forbid(name, (ends > count) & (lengths > 0), message, ends)

    def finite(self, values: Array, what: str, name: str = "not-finite") -> bool:
        """Forbid NaN and infinity."""
        return len(values) > 0 and self.forbid(name, ~np.isfinite(values), f"its {what} holds {{}}", values)

    def finite_fields(self, rows: Array, fields: str, name: str = "not-finite") -> bool:
        """As `finite`, for several fields of a record array. Those that its version lacks are skipped."""
        present = [field for field in fields.split() if field in (rows.dtype.names or ())]
        return any([self.finite(rows[field], field.strip("_").replace("_", " "), name) for field in present])  # noqa: C419


def check_normals(vertices: Records, normals: Array) -> None:
    """Report the normals of a mesh that are far from unit length, or not numbers."""
    lengths = np.einsum("ij,ij->i", normals, normals) ** 0.5
    vertices.forbid("bad-normal", ~(abs(lengths - 1) < 0.25), "its normal has length {:.3g}", lengths)


def owners(lengths: Array) -> Array:
    """For runs of these lengths laid end to end: the number of the run that each element is in."""
    return np.arange(len(lengths)).repeat(lengths)


def repeats(values: Array) -> Array:
    """For each value, whether an earlier one is equal to it."""
    repeated = np.ones(len(values), bool)
    repeated[np.unique(values, return_index=True)[1]] = False
    return repeated


def overhang(inner: Array, outer: Array) -> Array:
    """How far each (2, 3) box or (1, 3) point of `inner` reaches out of the matching box of `outer`."""
    beyond = np.maximum(outer[..., 0, :] - inner[..., 0, :], inner[..., -1, :] - outer[..., 1, :])
    farthest: Array = beyond.max(axis=-1)
    return farthest
