"""The textures and models that a building or a map names, and one summary of those that it lacks."""

from collections.abc import Callable, MutableMapping
from copy import copy
from functools import cached_property
from typing import TypeVar

import renderer as gx
from renderer.errors import collecting_warnings, warn
from renderer.files.file import File, base_name
from renderer.files.search import Search
from renderer.formats.chunks import Reference
from renderer.game.in_use import InUse
from renderer.game.sky.light_tables import liquid_types
from renderer.game.textures import shared_texture
from renderer.game.water.liquids import LiquidMeshes
from renderer.loading import pause

T = TypeVar("T")

_MAX_NAMED = 3  # of each kind, in the summary


class Assets:
    """Opens what a file refers to. What is missing or damaged gives None, and is noted for `warn`."""

    def __init__(self, search: Search, client: gx.Client | None = None) -> None:
        self.search, self.doodads = search, True
        self.client = client  # that buildings are read for; with None, each one's files decide
        self.missing: dict[str, dict[str, None]] = {}  # names, by kind: "texture", "doodad" and so on
        self.notes: dict[str, None] = {}  # whatever else the picture lacks
        self._files: dict[tuple[Reference, str], File | None] = {}
        self._models: InUse[File, gx.Model] = InUse()
        self._buildings: InUse[File, gx.Building] = InUse()
        self._spellings: dict[str, str] = {}  # the first one of each missing name
        self._told: set[str] = set()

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

    def file(self, reference: Reference, suffix: str, kind: str | None = None) -> File | None:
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
            self.note_missing(kind, f"file id {reference}" if isinstance(reference, int) else reference)
        return file

    def texture(self, reference: Reference) -> gx.Texture | None:
        """A texture, from the cache that models use too."""
        pause()
        file = self.file(reference, ".blp", "texture")
        try:
            return None if file is None else shared_texture(self.search.note(file))
        except gx.GxError as error:
            self.note(str(error))
            return None

    def model(self, reference: Reference, kind: str = "doodad") -> "gx.Model | None":
        """A model, which is the same object for as long as it is in use."""
        file = self.file(reference, ".m2", kind) if self.doodads or kind != "doodad" else None
        return self._open(file, self._models, _open_model)

    def building(self, reference: Reference) -> "gx.Building | None":
        """A building, which is the same object for as long as it is in use."""
        file = self.file(reference, ".wmo", "building")
        return self._open(file, self._buildings, lambda search: gx.Building(search, self))

    @cached_property
    def liquids(self) -> LiquidMeshes:
        """Makes liquids ready to draw, by the data's LiquidType.dbc or else the built-in rows."""
        return LiquidMeshes(self.search, liquid_types(self.search))

    def _open(
        self, file: File | None, cache: MutableMapping[File, T], read: Callable[[Search], T]
    ) -> T | None:
        if file is None:
            return None
        if (opened := cache.get(file)) is None:
            pause()
            try:
                with collecting_warnings(lambda warning: self.note(str(warning))):
                    opened = cache[file] = read(self.search.at(file))
            except gx.GxError as error:
                self.note(str(error))
        return opened

    def note_missing(self, kind: str, name: str) -> None:
        """Add a file that was not found to the summary."""
        spelling = self._spellings.setdefault(name.lower().replace("/", "\\"), name)
        self.missing.setdefault(kind, {})[spelling] = None

    def note(self, message: str) -> None:
        """Add something else that the picture lacks to the summary."""
        self.notes[message] = None

    def warn(self) -> None:
        """Give one warning for all that was noted since the last one."""
        parts = []
        for kind, names in list(self.missing.items()):
            if new := self._untold(names):
                listed = ", ".join(map(base_name, new[:_MAX_NAMED])) + ", ..." * (len(new) > _MAX_NAMED)
                parts.append(f"{len(new):,} {kind}{'s' * (len(new) > 1)} ({listed})")
        clauses = [f"not found: {', '.join(parts)}; --data names a place to look in"] if parts else []
        notes = self._untold(self.notes)
        clauses += notes[:_MAX_NAMED]
        if len(notes) > _MAX_NAMED:
            clauses.append(f"and {len(notes) - _MAX_NAMED:,} more such faults")
        if clauses:
            warn("assets", "; ".join(clauses), self.search.file)

    def _untold(self, entries: dict[str, None]) -> list[str]:
        new = [entry for entry in list(entries) if entry not in self._told]
        self._told.update(new)
        return new


def _open_model(search: Search) -> "gx.Model":
    """Its keys are read now too, so that damage in them costs this model alone."""
    model = gx.Model.open(search, display=0)
    model.loaded_animation(model.animation_number(None))
    return model
