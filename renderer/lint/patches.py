"""The rules for a patch as a whole: the names of its files, and its archives."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from renderer.errors import GxWarning
from renderer.files.archives import open_archive
from renderer.files.file import folded
from renderer.files.load_order import FROM_CATACLYSM, NEVER_LOADED, UP_TO_WRATH
from renderer.gx.client import Client
from renderer.lint.findings import Finding, shown_path


def check_names(paths: Iterable[str]) -> Iterator[Finding]:
    """Report loose files that would get one name in an archive, or in a checkout on Windows."""
    alike = defaultdict(set)
    for path in map(shown_path, paths):
        if "/.git/" not in f"/{folded(path)}":
            alike[folded(path)].add(path)
    for first, *others in map(sorted, alike.values()):
        for path in others:
            yield Finding(path, "name-clash", f"its name differs from {first} only in letter case")


def check_archive(path: str, client: Client | None) -> Iterator[Finding]:
    """Report an archive that the client would not load, or whose table of names is damaged."""
    if not _is_loaded(Path(path).name.lower(), client):
        message = "the client loads patch-X.MPQ only where X is one letter or digit"
        yield Finding(shown_path(path), "archive-name", message)
    if garbled := open_archive(path).archive.count_garbled_entries():
        message = "its entries are garbled, so files are lost"
        yield Finding(shown_path(path), "damaged", message, None, "the hash table", garbled)


def left_out(warning: GxWarning) -> Finding:
    """The finding for an archive's files that its listing leaves out, and that so cannot be checked."""
    return Finding(shown_path(warning.file or ""), "unlisted-files", warning.text, warning.subject)


def _is_loaded(name: str, client: Client | None) -> bool:
    patterns = [*UP_TO_WRATH, NEVER_LOADED]  # the latter are installers' archives, and no patches
    if client is None or Client.WRATH.is_older_than(client):
        patterns += FROM_CATACLYSM
    # Those patterns are for edited clients too, which take any text where the others take one character.
    pattern = "|".join(patterns).replace(".+", ".").replace("LL/", "").replace("LL", "[a-z]{4}")
    return bool(re.fullmatch(rf"(?:{pattern})\.mpq", name))
