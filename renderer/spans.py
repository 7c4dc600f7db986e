"""Spans of consecutive rows in a table, handed out and given back."""

from bisect import bisect_left


class SpanAllocator:
    """Hands out spans of a table that can grow, and uses again those that are given back."""

    def __init__(self) -> None:
        self.end = 0  # no row from here on is in use
        self._gaps: list[tuple[int, int]] = []  # the start and the end of each free span below `end`, sorted

    def allocate(self, count: int) -> int:
        """The first row of a span of `count` rows."""
        for number, (start, end) in enumerate(self._gaps):
            if end - start >= count:
                self._gaps[number : number + 1] = [(start + count, end)] if end - start > count else []
                return start
        self.end += count
        return self.end - count

    def free(self, start: int, count: int) -> None:
        if not count:
            return
        end, place = start + count, bisect_left(self._gaps, (start, start))
        if place < len(self._gaps) and self._gaps[place][0] == end:
            end = self._gaps.pop(place)[1]
        if place and self._gaps[place - 1][1] == start:
            start = self._gaps.pop(place := place - 1)[0]
        if end == self.end:
            self.end = start
        else:
            self._gaps.insert(place, (start, end))
