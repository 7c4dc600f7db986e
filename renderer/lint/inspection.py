"""The check of one file: what it has found so far, and looking for the files that this one names."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import NamedTuple, Self

from renderer.errors import GxError, UnsupportedError
from renderer.files.file import File
from renderer.files.lookup import Files
from renderer.files.search import Search
from renderer.formats.chunks import Reference
from renderer.gx.client import Client
from renderer.lint.findings import Finding
from renderer.lint.stock import Stock


class Target(NamedTuple):
    """The game that the files are meant for."""

    client: Client | None  # None: each file is held to the client that it was made for
    data: Files  # what lies beneath the files that are checked
    stock: Stock


class Inspection:
    """`named` collects the whole assets that the file names and that were found, to be checked in turn."""

    def __init__(self, search: Search, target: Target) -> None:
        self.search, self.target = search, target
        self.findings: dict[Finding, None] = {}
        self.named: dict[File, None] = {}

    def at(self, file: File) -> Self:
        """The inspection of a file that this one found. It adds to the same findings."""
        other = copy(self)
        other.search = self.search.at(file)
        return other

    def report(self, name: str, message: str, subject: str | None = None) -> None:
        """Add a finding about the file."""
        self.findings[Finding(shown(self.search.file), name, message, subject)] = None

    @contextmanager
    def reading(self) -> Iterator[None]:
        """A reader's refusal inside the block ends the block, and becomes a finding."""
        try:
            yield
        except GxError as error:
            name = "not-checked" if isinstance(error, UnsupportedError) else "damaged"
            self.report(name, str(error).removeprefix(f"{self.search.file}: "))

    def client(self, own: Client) -> Client:
        """The client to judge by, for a file that was made for `own`."""
        return own if self.target.client is None else self.target.client

    def needs_client(self, oldest: Client, what: str) -> None:
        """Report the file if the chosen client is older than the oldest that reads it."""
        client = self.client(oldest)
        if client.value > oldest.value:  # they count from the newest
            self.report("version", f"{what}; {title(client)} cannot read that")

    def needs(self, reference: Reference, suffix: str, name: str, role: str) -> File | None:
        """The asset for a stored path or a file id. If there is none, that is a finding of this name."""
        if isinstance(reference, int):
            subject = f"{reference}{suffix}"
            file, in_stock = self.search.by_id(reference, suffix), reference in self.target.stock
        else:
            subject = blp_name(reference) if suffix == ".blp" else reference
            file, in_stock = self.search.as_stored(subject), subject in self.target.stock
        if not (file or in_stock):
            file = self._elsewhere(reference, subject, name, role)
        if file:
            self.named[file] = None
        return file

    def needs_texture(self, reference: Reference, *, drawn: bool = True) -> None:
        """As `needs`. A texture that nothing is drawn with is only worth a warning."""
        name, role = ("missing-texture", "a texture") if drawn else ("missing-unused", "an unused texture")
        self.needs(reference, ".blp", name, role)

    def lacks_part(self, name: str, base_name: str, role: str, id: int = 0) -> None:
        """Report a file that belongs in this one's folder and is not found, unless the stock has it."""
        stock = self.target.stock
        if not (id and id in stock) and not stock.has_beside(self.search.full_name, base_name):
            numbered = f" (file id {id})" if id else ""
            self.report(name, f"{role}, {base_name}{numbered}, is not found", base_name)

    def _elsewhere(self, reference: Reference, subject: str, name: str, role: str) -> File | None:
        """Loose files may yet be packed into their right folders. An archive's names are final."""
        file = self.search.find(subject) if isinstance(reference, str) else None
        if file is None:
            self.report(name, f"{role}, {subject}, is not found", subject)
        else:
            message = f"{role} is at {shown(file)}, but the client looks for {subject}"
            self.report("misplaced" if file.path else name, message, subject)
        return file


def blp_name(stored: str, ending: str = "") -> str:
    """The client reads the .blp file, whatever suffix a texture's stored name has."""
    return f"{os.path.splitext(stored)[0]}{ending}.blp"  # noqa: PTH122 (Path refuses some names)


def shown(file: File) -> str:
    """One name for a file however it was reached, from the working folder where it lies under that."""
    holder = os.path.abspath(file.holder or "")  # noqa: PTH100 (resolve() would follow a link away)
    place = holder.removeprefix(os.path.join(os.getcwd(), ""))  # noqa: PTH109, PTH118
    return place if file.path else f"{place}/{file.name}"


def title(client: Client) -> str:
    """A client's name in a sentence."""
    return client.title
