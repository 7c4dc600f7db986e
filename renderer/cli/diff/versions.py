"""The two versions of a patch, and the files whose bytes differ between them."""

import os
from functools import partial
from pathlib import Path
from typing import NamedTuple

from renderer.cli import inputs
from renderer.cli.workers import map_in_workers
from renderer.errors import GxError, warn
from renderer.files.exports import GAME_FOLDERS
from renderer.files.file import suffix_of
from renderer.files.lookup import Files

# The files that a picture can depend on.
SUFFIXES = (".blp", ".m2", ".mdx", ".skin", ".anim", ".skel", ".wmo", ".adt", ".wdt", ".dbc", ".db2")
BATCH = 64  # files that a process is sent at once


class Versions(NamedTuple):
    """Each has its patch ahead of the data, so a file that one patch lacks can be the stock one there."""

    old: Files
    new: Files
    names: dict[str, str]  # of the files of either patch, by their lower case


def open_versions(old: str, new: str, data: Files) -> Versions:
    """Two folders or archives."""
    places: list[Files] = []
    names: dict[str, str] = {}
    for path, above in zip((old, new), _trees_above(old, new), strict=True):
        listed = _names_in(path, data.prefer_png, warns=True)
        if os.path.isdir(path) and (home := _home_of(listed)):
            listed = _names_in(path := f"{path}/{home}", data.prefer_png)
        places.append(Files(path, *above, data))
        names |= {name.lower(): name for name in listed}
    if not names:
        raise GxError(f"found no texture, model, building, tile or table in {old} or {new}")
    return Versions(places[0], places[1], names)


def changed_names(versions: Versions) -> set[str]:
    """The lower-case names of the files that differ, or that only one version has."""
    compared = map_in_workers(partial(_differs, versions), list(versions.names), batch_size=BATCH)
    return {name for name, differs in compared if differs}


def _differs(versions: Versions, name: str) -> bool:
    try:
        old, new = (files.find(versions.names[name]) for files in versions[:2])
        return old != new and (old is None or new is None or old.read() != new.read())
    except GxError:
        return True  # drawing it meets the same error, and reports it


def _names_in(path: str, prefer_png: bool, *, warns: bool = False) -> list[str]:
    """The files that a patch has, deletes or has a stand-in for.

    With `warns`, it mentions archives that lie where no client loads them, such as a repository's build.
    """
    patch = Files(path)
    archives = list(patch._stack.archives())
    listed = [name for archive in archives for name in archive.names("")]
    if not os.path.isdir(path) and not listed:
        raise GxError("the archive lists no names, so there is no telling what it changes", path)
    names, skipped, loaded = [], [], {Path(archive.path) for archive in archives}
    for each in inputs.under("/", patch, lambda _: True):
        name, suffix = each.name, suffix_of(each.name)
        if suffix in SUFFIXES and each.refusal:
            warn("odd-name", f"{name} is left out: {each.refusal}", path, name)
        elif suffix in SUFFIXES:
            names.append(name)
        elif suffix == ".png" and prefer_png and os.path.isdir(path):
            names.append(f"{name[:-4]}.blp")
        elif suffix == ".mpq" and Path(path, name).absolute() not in loaded:
            skipped.append(name)
    if warns and skipped:
        inputs.warn_of_skipped(skipped[0], path, "to compare two archives, name them")
    return names + [name for name in listed if suffix_of(name) in SUFFIXES and not inputs.refusal_of(name)]


def _home_of(names: list[str]) -> str:
    """The folder that holds the game's own folders, where a repository keeps all of its patch in one."""
    for parts in (name.split("/")[:-1] for name in names):
        if depth := next((n for n, part in enumerate(parts) if part.lower() in GAME_FOLDERS), None):
            home = "/".join(parts[:depth])
            return home if all(name.startswith(f"{home}/") for name in names) else ""
    return ""


def _trees_above(old: str, new: str) -> list[list[Path]]:
    """For the same game folder of two patches, such as v1/Creature and v2/Creature: the top of each."""
    paths = [Path(os.path.abspath(path)) for path in (old, new)]
    tops: list[list[Path]] = [[], []]
    while paths[0].name and paths[0].name.lower() == paths[1].name.lower():
        if paths[0].name.lower() in GAME_FOLDERS:
            tops = [[path.parent] for path in paths]
        paths = [path.parent for path in paths]
    return tops
