"""The textures, models and buildings that a building or a map names."""

from collections.abc import Callable, MutableMapping
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import renderer as gx
from renderer.arrays import Array
from renderer.caches import InUse
from renderer.errors import collecting_warnings
from renderer.files.file import File
from renderer.files.search import Search
from renderer.formats.chunks import Reference
from renderer.formats.m2.model import HEADER_BYTES, read_bounds
from renderer.game.model.instancing.extents import stored_box
from renderer.game.sky.light_tables import liquid_types
from renderer.game.summary import MissingKind, Summary
from renderer.game.textures import shared_texture
from renderer.game.water.liquids import LiquidMeshes
from renderer.loading import pause

T = TypeVar("T")


class Assets:
    """Opens what a file refers to. What is missing or damaged gives None, and goes into the `summary`."""

    def __init__(self, search: Search, client: gx.Client | None = None) -> None:
        self.search, self.doodads = search, True
        self.client = client  # that buildings are read for; with None, each one's files decide
        self.summary = Summary(search.file)
        self._files: dict[tuple[Reference, str], File | None] = {}
        self._models: InUse[File, gx.Model] = InUse()
        self._buildings: InUse[File, Any] = InUse()
        self._boxes: dict[File, Array | None] = {}
        self._sources: dict[File, set[Path]] = {}  # for each model and building, all that was read for it

    def without_doodads(self) -> "Assets":
        """Assets with the same summary that open no doodad, not even for a building."""
        bare = copy(self)
        bare.doodads, bare._buildings = False, InUse()
        return bare

    def for_client(self, client: gx.Client) -> "Assets":
        """Assets with the same summary that read their buildings for this client."""
        other = copy(self)
        other.client, other._buildings = client, InUse()
        return other

    def recording(self, paths: set[Path]) -> "Assets":
        """The same assets, which add to this set the files that what they open is made from."""
        other = copy(self)
        other.search, other.liquids = self.search.recording(paths), self.liquids
        return other

    def sources(self) -> set[Path]:
        """The files that models and buildings have been made from."""
        return set().union(*self._sources.values())

    def forget(self, changed: set[Path]) -> list[object]:
        """Forget the models and buildings that were made from these files, and return them.

        None stands for one that could not be opened.
        """
        for key in [key for key, file in self._files.items() if file and file.holder in changed]:
            del self._files[key]
        stale = [file for file, paths in self._sources.items() if not paths.isdisjoint(changed)]
        for file in stale:
            del self._sources[file]
        return [self._models.pop(file, None) or self._buildings.pop(file, None) for file in stale]

    def file(self, reference: Reference, suffix: str, kind: MissingKind | None = None) -> File | None:
        """The file for a reference. With a `kind`, it is noted as missing if there is none."""
        if not reference:
            return None
        key = reference.lower() if isinstance(reference, str) else reference, suffix
        if key not in self._files:
            if isinstance(reference, int):
                self._files[key] = self.search.by_id(reference, suffix)
            else:
                self._files[key] = (self.search.texture if suffix == ".blp" else self.search.find)(reference)
                if suffix == ".blp" and (found := self._files[key]):
                    self.search.warn_if_misplaced(reference, found)
        if (file := self._files[key]) is None and kind:
            self.summary.add_missing(
                kind, f"file id {reference}" if isinstance(reference, int) else reference
            )
        return file

    def whole_name(self, reference: Reference, suffix: str) -> str:
        """The name of the file that a reference finds, or else of the one that it asks for."""
        stored = reference.replace("\\", "/") if isinstance(reference, str) else f"{reference}{suffix}"
        if (file := self.file(reference, suffix)) is None:
            return stored
        folder = stored.rpartition("/")[0]
        return f"{folder}/{file.name}" if folder and "/" not in file.name else whole_name(file)

    def texture(self, reference: Reference) -> gx.Texture | None:
        """A texture, from the cache that models use too."""
        pause()
        file = self.file(reference, ".blp", "texture")
        try:
            return None if file is None else shared_texture(self.search.note(file))
        except gx.GxError as error:
            self.summary.add_error(error)
            return None

    def model(self, reference: Reference, kind: MissingKind = "doodad") -> "gx.Model | None":
        """A model, which is the same object for as long as it is in use."""
        file = self.file(reference, ".m2", kind) if self.doodads or kind != "doodad" else None
        return self._open(file, self._models, lambda search, _: _open_model(search))

    def model_box(self, reference: Reference) -> Array | None:
        """(2, 3): the bounding box in a doodad's header, or None if only the opened model can tell."""
        if (file := self.file(reference, ".m2", "doodad")) is None:
            return None
        if file not in self._boxes:
            try:
                self._boxes[file] = stored_box(read_bounds(file.read(HEADER_BYTES)))
            except gx.GxError:
                return None
        return self._boxes[file]

    def building(self, reference: Reference, read: Callable[[Search, "Assets"], T]) -> T | None:
        """What `read` makes of a building, which is the same object for as long as it is in use."""
        file = self.file(reference, ".wmo", "building")
        building: T | None = self._open(file, self._buildings, read)
        return building

    @cached_property
    def liquids(self) -> LiquidMeshes:
        """Makes liquids ready to draw, by the data's LiquidType.dbc or else the built-in rows."""
        return LiquidMeshes(self.search, liquid_types(self.search))

    def _open(
        self, file: File | None, cache: MutableMapping[File, T], read: Callable[[Search, "Assets"], T]
    ) -> T | None:
        if file is None:
            return None
        if (opened := cache.get(file)) is None:
            own = self.recording(self._sources.setdefault(file, set()))
            try:
                with collecting_warnings(self.summary.add):
                    opened = cache[file] = read(own.search.at(file), own)
            except gx.GxError as error:
                self.summary.add_error(error)
        self.search.record(self._sources.get(file, ()))
        return opened


def whole_name(file: File) -> str:
    """Its name in the game. For a file on disk whose folders in the game are not known, that is its path."""
    return file.path.as_posix() if file.path and "/" not in file.name else file.name


def _open_model(search: Search) -> "gx.Model":
    """Its keyframes are read now too, so that if they are damaged, only this model is left out."""
    model = gx.Model.open(search, display=0)
    model._keys_of(None)
    return model
