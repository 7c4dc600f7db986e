"""The ground beyond the detailed disc: the client's horizon, with colours where the fog lets them show."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.formats.adt.grid import CHUNKS, TILE, TILES, TileIndex, corner_in_cells
from renderer.game.sky.daylight import FAR_CLIP, FOG_A_YARD_OF_LIFT, PLAYER_HEIGHT, Daylight
from renderer.game.terrain.far_tile import CELLS, FarTile
from renderer.game.terrain.tile_store import TileStore
from renderer.game.terrain.view import View, tile_boxes
from renderer.loading import LongCalls, pause
from renderer.scene.frame import Frame
from renderer.scene.layer import GROUND
from renderer.scene.templates import Templates

_HORIZON_SCALE = 4  # the client's horizon is this many times as far away as its far clip
_UNKNOWN_RELIEF = 5000.0  # a tile whose outline has not been read is taken to lie within this of sea level
_STALE_RELIEF = 100.0  # and a tile within this of its outline, which may be older than the tile
_OUTLINE, _FEW_TEXELS = 0, 32  # sides of a tile's pictures, like CELLS
_SPARE = 32  # tiles that are kept after they have left the view
_FAINT = 0.02  # colours of which the fog leaves less than this are not worth reading
_FAR_AWAY = 1e9


class Range(NamedTuple):
    """How far a frame sees, in the map's yards."""

    horizon: float
    colors: float  # the fog hides them beyond this
    fine_colors: float  # a tile is only a few pixels wide beyond this

    @classmethod
    def of(cls, frame: Frame, scale: float) -> "Range":
        """`scale` takes the map's yards to the world's."""
        camera, fog, height = frame.camera, frame.lighting.fog, frame.size[1] if frame.size else 0
        slope = math.tan(math.radians(camera.fov) / 2) * max(1.0, camera.aspect / frame.aspect)
        fine = TILE * height / (2 * slope) / (1.25 * _FEW_TEXELS)
        if camera.orthographic:
            return cls(_FAR_AWAY, _FAR_AWAY, _FAR_AWAY * (camera.distance / scale < fine))
        lift = max(frame.location.ground_distance / scale - PLAYER_HEIGHT, 0.0)
        horizon = _HORIZON_SCALE * (frame.view_distance or FAR_CLIP) + 2 * FOG_A_YARD_OF_LIFT * lift
        # Fog goes by depth, so it hides less in the picture's corners than straight ahead.
        corner = math.hypot(1, slope, slope * frame.aspect)
        colors = (fog.end - _FAINT * (fog.end - fog.start)) / scale * corner if fog else horizon
        # Whole steps let a list be kept while the camera's height and the fog change a little.
        return cls(*(math.ceil(each / 16) * 16.0 for each in (horizon, colors, fine)))


