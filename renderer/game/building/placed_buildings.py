"""All the buildings of a world. Python runs only for those that the camera is over, or sees into."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from pyglm import glm

import renderer as gx
from renderer.arrays import Array, cell_middle
from renderer.formats.liquids import LIQUID_TYPES
from renderer.game.building.floors import OUTSIDE, CameraPlace, Room
from renderer.game.building.placement import PlacedBuilding
from renderer.game.building.visibility import IN_EXTERIOR_FOG, OUT_OF_VIEW
from renderer.game.model.instancing import fade
from renderer.game.scenery import Scenery
from renderer.game.sky.daylight import Daylight
from renderer.game.water.placed import PlacedLiquids
from renderer.limits import MAX_BUILDING_DOODADS, MAX_BUILDING_GROUPS
from renderer.loading import is_live, work_off
from renderer.scene.constants import Constants
from renderer.scene.frame import Frame
from renderer.scene.frustum import depths_inside

# For a building more than _FAR radii away, the eye is snapped to a grid, so that one walk of its portals
# serves many frames. A cell's side is at most _CELL_SHARE of the distance to the building.
_FAR, _CELL_SHARE = 1.6, 1 / 48
_DOODADS_REACH = 20.0  # yards by which a building's doodads are taken to reach beyond it
_DOODAD_CELL = 16.0  # yards. A live camera opens doodads a few cells early, so that it finds them ready.
_MAX_ROWS = MAX_BUILDING_DOODADS + 2 * MAX_BUILDING_GROUPS
_DoodadRange = tuple[Sequence[float], fade.Distances, float]  # the arguments of `_add_doodads_near`


class _Room(NamedTuple):
    """The room that the camera is in."""

    building: PlacedBuilding
    room: Room
    eye: glm.dvec3  # in the building's own space


class _BuildingArrays:
    """All the buildings' bounds and liquids as arrays, so that a frame needs no Python loop over them."""

    def __init__(self, placed: list[PlacedBuilding]) -> None:
        self.placed, self.spheres = placed, np.array([each._culling.sphere for each in placed])
        self.with_rooms = np.array([each._culling.has_rooms for each in placed]).nonzero()[0]
        self.cells = np.full((len(self.with_rooms), 3), np.nan)  # the point from which each was last walked
        self.pools = [(each, mesh, groups) for each in placed for mesh, groups in each._contents.pools]
        self.liquids = PlacedLiquids([(mesh, each.transform) for each, mesh, _ in self.pools])
        self.pools_shown: Array | None = None
        self.doodads_added_for: object = None


