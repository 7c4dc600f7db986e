"""What a path on disk offers: an archive, a folder of loose files, or a client with its archives."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from renderer.files.archives import ArchivePlace
from renderer.files.file import Place
from renderer.files.folder import Folder, listing
from renderer.files.load_order import load_order
from renderer.files.stack import Stack

DEFAULT_LOCALE = "enus"
PREFIXED_MARK = "base/(patch_metadata)"  # in 4.0's updates, whose names begin with "base" or a locale
# What a client's own folder holds besides game files.
NOT_GAME_FILES = r"(data|wtf|wdb|cache|logs|errors|screenshots|updates)/|[^/]*$"


class FolderWithArchives(Folder):
    """The loose files of a folder that has archives too. It lists none that match a pattern."""

    def __init__(self, path: str, unlisted: str) -> None:
        super().__init__(path)
        self._unlisted = re.compile(unlisted, re.IGNORECASE)

    def names(self, folder: str) -> Iterator[str]:
        """The names of the loose game files."""
        return (name for name in super().names(folder) if not self._unlisted.match(name))


def archive_places(path: str, locale: str = DEFAULT_LOCALE) -> list[Place]:
    """An archive, or a folder that is named like one."""
    if os.path.isdir(path):  # noqa: PTH112
        return [Folder(path)]
    whole = ArchivePlace(path)
    if whole.find(PREFIXED_MARK):
        return [ArchivePlace(path, f"{locale}/"), ArchivePlace(path, "base/")]
    return [whole]


def folder_place(path: str) -> Place:
    """A folder's loose files, and below them the archives that are in it or in its Data folder."""
    inner = [f"{path}/{name}" for name in listing(path).get("data", ())]
    for data in (*inner, path):
        locale, archives = _archives(data)
        if archives:
            loose = FolderWithArchives(path, NOT_GAME_FILES if data in inner else r".*\.mpq(/|$)")
            ordered = load_order(archives, locale)
            return Stack(
                [loose, *(each for name in ordered for each in archive_places(f"{data}/{name}", locale))]
            )
    return Folder(path)


def _archives(data: str) -> tuple[str, list[str]]:
    """The locale, and the paths from a Data folder of its own archives and the locale's."""
    folders = {key: names[0] for key, names in listing(data).items() if len(key) == 4 and key.isalpha()}
    locales = {
        key: [
            f"{name}/{archive}" for archive in _archives_in(f"{data}/{name}") if f"-{key}" in archive.lower()
        ]
        for key, name in folders.items()
    }
    installed = [key for key in locales if f"locale-{key}.mpq" in listing(f"{data}/{folders[key]}")]
    choices = installed or [key for key in locales if locales[key]]
    wishes = [_configured_locale(data), DEFAULT_LOCALE] if len(choices) > 1 else []
    locale = next((wish for wish in (*wishes, *choices) if wish in choices), DEFAULT_LOCALE)
    return locale, _archives_in(data) + locales.get(locale, [])


def _archives_in(folder: str) -> list[str]:
    """macOS leaves a ._NAME beside each file on some disks."""
    return [names[0] for key, names in listing(folder).items() if key.endswith(".mpq") and key[0] != "."]


def _configured_locale(data: str) -> str:
    config = Folder(str(Path(data).parent)).find("WTF/Config.wtf")
    found = config and re.search(rb'(?im)^\s*SET\s+locale\s+"(\w{4})"', config.read())
    return found[1].decode().lower() if found else ""
