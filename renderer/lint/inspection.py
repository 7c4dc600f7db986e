"""The check of one file: what it has found so far, and looking for the files that this one names."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from functools import lru_cache
from typing import NamedTuple, Self, TypeVar

from renderer.errors import GxError, GxWarning, UnsupportedError, collecting_warnings
from renderer.files.file import File, suffix_of
from renderer.files.lookup import Files
from renderer.files.search import Search
from renderer.formats.adt.grid import TileIndex
from renderer.formats.chunks import Reference
from renderer.formats.signatures import refuse_not_drawn
from renderer.gx.client import Client
from renderer.lint.findings import Finding, shown
from renderer.lint.records import Records
from renderer.lint.stock import Stock, stock_name

T = TypeVar("T")
MALFORMED = ("damaged", "bad-index", "bad-offset", "wrong-count", "not-finite")  # what readers refuse


class Target(NamedTuple):
    """The game that the files are meant for."""

    client: Client | None  # None: each file is held to the client that it was made for
    data: Files  # what lies beneath the files that are checked
    stock: Stock


class Listing(NamedTuple):
    """A tile's entry in the WDT that led to it. A patch's WDT can lead to tiles that lie in the data."""

    wdt: File
    tile: TileIndex


class Inspection:
    """The check of a file and its parts.

    `named` collects the whole assets that the file names and that were found, to be checked in turn.
    `summaries` collects what the rules that compare several files need to know of this one, and
    `neighbours` the files that it is to be compared with.
    """

    def __init__(self, search: Search, target: Target, listing: Listing | None = None) -> None:
        self.search, self.target, self.listing = search, target, listing
        self.findings: dict[Finding, None] = {}
        self._mentioned: set[tuple[str, str, str]] = set()
        self.named: dict[File, None] = {}
        self.tiles: dict[File, TileIndex] = {}  # that a WDT lists, which are checked in turn too
        self.summaries: list[object] = []
        self.neighbours: dict[File, None] = {}
        self.owner: File | None = None  # of a file that is a part of another, and is checked with that

    def at(self, file: File) -> Self:
        """The inspection of a file that this one found. It adds to the same findings."""
        other = copy(self)
        other.search = self.search.at(file)
        return other

    @property
    def file_name(self) -> str:
        """The file's name as findings give it."""
        return shown(self.search.file)

    def read(self) -> bytes:
        """The file's bytes. One that is known to be of another kind, whatever its name, is refused."""
        refuse_not_drawn(data := self.search.file.read())
        return data

    def report(
        self,
        name: str,
        message: str,
        subject: str | None = None,
        *,
        where: str | None = None,
        occurrences: int = 1,
    ) -> None:
        """Add a finding about the file. One about another file is made once, at its first mention."""
        file = self.file_name
        if subject:
            if (key := (file, name, stock_name(subject))) in self._mentioned:
                return
            self._mentioned.add(key)
        self.findings[Finding(file, name, message, subject, where, occurrences)] = None

    def records(self, label: str | Callable[[int], str]) -> Records:
        """The tests for one of the file's tables. `label` is the word for a record, as in "bone"."""
        return Records(self.report, label)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """A reader's refusal inside the block ends the block. It and any warnings become findings."""
        try:
            with collecting_warnings(self._note):
                yield
        except GxError as error:
            name = "not-checked" if isinstance(error, UnsupportedError) else "damaged"
            self.report(name, error.within(self.search.file))

    def confirm(self, read: Callable[[], T]) -> T | None:
        """Run the reader that drawing uses, so that nothing which it refuses can pass.

        If a rule has found the file malformed already, a refusal would only say so again, less exactly.
        """
        if self.has_found(*MALFORMED):
            with suppress(GxError), collecting_warnings(lambda _: None):
                return read()
        else:
            with self.reading():
                return read()
        return None

    def has_found(self, *names: str) -> bool:
        """Whether the file has a finding of one of these names. Rules use it to skip what only follows."""
        return any(each.name in names and each.file == self.file_name for each in self.findings)

    def client(self, own: Client) -> Client:
        """The client to judge by, for a file that was made for `own`."""
        return own if self.target.client is None else self.target.client

    def is_up_to_wrath(self, own: Client = Client.WRATH) -> bool:
        """Whether that client is Wrath or an older one. Many fixed limits and layouts end with Wrath."""
        return not Client.WRATH.is_older_than(self.client(own))

    def needs_client(self, oldest: Client, what: str, where: str | None = None) -> bool:
        """Report the file if the chosen client is older than the oldest that reads it. Say whether it is."""
        client = self.client(oldest)
        if too_old := client.is_older_than(oldest):
            self.report("version", f"{what}; {client.title} cannot read that", where=where)
        return too_old

    def needs(self, reference: Reference, suffix: str, name: str, where: str) -> File | None:
        """The asset for a stored path or a file id. If there is none, that is a finding of this name."""
        if isinstance(reference, int):
            subject = f"{reference}{suffix}"
            file, in_stock = self.search.by_id(reference, suffix), reference in self.target.stock
        else:
            subject = blp_name(reference) if suffix == ".blp" else reference
            file, in_stock = self.search.as_stored(subject), subject in self.target.stock
        if not (file or in_stock):
            file = self._elsewhere(reference, subject, name, where)
        if file:
            self.named[file] = None
        return file

    def needs_texture(self, reference: Reference, where: str, *, drawn: bool = True) -> None:
        """As `needs`. A texture that nothing is drawn with is only worth a warning."""
        self.needs(reference, ".blp", "missing-texture" if drawn else "missing-unused", where)

    def needs_part(self, base_name: str, id: int, name: str, where: str) -> File | None:
        """A file that belongs in this one's folder. If not even the stock has it, that is a finding.

        Its classic name goes before its file id, so that a patch's own part is the one that is checked.
        """
        file = self.search.beside([base_name]) or self.search.by_id(id, suffix_of(base_name))
        stock = self.target.stock
        if not (file or (id and id in stock) or stock.has_beside(self.search.full_name, base_name)):
            numbered = f" (file id {id})" if id else ""
            self.report(name, f"{base_name}{numbered} is not found", base_name, where=where)
        return file

    def _elsewhere(self, reference: Reference, subject: str, name: str, where: str) -> File | None:
        """Loose files may yet be packed into their right folders. An archive's names are final."""
        file = self.search.find(subject) if isinstance(reference, str) else None
        if file is None:
            self.report(name, f"{subject} is not found", subject, where=where)
        else:
            message = f"the client looks for {subject}, but the file is at {shown(file)}"
            self.report("misplaced" if file.path else name, message, subject, where=where)
        return file

    def _note(self, warning: GxWarning) -> None:
        if warning.code != "short-texture":  # the game's own files store thin DXT levels short
            self.report("partly-read", warning.text)


def shared_reader(read: Callable[..., T]) -> Callable[..., T | None]:
    """Wrap the reader of a file that many others are checked against, such as the WDT of a map's tiles.

    Its results are kept. A damaged file gives None, since that file's own check says why.
    """

    @lru_cache(1024)
    def read_or_none(*sources: object) -> T | None:
        with suppress(GxError):
            return read(*sources)
        return None

    return read_or_none


def blp_name(stored: str, ending: str = "") -> str:
    """The client reads the .blp file, whatever suffix a texture's stored name has."""
    return f"{os.path.splitext(stored)[0]}{ending}.blp"
