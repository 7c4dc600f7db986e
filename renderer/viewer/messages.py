"""What the viewer has to tell its user. Once the window is open, no GxError or warning gets past this."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import renderer as gx

Echo = Callable[[str, str], object]  # "error", "warning" or "note", and the text
Wording = Callable[[Exception], str]  # the text for an error or a warning

MAX_MESSAGES = 100  # of each kind
MAX_WARNINGS_SHOWN = 3  # of each code; a map can lack hundreds of textures


class Messages(dict[str, str]):
    """The kind of each text on the overlay, in the order in which they were told."""

    def __init__(self, echo: Echo | None = None, wording: Wording = str) -> None:
        super().__init__()
        self._echo, self._wording = echo, wording
        self._heard: set[str] = set()
        self._counts: Counter[str] = Counter()  # of the warnings of each code

    def tell(self, kind: str, text: str) -> None:
        if text not in self and list(self.values()).count(kind) < MAX_MESSAGES:
            self[text] = kind
            if self._echo:
                self._echo(kind, text)

    def clear(self) -> None:
        super().clear()
        self._heard.clear()
        self._counts.clear()

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """A GxError or a warning inside the block becomes a message."""
        try:
            with self.hearing_warnings():
                yield
        except gx.GxError as error:
            self.tell("error", self._wording(error))

    @contextmanager
    def hearing_warnings(self) -> Iterator[None]:
        with warnings.catch_warnings(action="always", category=gx.GxWarning):
            warnings.showwarning = lambda message, *_, **__: self._hear(message)
            yield

    def _hear(self, warning: Warning | str) -> None:
        if not isinstance(warning, gx.GxWarning):
            self.tell("warning", str(warning))
            return
        if (text := self._wording(warning)) in self._heard:
            return
        self._heard.add(text)
        self._counts[warning.code] += 1
        if (more := self._counts[warning.code] - MAX_WARNINGS_SHOWN) <= 0:
            self.tell("warning", text)
            return
        # The overlay has room only for a count of the rest, but each of them is echoed.
        self.pop(_total(more - 1, warning.code), None)
        self[_total(more, warning.code)] = "warning"
        if self._echo:
            self._echo("warning", text)


def _total(count: int, code: str) -> str:
    return f"and {count:,} more of the kind {code}"
