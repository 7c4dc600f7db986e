"""What the viewer has to tell its user. Once the window is open, no GxError or warning gets past this."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import renderer as gx

Echo = Callable[[str, str], object]  # "error", "warning" or "note", and the text

MAX_MESSAGES = 100


class Messages(dict[str, str]):
    """The kind of each text, in the order in which they were told."""

    def __init__(self, echo: Echo | None = None) -> None:
        super().__init__()
        self._echo = echo

    def tell(self, kind: str, text: str) -> None:
        if text not in self and len(self) < MAX_MESSAGES:
            self[text] = kind
            if self._echo:
                self._echo(kind, text)

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """A GxError or a warning inside the block becomes a message."""
        try:
            with self.hearing_warnings():
                yield
        except gx.GxError as error:
            self.tell("error", str(error))

    @contextmanager
    def hearing_warnings(self) -> Iterator[None]:
        with warnings.catch_warnings(action="always", category=gx.GxWarning):
            warnings.showwarning = lambda message, *_, **__: self.tell("warning", str(message))
            yield
