"""An installed client of 6.0 or later, as a place that has files."""

import os
import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from renderer.errors import GxError, SeveralGamesError, naming
from renderer.files.client import configured_locale
from renderer.files.file import File, as_prefix, as_text, clean_name, directly_in
from renderer.files.folder import Folder, listing, subfolder
from renderer.files.listfile import Listfile, open_listfile
from renderer.files.versions import LatestVersions
from renderer.formats.casc.config import LOCALES, Game, Keys, read_build_info, read_keys
from renderer.limits import MAX_FILE_BYTES

if TYPE_CHECKING:  # every folder of data is asked whether it is an install, and few are
    from renderer.files.casc import Build

BUILD_INFO, FLAVOR_INFO = ".build.info", ".flavor.info"
# For a game's folder that has lost its .flavor.info. Any other, such as _classic_era_, is wow_classic_era.
FOLDER_PRODUCTS = {"_retail_": "wow", "_ptr_": "wowt", "_xptr_": "wowxptr"}


@dataclass(frozen=True)
class Install:
    """One game of an install. This is only its description, which is cheap to send to another process.

    The build is looked up anew for each question, so a game that has been updated is noticed.
    """

    top: str  # the folder that has .build.info
    product: str
    locale: str
    listfiles: tuple[Path, ...] = ()
    key_lists: tuple[Path, ...] = ()

    @classmethod
    def at(cls, folder: str, product: str | None, locale: str | None) -> "Install | None":
        """The install whose top folder, Data folder or game's folder this is; otherwise None."""
        top, name = folder, os.path.basename(os.path.normpath(folder)).lower()
        if not _is_top(top):
            top = os.path.normpath(f"{folder}/..")
            is_game = FLAVOR_INFO in listing(folder) or re.fullmatch("_.+_", name)
            if not ((is_game or name == "data") and _is_top(top)):
                return None
            product = product or (_product_of(folder, name) if is_game else None)
        game = _choose(top, product)
        return cls(top, game.product, _locale(game, locale, folder))

    def find(self, name: str) -> File | None:
        """The file of that name, by the root's hashes or else by a listfile."""
        return None if (id := self.id_of(name)) is None else self.by_id(id, name)

    def by_id(self, id: int, name: str) -> File | None:
        """The file with a file id, which will go by `name`. It need not be installed."""
        with naming(self.top):
            build = self.build()
            return CascFile(self, build, id, name) if build.root.ids.find(id) else None

    def id_of(self, name: str) -> int | None:
        """The file id of a name in this build."""
        with naming(self.top):
            root = self.build().root
            if (id := root.id_of(name)) is not None:
                return id
        return next((id for each in self._listfiles() for id in each.ids(name) if root.ids.find(id)), None)

    def names(self, folder: str) -> Iterable[str]:
        """The names that the listfiles give to this build's files under a folder."""
        return self._listed(as_prefix(folder))

    def names_in(self, folder: str, start: str) -> Iterable[str]:
        """The base names in one folder that begin with `start`. No file of the game lies at the top."""
        return directly_in(folder, self._listed(as_prefix(folder) + start)) if folder else ()

    def open(self) -> None:
        """Read the root now. Processes that are forked afterwards share it."""
        self.by_id(0, "")

    def build(self) -> "Build":
        """The build that is installed now."""
        games, builds = _games(self.top)
        if self.product not in builds:
            from renderer.files.casc import Build

            game = next((game for game in games if game.product == self.product), None)
            if game is None or not (data := subfolder(self.top, "data")):
                raise GxError("the game is no longer installed")
            builds[self.product] = Build(data, game)
        return builds[self.product]

    def keys(self) -> Keys:
        """The keys that the user gave."""
        return {name: key for path in self.key_lists for name, key in open_keys(File.at(path)).items()}

    def _listfiles(self) -> list[Listfile]:
        return [open_listfile(File.at(path)) for path in self.listfiles]

    def _listed(self, start: str) -> list[str]:
        names: list[str] = []
        for listfile in self._listfiles():
            lines = listfile.lines_under(re.sub(r"[^\x00-\x7f].*", "", start))
            with naming(self.top):
                in_build = self.build().root.ids.first_positions(listfile.line_ids(lines)) >= 0
            names += listfile.line_names(lines[in_build])
        return [name for name in names if name.lower().startswith(start) and clean_name(name) == name]


