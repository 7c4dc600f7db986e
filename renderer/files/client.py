"""What a path on disk offers: an archive, a folder of loose files, or a client with its archives."""

import os
import re
from pathlib import Path

from renderer.files.archives import ArchivePlace
from renderer.files.file import Place, as_text
from renderer.files.folder import Folder, listing
from renderer.files.load_order import load_order
from renderer.files.stack import Stack

DEFAULT_LOCALE = "enus"
PREFIXED_MARK = "base/(patch_metadata)"  # in 4.0's updates, whose names begin with "base" or a locale
# What a client's own folder holds besides game files, and what a Data folder does.
NOT_GAME_FILES = re.compile(r"(data|wtf|wdb|cache|logs|errors|screenshots|updates)/|[^/]*$", re.IGNORECASE)
ARCHIVES = re.compile(r".*\.mpq(/|$)", re.IGNORECASE)

Entries = dict[str, list[str]]  # for each lower-case name, the paths that spell it


def archive_places(path: str, locale: str = DEFAULT_LOCALE) -> list[Place]:
    """The places for an archive, or for a folder that is named like one. An update of 4.0 gives two."""
    if os.path.isdir(path):
        return [Folder(path)]
    whole = ArchivePlace(path)
    if whole.find(PREFIXED_MARK):
        return [ArchivePlace(path, f"{locale}/"), ArchivePlace(path, "base/")]
    return [whole]


def folder_place(path: str) -> Place:
    """A folder's loose files, and below them the archives that are in it or in its Data folder."""
    inner = _entries([path]).get("data", [])  # on Linux, a patch can leave `data` beside `Data`
    for folders in inner, [path]:
        locale, archives = _archives(folders)
        if archives:
            loose = Folder(path, NOT_GAME_FILES if folders is inner else ARCHIVES)
            ordered = (each for name in load_order(archives, locale) for each in archives[name])
            return Stack([loose, *(place for each in ordered for place in archive_places(each, locale))])
    return Folder(path)


def _archives(data: list[str]) -> tuple[str, Entries]:
    """The locale, and the archives of a Data folder and of that locale, by their path from the folder."""
    entries = _entries(data)
    locales = {
        locale: {
            f"{locale}/{name}": paths for name, paths in _entries(folders).items() if _is_of(name, locale)
        }
        for locale, folders in entries.items()
        if len(locale) == 4 and locale.isalpha()
    }
    installed = [locale for locale in locales if f"{locale}/locale-{locale}.mpq" in locales[locale]]
    choices = installed or [locale for locale in locales if locales[locale]]
    wishes = [configured_locale(str(Path(data[0]).parent)), DEFAULT_LOCALE] if len(choices) > 1 else []
    locale = next((wish for wish in (*wishes, *choices) if wish in choices), DEFAULT_LOCALE)
    own = {name: paths for name, paths in entries.items() if name.endswith(".mpq") and name[0] != "."}
    return locale, own | locales.get(locale, {})


def _is_of(name: str, locale: str) -> bool:
    return name.endswith(".mpq") and name[0] != "." and f"-{locale}" in name


def _entries(folders: list[str]) -> Entries:
    """What is in these folders, which are taken as one."""
    entries: Entries = {}
    for folder in folders:
        for key, names in listing(folder).items():
            entries.setdefault(key, []).extend(f"{folder}/{name}" for name in names)
    return entries


def configured_locale(game: str) -> str:
    """The lower-case locale in the settings of the game in this folder, or ""."""
    config = Folder(game).find("WTF/Config.wtf")
    found = config and re.search(r'(?im)^\s*SET\s+(?:text)?locale\s+"(\w{4})"', config.parse(as_text))
    return found[1].lower() if found else ""
