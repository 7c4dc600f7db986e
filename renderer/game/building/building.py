"""A WMO building with its groups, textures and doodads, ready to draw."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self, Unpack

from pyglm import glm

import renderer as gx
from renderer import records, validate
from renderer.arrays import Array
from renderer.errors import naming
from renderer.files.folder import holding_listings
from renderer.files.lookup import DataLike
from renderer.files.search import Search, SourceLike
from renderer.game.assets import Assets
from renderer.game.building import describe, framing
from renderer.game.building.contents import Contents
from renderer.game.building.generation import open_wmo
from renderer.game.building.loading import search_for_root
from renderer.game.building.placed_buildings import PlacedBuildings
from renderer.game.building.placement import PlacedBuilding
from renderer.game.building.surroundings import Surroundings
from renderer.gx.wmo import WmoGroupFlag
from renderer.scene_options import SceneFields, checked_angle, checked_size, refuse_with_a_camera

DoodadSets = int | str | Iterable[int | str]  # by number or by name

_FLY_SPEED = 10.0  # yards a second


class Building(validate.ReadOnly):
    """A WMO building, made by `Building.open`.

    | Attribute | Meaning |
    |---|---|
    | `path` | Its root file |
    | `client` | The client whose rules it follows |
    | `mesh` | The vertices of all its groups |
    | `groups`, `doodad_sets` | Their names, in the order of their numbers |
    """

    @validate.made_by("Building.open")
    @holding_listings()
    def __init__(self, search: Search, assets: Assets) -> None:
        """What is missing is noted in `assets`, which a map shares between its buildings."""
        self._wmo = wmo = open_wmo(search, assets.client)
        self.path = Path(str(wmo.search.file))
        if not wmo.groups:
            text = f"none of its groups, such as {wmo.group_name(0)}, is beside it"
            raise gx.MissingFileError(text, self.path)
        for number in sorted(set(range(len(wmo.flags))) - wmo.groups.keys()):
            assets.summary.add_missing("group", wmo.group_name(number))
        with naming(wmo.search.file):
            self._contents = Contents(wmo, assets)
        self.groups = tuple(wmo.names)
        self.doodad_sets = tuple(each.name for each in wmo.root.doodad_sets)
        self.mesh = self._contents.geometry.mesh
        # Buildings that were converted to Wrath's format can keep a blend mode that Wrath lacks.
        newer = (wmo.root.materials["blend"] == gx.EGxBlend.BlendAdd).any()
        own = gx.Client.LEGION if newer else wmo.client
        self.client = own if assets.client is None else assets.client
        self._is_made = True

    @classmethod
    def open(
        cls, source: SourceLike, *, data: DataLike = (), client: gx.Client | int | str | None = None
    ) -> Self:
        """Open a root file, or the root of a group's file. One warning sums up whatever is missing."""
        search = search_for_root(Search.of(source, data))
        assets = Assets(search, None if client is None else gx.Client.of(client))
        building = cls(search, assets)._with_doodads_open()
        assets.summary.tell()
        return building

    @cached_property
    def group_records(self) -> tuple[records.Group, ...]:
        """A record for each of `groups`."""
        return describe.group_records(self._wmo)

    @cached_property
    def materials(self) -> tuple[records.BuildingMaterial, ...]:
        """Its materials, as its file has them."""
        return describe.material_records(self._wmo)

    @cached_property
    def batches(self) -> tuple[records.BuildingBatch, ...]:
        """Its draws. A group's solid batches of one material are joined into one."""
        return tuple(describe.batch_records(self._contents))

    @cached_property
    def doodads(self) -> tuple[records.BuildingDoodad, ...]:
        """The models that furnish it, in all its doodad sets."""
        return tuple(describe.doodad_records(self._contents))

    def group_at(self, point: Sequence[float]) -> int | None:
        """The number of the group that a camera at this point of the building is in. None is outside."""
        eye = glm.dvec3(*validate.numbers("point", point, 3))
        room = self._contents.floors(glm.dvec3(0, 0, 1)).locate(eye).room
        return room.group if room else None

    def scene(
        self,
        camera: gx.Camera | None = None,
        *,
        group: int | None = None,
        doodad_set: DoodadSets = 0,
        size: Sequence[int] | None = None,
        angle: Sequence[float] | None = None,
        turntable: bool = False,
        portals: bool = True,
        **fields: Unpack[SceneFields],
    ) -> gx.Scene:
        """The building alone under the sky. With no camera it is seen from outside, or from a `group`."""
        width, height = size = checked_size(size)
        client = self.client if (given := fields.get("client")) is None else gx.Client.of(given)
        world, sets = gx.World(), self._set_numbers(doodad_set)
        if camera is None:
            camera = self._camera(group, sets, checked_angle(angle), width / height, turntable)
        else:
            refuse_with_a_camera(group=group, angle=angle, turntable=turntable)
        names = [f"Doodad set {number} {name}" for number, name in enumerate(self.doodad_sets)]
        with_set = partial(self.scene, camera, size=size, portals=portals, **fields)
        world.add(Surroundings(self._wmo))
        world.add(self._lit_as_in(client), doodad_set=sets, portals=portals)
        defaults: SceneFields = {
            "effect": "none",
            "duration": self._contents.duration(sets),
            "title": self.path.name,
            "fly_speed": _FLY_SPEED,
            "files": self._wmo.search.paths,
            "variant": names[max(sets)] if len(names) > 1 else "",
            "variants": {
                name: partial(with_set, doodad_set=n) for n, name in enumerate(names) if len(names) > 1
            },
        }
        options: Any = {**defaults, **fields, "client": client, "size": size}
        return world.scene(camera, **options)

    def _place_in(
        self,
        world: gx.World,
        transform: Array,
        /,
        *,
        doodad_set: DoodadSets = 0,
        portals: bool = True,
        in_terrain: bool = False,
    ) -> PlacedBuilding:
        """What `World.add` calls. In terrain, the ground hides those rooms that have no outside."""
        buildings, sets = world._shared_scenery(PlacedBuildings), self._set_numbers(doodad_set)
        culling = {"portals": portals, "in_terrain": in_terrain}
        return PlacedBuilding(self._contents, buildings, transform, sets, doodads_fade=False, **culling)

    def __repr__(self) -> str:
        return f"<Building {self.path.name!r}, {len(self.groups)} groups>"

    @holding_listings()
    def _with_doodads_open(self) -> Self:
        """The same building, once the models of all its doodads are open."""
        self._contents.doodads.of_sets(range(len(self.doodad_sets)))
        return self

    def _lit_as_in(self, client: gx.Client) -> Building:
        """The building for a client. 1.12 loads vertex colours differently, so it may be read again."""
        if client is self.client or (client is gx.Client.VANILLA) == (self._wmo.client is gx.Client.VANILLA):
            return self
        return Building(self._wmo.search, Assets(self._wmo.search, client))._with_doodads_open()

    def _camera(
        self, group: int | None, sets: set[int], angle: Sequence[float] | None, aspect: float, turntable: bool
    ) -> gx.Camera:
        wmo = self._wmo
        if group is None:
            return framing.from_outside(self._contents, None, sets, angle, aspect, turntable)
        with naming(self.path):
            number = validate.integer("the group", group, 0, len(self.groups) - 1)
            if number not in wmo.groups:
                raise gx.GxError(f"group {number} is in {wmo.group_name(number)}, which is not beside it")
        inside = (
            None if wmo.flags[number] & WmoGroupFlag.EXTERIOR else framing.from_inside(wmo, number, angle)
        )
        return inside or framing.from_outside(self._contents, number, sets, angle, aspect, turntable)

    def _set_numbers(self, chosen: DoodadSets) -> set[int]:
        """The numbers of the chosen doodad sets, and 0, which is always shown."""
        known = {name.lower(): number for number, name in enumerate(self.doodad_sets)}
        known |= {str(number): number for number in range(len(self.doodad_sets) or 1)}
        wanted = [chosen] if isinstance(chosen, str) or not isinstance(chosen, Iterable) else list(chosen)
        for each in wanted:
            if str(each).lower() not in known:
                choices = ", ".join(f"{n} ({name})" for n, name in enumerate(self.doodad_sets[:20])) or "none"
                raise gx.GxError(f"there is no doodad set {each!r}; it has {choices}", self.path)
        return {0, *(known[str(each).lower()] for each in wanted)}
