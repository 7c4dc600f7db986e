"""Finding the files that belong to a model, in any letter case. Only folders on a file's way are listed."""

import os
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import NamedTuple

from renderer.formats.m2.model import M2

PICTURE_SUFFIXES = (".blp", ".png", ".tga")


class Listing(NamedTuple):
    names: dict[str, list[str]]  # by their lower case; on Linux there can be several
    ordered: list[str]  # the keys of `names`


def skin_names(m2: M2, model: Path) -> list[str]:
    """The most detailed first."""
    numbered = [f"{number}.skin" for number in m2.numbers.skins[: m2.view_count]] if m2.numbers else []
    named = [f"{model.stem}{view:02}.skin" for view in range(4)]
    return [named[0], *numbered, *named[1:]]


def anim_names(m2: M2, model: Path, number: int) -> list[str]:
    id, variation, *_ = m2.sequences[number]
    file = m2.numbers and m2.numbers.anims.get((id, variation))
    return [f"{model.stem}{id:04}-{variation:02}.anim", *([f"{file}.anim"] if file else [])]


class Search:
    def __init__(self, model: Path, data: Sequence[Path] = ()) -> None:
        self.model, self._data = model, data
        self.files = [model]  # all that have been read
        self._folder = Path(os.path.abspath(model)).parent  # noqa: PTH100 (resolve() would follow a link away)
        self._listings: dict[Path, Listing] = {}

    def note(self, path: Path) -> None:
        if path not in self.files:
            self.files.append(path)

    def companion(self, names: Iterable[str]) -> Path | None:
        """The first of these that is beside the model, or at the top of a data folder."""
        folders = self._folder, *self._data
        return next((path for name in names for top in folders for path in self._follow(top, [name])), None)

    def texture(self, stored: str) -> Path | None:
        """The file for a stored path. Of one that could lead out of a folder, only the name counts."""
        *folders, name = stored.replace("\\", "/").split("/")
        escapes = ".." in folders or folders[:1] == [""] or ":" in stored
        folders = [folder for folder in folders if folder not in ("", ".")]
        name = name.rpartition(":")[2]
        stem, suffix = os.path.splitext(name)  # noqa: PTH122 (Path refuses some names)
        names = dict.fromkeys([name] * (suffix.lower() in PICTURE_SUFFIXES) + [f"{stem}.blp"])
        tops = (self._folder, *self._folder.parents, *self._data) if folders and not escapes else ()
        ways = [(self._folder, []), *((top, folders) for top in tops), *((top, []) for top in self._data)]
        found = (self._follow(top, [*way, name]) for name in names for top, way in ways)
        return next(chain.from_iterable(found), None)

    def namesakes(self) -> list[Path]:
        """The BLPs beside the model whose names begin with its own, and not with a longer model's."""
        listing, stem = self._listing(self._folder), self.model.stem.lower()
        later = islice(listing.ordered, bisect_left(listing.ordered, stem), None)
        names = list(takewhile(lambda name: name.startswith(stem), later))
        rivals = tuple(name[:-3] for name in names if name.endswith(".m2") and name[:-3] != stem)
        ours = [name for name in names if name.endswith(".blp") and not name.startswith(rivals)]
        return [path for name in ours for path in islice(self._follow(self._folder, [name]), 1)]

    def _follow(self, top: Path, parts: list[str]) -> Iterator[Path]:
        paths = [top]
        for part in parts:
            paths = [
                path / name for path in paths for name in self._listing(path).names.get(part.lower(), ())
            ]
        return filter(os.path.isfile, sorted(paths, key=lambda path: path.name != parts[-1]))

    def _listing(self, folder: Path) -> Listing:
        if folder not in self._listings:
            try:
                status = folder.stat()
                self._listings[folder] = _list(folder, status.st_ino, status.st_mtime_ns)
            except OSError:
                self._listings[folder] = Listing({}, [])
        return self._listings[folder]


@lru_cache(maxsize=128)
def _list(folder: Path, *version: int) -> Listing:
    """Kept, so that a folder of thousands of models is not listed for each of them."""
    names: dict[str, list[str]] = {}
    for name in sorted(os.listdir(folder)):  # noqa: PTH208 (a Path for each name costs more than the listing)
        names.setdefault(name.lower(), []).append(name)
    return Listing(names, sorted(names))
