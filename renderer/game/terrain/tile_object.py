"""The handle of a tile's doodad or building. It keeps the edits while the tile comes and goes."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from renderer import validate
from renderer.formats.adt.grid import TileIndex, in_tiles
from renderer.formats.chunks import Reference
from renderer.game.assets import Assets
from renderer.game.scenery import WHITE

if TYPE_CHECKING:
    import renderer as gx
    from renderer.game.building.placement import PlacedBuilding
    from renderer.game.terrain.objects import Objects

Matrix = NDArray[np.float64]
Identity = tuple[float, ...]  # a unique id and a place


class TileReference(NamedTuple):
    """The placements of one model or building that one tile lists."""

    name: Reference  # in lower case
    stored_name: Reference
    identities: list[Identity]
    transforms: Matrix
    doodad_sets: list[tuple[int, ...]]
    are_buildings: bool


@dataclass(frozen=True)
class Origin:
    """One tile of one terrain in a world."""

    assets: Assets
    transform: bytes  # the terrain's
    tile: TileIndex

    def is_like(self, other: "Origin") -> bool:
        """Whether it is the same tile in the same place, though its map may have been opened again."""
        here, there = ((str(each.assets.search.file), each.transform, each.tile) for each in (self, other))
        return here == there


class TileObject:
    """A doodad or a building of a tile. Assign to `transform`, `tint` and `visible` to change it.

    A world has one handle for each, whether or not its tile is loaded or its file has been opened.
    """

    __slots__ = (
        *("__weakref__", "_objects", "_reference", "_number", "_origins"),
        *("_moved_to", "_tint", "_visible", "_holds", "_placed", "_model"),
    )

    @validate.made_by("World.tile_objects")
    def __init__(self, objects: "Objects", reference: TileReference, number: int) -> None:
        self._objects, self._reference, self._number = objects, reference, number
        self._origins: tuple[Origin, ...] = ()  # the tiles that are known to list it
        self._moved_to: Matrix | None = None
        self._tint: tuple[float, ...] = WHITE
        self._visible = True
        self._holds = 0  # one for each loaded tile that lists it, and one while it has been moved into sight
        self._placed: int | PlacedBuilding | None = None  # a doodad has a row in the table of instances
        self._model: gx.Model | None = None

    @property
    def kind(self) -> Literal["doodad", "building"]:
        return "building" if self._reference.are_buildings else "doodad"

    @property
    def file(self) -> str:
        """The name of its file, with all its folders."""
        suffix = ".wmo" if self._reference.are_buildings else ".m2"
        return self._origins[-1].assets.whole_name(self._reference.stored_name, suffix)

    @property
    def unique_id(self) -> int:
        """The number by which tiles and map editors know it."""
        return int(self._reference.identities[self._number][0])

    @property
    def tile(self) -> TileIndex:
        """The column and row of a tile that lists it. Of several, it is the one that it stood on at first."""
        if len(self._origins) == 1:
            return self._origins[0].tile
        place = self._reference.transforms[self._number, :, 3]

        def distance(origin: Origin) -> float:
            x, y, _, _ = np.linalg.solve(np.frombuffer(origin.transform).reshape(4, 4), place)
            return math.dist(in_tiles(x, y), np.add(origin.tile, 0.5))

        return min(self._origins, key=distance).tile

    @property
    def transform(self) -> Matrix:
        """From its own space to the world, as a read-only 4x4 array."""
        matrix = self._reference.transforms[self._number] if self._moved_to is None else self._moved_to
        matrix = matrix.view()
        matrix.flags.writeable = False
        return matrix

    @transform.setter
    def transform(self, value: Any) -> None:
        matrix = validate.matrix("transform", value, precise=True).astype(np.float64)
        self._moved_to = None if (matrix == self._reference.transforms[self._number]).all() else matrix
        self._objects.note_edit(self)

    @property
    def tint(self) -> tuple[float, ...]:
        """R, G, B and A, which multiply its colour. An alpha below 1 fades it."""
        return self._tint

    @tint.setter
    def tint(self, value: Any) -> None:
        self._tint = validate.rgba("tint", value)
        self._objects.note_edit(self)

    @property
    def visible(self) -> bool:
        """Whether it is drawn. `World.remove` makes it False."""
        return self._visible

    @visible.setter
    def visible(self, value: bool) -> None:
        self._visible = bool(value)
        self._objects.note_edit(self)

    def reset(self) -> None:
        """Undo all its edits, so that it is as its tile says."""
        self._moved_to, self._tint, self._visible = None, WHITE, True
        self._objects.note_edit(self)

    def __repr__(self) -> str:
        return f"<TileObject {self.unique_id} of tile {self.tile[0]}_{self.tile[1]}: {self.file}>"

    @property
    def _is_edited(self) -> bool:
        return self._moved_to is not None or self._tint != WHITE or not self._visible

    @property
    def _key(self) -> tuple[Reference, Identity]:
        return self._reference.name, self._reference.identities[self._number]
