"""A list that is searched by typing."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from renderer.viewer.stepping import stepped

ROWS = 12  # of entries, at one time
MAX_QUERY, QUERY_SHOWN = 1000, 60  # letters; what `.gps` prints has about 400


class Entry(NamedTuple):
    """Something that can be chosen."""

    text: str
    in_use: bool
    choose: Callable[[], object]


class Menu:
    """`entries` gives the list anew, since choosing one entry can change others.

    `typed` may make one more entry from the query itself.
    """

    def __init__(self, entries: Callable[[], Sequence[Entry]], typed: Callable[[str], Entry | None]) -> None:
        self._entries, self._typed = entries, typed
        self.query, self._place = "", 0
        self.refresh()

    def refresh(self) -> None:
        self._all = self._entries()
        self._search()

    def type(self, query: str) -> None:
        self.query, self._place = query[:MAX_QUERY], 0
        self._search()

    def move(self, step: int) -> None:
        if self.matches:
            self._place = stepped(range(len(self.matches)), self._place, step)

    @property
    def current(self) -> Entry | None:
        return self.matches[self._place] if self.matches else None

    def rows(self) -> tuple[tuple[str, str], ...]:
        """The query, and the entries round the current one."""
        first = max(0, min(self._place - ROWS // 2, len(self.matches) - ROWS))
        listed = [
            (">" * (place == self._place), entry.text + "   (in use)" * entry.in_use)
            for place, entry in enumerate(self.matches[first : first + ROWS], first)
        ]
        count = f"{len(self.matches)} of {len(self._all)}; Enter chooses, Shift+Enter tries, Escape closes"
        return ("Find", f"{self.query[-QUERY_SHOWN:]}_"), *listed, ("", count)

    def _search(self) -> None:
        """An entry must hold each word of the query. Those in which more are whole words come first."""
        words = self.query.lower().split()
        found = [entry for entry in self._all if all(word in entry.text.lower() for word in words)]
        self.matches = sorted(found, key=lambda entry: len(set(words) - set(entry.text.lower().split())))
        self.matches[:0] = filter(None, [self._typed(self.query)])
        self._place = min(self._place, max(len(self.matches) - 1, 0))
