"""What is kept from frame to frame while the camera moves little: a rough cull, and the static draws."""

import math
from collections.abc import Iterator
from types import EllipsisType
from typing import Any, NamedTuple

import numpy as np

import renderer as gx
from renderer.arrays import Array, cell_middle
from renderer.game.model.instancing import fade
from renderer.game.model.instancing.draw_data import LIGHT_ROW, PLACE_ROW
from renderer.game.model.instancing.draws import FrameDraws
from renderer.game.model.instancing.library import Library
from renderer.game.model.instancing.posing import at_time, baked_frames
from renderer.game.model.instancing.table import InstanceTable
from renderer.scene.frame import Frame
from renderer.scene.frustum import depths_inside, is_near

# The cull has this margin, as a share of the distance, so it stays valid while the camera turns by that many
# radians. A software rasteriser gets a smaller one, since it pays more for each further vertex.
MARGIN, MARGIN_IN_SOFTWARE = 0.1, 0.03
CELL = 4.0  # yards. Which instances are faded is worked out once for all eyes in a cube of this side.
CELL_IN_THE_AIR = 32.0  # there, doodads fade only where the detailed ground ends
_INDOORS = gx.Fog(0, 1)  # stands for whichever fog is indoors when the lists are drawn


class Nearby(NamedTuple):
    """The instances that have not faded out for any eye in one cell, other than the dynamic ones."""

    key: tuple[object, ...]
    rows: Array  # in the order of their ids, which does not depend on what was loaded first
    unfaded: Array  # for each, whether it has not begun to fade for any such eye

    @staticmethod
    def key_for(table: InstanceTable, frame: Frame) -> tuple[object, ...]:
        if not table.any_fade or (distances := fade.Distances.of(frame)).are_endless:
            return (table.changes,)
        cell = CELL if distances.scale < math.inf else CELL_IN_THE_AIR
        return table.changes, distances, cell, *cell_middle(frame.camera.eye, cell)

    @classmethod
    def of(cls, table: InstanceTable, key: tuple[Any, ...]) -> "Nearby":
        kept, unfaded = table.visible & ~table.dynamic, np.ones(len(table), bool)
        if len(key) > 1:
            margins = fade.margins(table.fades, np.array(key[3:]), key[1])
            reach = key[2] * math.sqrt(3) / 2
            kept, unfaded = kept & (margins + reach > 0), margins - reach >= table.fades[:, 4]
        rows = kept.nonzero()[0]
        rows = rows.take(table.ids.take(rows).argsort(kind="stable"))
        return cls(key, rows, unfaded.take(rows))


def first_room(frame: Frame) -> int:
    """In software, the camera's room is drawn first, so that the pixels behind its walls are never shaded."""
    room = frame.location.room_id
    return room if frame.software and room is not None else -1  # which is no instance's id


class StaticView:
    """The nearby instances that a camera, and all cameras near it, can see.

    The static ones among them have their draws made here, once. The others are left in `dynamic_rows`.
    """

    def __init__(
        self,
        library: Library,
        table: InstanceTable,
        nearby: Nearby,
        frame: Frame,
        key: object,
        last: "StaticView | None",
        *,
        bakes: bool,
    ) -> None:
        self.key, self._library, self._table = key, library, table
        self._planes, self._eye = frame.planes, frame.camera.eye
        self._margin = MARGIN_IN_SOFTWARE if frame.software else MARGIN
        rows, unfaded = nearby.rows, nearby.unfaded
        if not frame.is_mirrored:  # a mirrored camera's rays do not come through the same portals
            unhidden = ~table.occluded.take(rows)
            rows, unfaded = rows[unhidden], unfaded[unhidden]
        inside = self._cull(table.spheres_of(rows), frame)
        rows, unfaded = rows[inside], unfaded[inside]
        if bakes:
            library.bake(table.prototypes.take(rows))
        is_static = (
            unfaded & table.may_be_static.take(rows) & library.rows.static.take(table.prototypes.take(rows))
        )
        is_static &= bakes or ~library.rows.posed.take(table.prototypes.take(rows))
        self.dynamic_rows, rows = rows[~is_static], rows[is_static]
        self._made_for = (
            rows.tobytes(),
            table.changes,
            first_room(frame),
            frame.lighting.interior_fog is ...,
            table.interior_changes,
        )
        self._lists: list[_StaticList]
        if last and last._made_for == self._made_for:
            self._lists = last._lists
        else:
            moves = library.rows.bones_move.take(table.prototypes.take(rows))
            first = table.ids.take(rows) == first_room(frame)
            parts = rows[first], rows[~(first | moves)], rows[moves]
            self._lists = [_StaticList(library, table, some, frame) for some in parts if len(some)]

    def holds_for(self, planes: Array) -> bool:
        """Whether these planes are so near that nothing that was left out can be inside them."""
        return is_near(planes, self._planes, self._eye, self._margin, self._step)

    def layers(self, frame: Frame) -> list[gx.Layer]:
        return [layer for each in self._lists for layer in each.layers(self._library, self._table, frame)]

    def _cull(self, spheres: Array, frame: Frame) -> Array:
        offsets = spheres[:, :3] - self._eye
        distances = np.sqrt(np.einsum("ni,ni->n", offsets, offsets))
        depths = depths_inside(self._planes, spheres)
        seen = distances[depths >= 0]
        # How far the planes may move.
        self._step = self._margin / 2 * (float(seen.mean()) if len(seen) else frame.camera.distance)
        inside: Array = depths + self._margin * distances + self._step >= 0
        return inside


class _StaticList:
    """The draws of some static instances. If their bones move, only their baked frames are written anew."""

    def __init__(self, library: Library, table: InstanceTable, rows: Array, frame: Frame) -> None:
        visible, _ = at_time(library, table, rows, 0.0)
        draws = FrameDraws(library, table, visible)
        self._rows = rows if library.rows.bones_move[visible.prototypes[0]] else None
        indoors: gx.Fog | EllipsisType = ... if frame.lighting.interior_fog is ... else _INDOORS
        self._layers = [
            (draws.layer(some, "opaque", indoors), draws.owners.take(some)) for some in draws.sorted(frame)[0]
        ]
        for layer, _ in self._layers:
            layer.draws.freeze()

    def layers(self, library: Library, table: InstanceTable, frame: Frame) -> Iterator[gx.Layer]:
        frames = None if self._rows is None else baked_frames(library, table, self._rows, frame.time)
        for layer, owners in self._layers:
            draws = layer.draws
            if frames is not None:
                data = draws.data.copy()
                data[:, PLACE_ROW:LIGHT_ROW] = frames.take(owners, axis=0)
                draws = draws.with_data(data)
            fog = frame.lighting.interior_fog if layer.fog is _INDOORS else ...
            yield gx.Layer(
                draws, fog=fog, constants=frame.constants, phase="opaque", ids=layer.ids, source=table
            )