class PlacedBuildings(Scenery):
    def __init__(self, world: "gx.World") -> None:
        self.instances = world._instances
        self.last_frame: Frame | None = None
        self.hidden = frozenset[str]()
        self._placed: dict[int, PlacedBuilding] = {}  # by the first of its ids
        self._arrays: _BuildingArrays | None = None
        # What `_locate` found, for the calls that follow it in the same frame.
        self._locations: dict[PlacedBuilding, CameraPlace] = {}
        self._room: _Room | None = None

    def __contains__(self, building: PlacedBuilding) -> bool:
        return self._placed.get(building._first_id) is building

    def free_id(self, wanted: int) -> int:
        """The first of a new building's ids. Copies that are put in one place would have the same."""
        while wanted in self._placed:
            wanted += _MAX_ROWS
        return wanted

    def perhaps_owning(self, ids: Array) -> list[PlacedBuilding]:
        """Those buildings whose rows may have any of these ids."""
        firsts, ordered = np.fromiter(self._placed, np.int64), np.sort(ids)
        within = ordered.searchsorted(firsts) < ordered.searchsorted(firsts + _MAX_ROWS)
        return [self._placed[first] for first in firsts[within].tolist()]

    def add(self, building: PlacedBuilding) -> None:
        self._placed[building._first_id] = building
        self.note_change()

    def remove(self, building: PlacedBuilding) -> None:
        del self._placed[building._first_id]
        self.note_change()

    def _hide(self, kinds: frozenset[str]) -> None:
        self.hidden = kinds
        for building in self._placed.values():
            building._hide()
        self.note_change()

    def note_change(self) -> None:
        self._arrays, self._locations, self._room, self.last_frame = None, {}, None, None

    def _locate(self, frame: Frame) -> None:
        """Find the camera's room. Its portals are walked now, since they can hide all else."""
        self._locations, self._room = {}, None
        if self._arrays is None and (shown := [each for each in self._placed.values() if each._is_shown]):
            self._arrays = _BuildingArrays(shown)
        if (arrays := self._arrays) is None:
            return
        location, away = frame.location, arrays.spheres[:, :2] - frame.camera.eye[:2]
        liquid = None
        for number in (np.hypot(*away.T) <= arrays.spheres[:, 3]).nonzero()[0].tolist():
            building = arrays.placed[number]
            contents, eye = building._contents, building._culling.from_world * glm.dvec3(*frame.camera.eye)
            room = self._locations.setdefault(building, building._culling.locate(eye, frame)).room
            if contents.liquids.types:
                liquid = contents.liquids.at(eye, room.group if room else None) or liquid
            if room and (self._room is None or room.floor <= self._room.room.floor):
                self._room = _Room(building, room, eye)
        if self._room:
            building, room, eye = self._room
            contents, visible = building._contents, building._culling.look(frame, self._locations[building])
            self._show(building, visible.groups)
            location.in_building, location.interior = True, contents.wmo.indoor[room.group]
            location.room_id = building._id_of(room.group)
            location.outdoors_seen, location.sky_seen = visible.outdoors is not None, visible.sky
            if any(n == room.group or visible.groups[n] >= IN_EXTERIOR_FOG for n in contents.skybox_groups):
                location.skybox = contents.skybox
        if liquid or location.interior:  # the terrain's liquid does not reach into a room
            location.liquid_type, location.liquid_depth = liquid or (0, 0.0)
        cell = cell_middle(frame.camera.eye, _DOODAD_CELL)
        wanted = cell, fade.Distances.of(frame).rounded_up(), _DOODAD_CELL * (4 if is_live() else 1)
        if wanted != arrays.doodads_added_for:
            work_off(partial(self._add_doodads, arrays, wanted))

    def _add_doodads(self, arrays: _BuildingArrays, wanted: _DoodadRange) -> None:
        """Add the doodads that are near enough to show."""
        incomplete = [each for each in arrays.placed if len(each._pending)]
        for building in incomplete:
            building._add_doodads_near(*wanted)
        arrays.doodads_added_for = wanted
        alone = (each for each in incomplete if not each._culling.in_terrain)  # terrain tells later
        for summary in {each._contents.doodads.assets.summary for each in alone}:
            summary.tell()

    def _fogs(self, frame: Frame, daylight: Daylight, fogs: gx.FogInfo) -> gx.FogInfo:
        """In a room, the building's own fog takes the place of the outdoor one."""
        if self._room is None or not (own := self._room.building._contents.fogs):
            return fogs
        location = frame.location
        types = location.day_night.liquid_types if location.day_night else LIQUID_TYPES
        flags = types[location.liquid_type].flags if location.liquid_type in types else 0
        return own.slots(self._room.room.group, self._room.eye, fogs, daylight, flags)

    def _layers(self, frame: Frame) -> Sequence[gx.Layer]:
        """Tell the table of instances what the walls hide, and give the buildings' liquids."""
        if (arrays := self._arrays) is None:
            return ()
        frame.constants = _constants(frame)
        if frame.is_mirrored:
            return arrays.liquids.layers(frame)
        self.last_frame = frame
        if len(arrays.with_rooms):
            self._walk_portals(arrays, frame)
        if arrays.pools_shown is None:
            shown = [
                not each._seen or any(each._seen[n] >= OUT_OF_VIEW for n in groups)
                for each, _, groups in arrays.pools
            ]
            arrays.pools_shown = np.array(shown, bool)
        return arrays.liquids.layers(frame, arrays.pools_shown)

    def _walk_portals(self, arrays: _BuildingArrays, frame: Frame) -> None:
        spheres, eye = arrays.spheres.take(arrays.with_rooms, axis=0), np.array(frame.camera.eye)
        in_view = depths_inside(frame.planes, spheres) >= -_DOODADS_REACH
        distances = np.linalg.norm(spheres[:, :3] - eye, axis=1)
        is_far = (distances > _FAR * spheres[:, 3]) & (not frame.camera.orthographic)
        widest = np.where(is_far, (distances - spheres[:, 3]) * _CELL_SHARE, 1)
        sides = np.exp2(np.floor(np.log2(widest)))[:, None]
        cells = np.where(is_far[:, None], (eye // sides + 0.5) * sides, np.nan)
        for number in (in_view & (cells != arrays.cells).any(axis=1)).nonzero()[0].tolist():
            building = arrays.placed[arrays.with_rooms[number]]
            location, arrays.cells[number] = self._locations.get(building, OUTSIDE), cells[number]
            if self._room and building is self._room.building:
                arrays.cells[number] = np.nan
            elif is_far[number] and location == OUTSIDE:
                self._show(building, building._culling.look_from_afar(cells[number].tolist()).groups)
            else:
                self._show(building, building._culling.look(frame, location).groups)
                arrays.cells[number] = np.nan

    def _show(self, building: PlacedBuilding, seen: bytes) -> None:
        if building._show(seen) and self._arrays and building._contents.pools:
            self._arrays.pools_shown = None


def _constants(frame: Frame) -> Constants:
    """What the buildings' shaders take from the frame. By day and outdoors that is nothing."""
    lighting, values = frame.lighting, dict[str, object]()
    if lighting.sky and lighting.sky.daylight.night:
        values["night"] = lighting.sky.daylight.night
    if lighting.interior_fog is not ... and lighting.fog:
        values["exterior_fog"] = (*lighting.fog.color, 1.0)
    return Constants.of(values)
