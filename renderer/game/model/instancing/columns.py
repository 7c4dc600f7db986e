"""A table that keeps each column as an array of its own, from which numpy takes rows quickly."""

from typing import TYPE_CHECKING, Any

import numpy as np

from renderer.arrays import Array


class Columns:
    """It has an attribute for each field of the dtype. Rows that were never written are zeros."""

    def __init__(self, dtype: np.dtype[Any]) -> None:
        self._names, self._length = dtype.names or (), 0
        vars(self).update({name: np.zeros(0, dtype[name]) for name in self._names})

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Array: ...

    def __len__(self) -> int:
        return self._length

    def reserve(self, length: int) -> None:
        """Have at least so many rows."""
        if length > self._length:
            length = max(length, self._length * 3 // 2)
            for name in self._names:
                old = vars(self)[name]
                vars(self)[name] = np.zeros((length, *old.shape[1:]), old.dtype)
                vars(self)[name][: self._length] = old
            self._length = length

    def write(self, rows: Array | slice | int, **values: Any) -> None:
        for name, value in values.items():
            vars(self)[name][rows] = value