class CascFile(File):
    """A file of an install's build. Reading it may yet show that it is not installed, locked or damaged."""

    file_id: int

    def __init__(self, install: Install, build: "Build", id: int, name: str) -> None:
        self._install, self.file_id, self.name, self.holder = install, id, name, Path(install.top)
        key_lists = tuple(File.at(path).key for path in install.key_lists)
        self.key: Hashable = install.top, build.name, id, install.locale, key_lists

    def read_around_locks(self) -> bytes:
        with naming(self):
            return self._read(MAX_FILE_BYTES, locked_as_zeros=True)

    def _read(self, most: int, *, locked_as_zeros: bool = False) -> bytes:
        install = self._install
        return install.build().read(
            self.file_id, install.locale, install.keys(), most, locked_as_zeros=locked_as_zeros
        )

    def __str__(self) -> str:
        return f"{self.holder}/{self.name}"


@lru_cache(maxsize=4)
def open_keys(file: File) -> Keys:
    """The keys in a list of them."""
    if not (keys := read_keys(file.parse(as_text))):
        raise GxError(
            "a .txt file in the data is a list of keys, and this has no line of `NAME KEY` in hex", file
        )
    return keys


def _is_top(folder: str) -> bool:
    """A client of 5.4 can have a .build.info too, but no indexes."""
    blobs = (data := subfolder(folder, "data")) and subfolder(data, "data")
    if not (blobs and any(name.endswith(".idx") for name in listing(blobs))):
        return False
    if BUILD_INFO not in listing(folder):
        raise GxError(
            f"it has CASC storage, but not the {BUILD_INFO} that belongs beside its Data folder", folder
        )
    return True


def _product_of(folder: str, name: str) -> str:
    flavor = Folder(folder).find(FLAVOR_INFO)
    lines = flavor.parse(as_text).splitlines() if flavor else []
    return lines[1].strip() if len(lines) > 1 else FOLDER_PRODUCTS.get(name, f"wow{name.rstrip('_')}")


def _choose(top: str, product: str | None) -> Game:
    games = _games(top)[0]
    if product is None:
        fitting = [game for game in games if game.active] or games
    else:  # an install from before there were several names no product
        fitting = [game for game in games if game.product.lower() in (product.lower(), "")]
    if len({game.product for game in fitting}) == 1:
        return fitting[0]
    versions = {game.product: game.version for game in reversed(games)}
    known = ", ".join(f"{name} ({versions[name]})" for name in sorted(versions))
    if product is None:
        raise SeveralGamesError(
            f"it holds several games: {known}; give one's own folder, such as _retail_", top
        )
    raise GxError(f"it has no product {product}; it has {known}", top)


def _locale(game: Game, chosen: str | None, folder: str) -> str:
    """The one that was chosen, else the one that the game is set to, else the first that is installed."""
    spellings = {name.lower(): name for name in LOCALES}
    if chosen is None:
        configured = spellings.get(configured_locale(folder))
        return configured if configured and configured in game.locales else (*game.locales, "enUS")[0]
    if chosen.lower() not in spellings:
        raise GxError(f"there is no locale {chosen}; choose from {', '.join(sorted(LOCALES))}")
    return spellings[chosen.lower()]


def _games(top: str) -> tuple[list[Game], dict[str, "Build"]]:
    """The rows of the install's .build.info, and the builds that have been opened since it was written."""
    path = f"{top}/{listing(top).get(BUILD_INFO, [BUILD_INFO])[0]}"
    with naming(path):
        return _build_infos.get(path, os.stat(path))


_build_infos = LatestVersions[tuple[list[Game], dict[str, "Build"]]](
    lambda path, _: (read_build_info(File.at(path).parse(as_text)), {}), 4
)
