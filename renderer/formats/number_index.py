"""Finding a 32-bit number among millions, in far less time and memory than a dict would take to build."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

LOW_BITS = 0xFFFFFFFF


class NumberIndex:
    """Says at which positions of an array a number lies."""

    def __init__(self, numbers: NDArray[np.integer[Any]]) -> None:
        # An entry has the number in its high half and the position in its low half.
        self._entries = numbers.astype(np.uint64)
        self._entries <<= np.uint64(32)
        self._entries |= np.arange(len(numbers), dtype=np.uint32)
        self._entries.sort()

    def find(self, number: int) -> list[int]:
        """The positions of a number, in order."""
        if not 0 <= number <= LOW_BITS:
            return []
        first, last = self._entries.searchsorted(np.array([number << 32, number << 32 | LOW_BITS], np.uint64))
        return [entry & LOW_BITS for entry in self._entries[first:last].tolist()]

    def first_positions(self, numbers: NDArray[np.integer[Any]]) -> NDArray[np.int64]:
        """For each of many numbers, the first position that has it, or -1."""
        wanted = numbers.astype(np.uint64)
        if not len(self._entries):
            return np.full(len(wanted), -1)
        nearest = self._entries.take(self._entries.searchsorted(wanted << np.uint64(32)), mode="clip")
        return np.where(nearest >> np.uint64(32) == wanted, nearest.astype(np.int64) & LOW_BITS, -1)