class FarGround:
    """The far ground of these tiles. They need not have files, as long as the WDL has them."""

    def __init__(self, store: TileStore, indices: Sequence[TileIndex]) -> None:
        self._store, self._indices, self._boxes = store, indices, tile_boxes(indices)
        self._boxes[6] = _UNKNOWN_RELIEF
        self._outlines: dict[int, NDArray[np.int16] | None] = {}  # None where a tile cannot be read
        self._tiles: dict[tuple[int, int], FarTile | None] = {}  # by number and side, the last used last
        self._templates = Templates()
        self.changes = 0

    def wanted(self, view: View, reach: Range) -> list[tuple[int, int]]:
        """The number of each tile in view, from near to far, with the side that its pictures should have."""
        boxes, disc = self._boxes, view.disc
        nearest = disc.distances(boxes)
        farthest = np.hypot(*(abs(boxes[:2] - [[disc.x], [disc.y]]) + TILE / 2))
        seen = (farthest > disc.radius) & (nearest < reach.horizon) & view.sees(boxes, beyond_far_plane=True)
        numbers = seen.nonzero()[0]
        numbers = numbers[nearest[numbers].argsort(kind="stable")]
        nearest = nearest[numbers].clip(disc.radius)
        sides = np.where(np.hypot(nearest, view.height) < reach.fine_colors, CELLS, _FEW_TEXELS)
        return list(zip(numbers.tolist(), (sides * (nearest < reach.colors)).tolist(), strict=True))

    def is_complete(self, wanted: list[tuple[int, int]]) -> bool:
        return all(key in self._tiles for key in wanted)

    def load(self, view: View, reach: Range, calls: LongCalls) -> None:
        """Read the outlines first, since they show which of the tiles are really in view."""
        for number, _ in self.wanted(view, reach):
            if number not in self._outlines:
                self._outlines[number] = outline = self._store.outline(self._indices[number])
                if outline is not None:
                    low, high = float(outline.min()), float(outline.max())
                    self._boxes[2::4, number] = (low + high) / 2, (high - low) / 2 + _STALE_RELIEF
                self.changes += 1
                pause()
        for number, side in self.wanted(view, reach):
            if (number, side) not in self._tiles:
                index, outline, tile = self._indices[number], self._outlines.get(number), None
                if side != _OUTLINE:
                    tile = calls.result(("far", index, side), partial(self._store.far_tile, index, side))
                self._tiles[number, side] = tile or (None if outline is None else FarTile.outline(outline))
                self.changes += 1
                pause()

    def forget(self, indices: set[TileIndex]) -> None:
        """Have these tiles read again."""
        gone = {n for n, index in enumerate(self._indices) if index in indices}
        self._boxes[2::4, list(gone)] = [[0.0], [_UNKNOWN_RELIEF]]
        self._outlines = {number: each for number, each in self._outlines.items() if number not in gone}
        self._tiles = {key: each for key, each in self._tiles.items() if key[0] not in gone}
        self._templates, self.changes = Templates(), self.changes + 1

    def layer(self, view: View, reach: Range, wanted: list[tuple[int, int]], water: bytes) -> gx.Layer:
        """`water` is what `water_colors` gave. A tile that is still loading is drawn as it last was."""
        shown = {}
        for number, side in wanted:
            keys = ((number, each) for each in (side, CELLS, _FEW_TEXELS, _OUTLINE))
            if key := next(filter(self._tiles.__contains__, keys), None):
                self._tiles[key] = tile = self._tiles.pop(key)
                if tile:
                    shown[key] = tile
        if len(self._tiles) > 2 * (len(wanted) + _SPARE):
            self._tiles = dict(list(self._tiles.items())[-len(wanted) - _SPARE :])
            self._templates, self.changes = Templates(), self.changes + 1
        indices = [self._indices[number] for number, _ in shown]
        data = np.zeros((len(shown), 5, 4), np.float32)
        data[:, 0, :2] = (
            np.reshape([corner_in_cells(index) for index in indices], (-1, 2)) - view.origin_cells
        )
        data[:, 0, 2:] = view.disc.radius, reach.horizon
        data[:, 1:] = np.frombuffer(water, np.uint8).reshape(4, 4)
        numbers = [self._templates.number(key, tuple, tile) for key, tile in shown.items()]
        draws = self._templates.take(numbers, view.transforms(len(shown)), data)
        draws.freeze()
        return gx.Layer(
            draws, phase="opaque", ids=[(a * TILES + b) * CHUNKS for a, b in indices], source=GROUND
        )


def water_colors(daylight: Daylight) -> bytes:
    """As far.vert reads them. As bytes they stay the same for many frames on the way between two lights."""
    colors, alphas = (*daylight.river, *daylight.ocean), (*daylight.river_alphas, *daylight.ocean_alphas)
    parts = (part for color, alpha in zip(colors, alphas, strict=True) for part in (*color, alpha))
    return bytes(min(max(round(255 * part), 0), 255) for part in parts)
