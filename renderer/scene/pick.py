"""What a picture shows: at one pixel, and at all of them."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from renderer.scene.draw_list import Draw

Kind = Literal["model", "doodad", "building", "ground", "liquid", "draw"]
Vector = tuple[float, float, float]


@dataclass(frozen=True)
class Thing:
    """One thing in a scene. It equals the same thing in any other picture of that scene."""

    kind: Kind
    file: str | None = None  # its name with all its folders
    # What `World.add` gave for it, or its TileObject. A building's doodad has its building's.
    placed: Any = None
    # The number of a model among its Placements, of a doodad in its building, or of a draw in the scene.
    index: int | None = None
    unique_id: int | None = None  # of a tile's doodad or building
    tile: tuple[int, int] | None = None  # its column and row


@dataclass(frozen=True, kw_only=True)
class Pick(Thing):
    """A thing, and the point of it that a pixel shows or a ray meets."""

    position: Vector
    normal: Vector  # of length 1, on the side that is seen
    distance: float  # from the start of the ray
    group: int | None = None  # of a building
    draw: Draw | None = field(default=None, compare=False, repr=False)  # None for a ray that was cast


@dataclass(frozen=True, eq=False)
class Surfaces:
    """What each pixel of a picture shows. The arrays are (height, width), with the top row first."""

    depth: NDArray[np.float32]  # along the camera's axis; infinite where nothing shows
    normals: NDArray[np.float32] = field(repr=False)  # x, y and z in the world; zeros where nothing shows
    ids: NDArray[np.int32] = field(repr=False)  # keys of `things`; 0 where nothing shows
    things: dict[int, Thing] = field(repr=False)

    def mask(self, placed: object, index: int | None = None) -> NDArray[np.bool_]:
        """The pixels that show the things with this `placed`, and with this `index` if one is given."""
        chosen = np.zeros(len(self.things) + 1, bool)
        for id, thing in self.things.items():
            chosen[id] = thing.placed is placed and index in (None, thing.index)
        return chosen[self.ids]
