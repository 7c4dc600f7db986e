"""The models that furnish a building, and their light."""

from collections.abc import Collection
from itertools import pairwise
from typing import Any

import numpy as np

import renderer as gx
from renderer.formats.wmo.root import Array, Root, rgb
from renderer.game.assets import Assets
from renderer.game.building.loading import Wmo
from renderer.game.building.visibility import HIDDEN, IN_EXTERIOR_FOG, IN_INTERIOR_FOG
from renderer.game.model.skeleton import about, unit_axes
from renderer.gx.wmo import INDOOR_LIGHT_DIRECTION

_NAME_BITS = 24
_INTERIOR_LIGHT = 0x2
_BRIGHTEST_AMBIENT, _DIMMEST_DIFFUSE = 96 / 255, 112 / 255


def listings(wmo: Wmo) -> tuple[Array, Array]:
    """Each doodad that a group lists, and that group. No other doodad is ever shown."""
    lists = {number: np.unique(group.doodads) for number, group in wmo.drawn_groups.items()}
    doodads = np.concatenate([np.empty(0, np.intp), *lists.values()])
    groups = np.repeat(np.array(list(lists), np.intp), [len(each) for each in lists.values()])
    known = doodads < len(wmo.root.doodads)
    return doodads[known], groups[known]


def model_names(root: Root) -> Array:
    """For each doodad, what `Root.doodad_model` takes."""
    names: Array = root.doodads["name_and_flags"] & (1 << _NAME_BITS) - 1
    return names


class Doodads:
    """All of a building's doodads, in its own space. Arrays have a row for each record of the root."""

    @np.errstate(all="ignore")
    def __init__(self, wmo: Wmo, assets: Assets) -> None:
        self._wmo = wmo
        self.listed, self.listing_groups = listings(wmo)
        self.transforms = _transforms(wmo.root.doodads)
        self.indoors = np.ones(len(self.transforms), bool)  # whether rooms alone list it
        self.indoors[self.listed[~np.array(wmo.indoor)[self.listing_groups]]] = False
        self._lights = self._own_lights()
        names = model_names(wmo.root)
        shown = np.zeros(len(names), bool)
        shown[self.listed] = True
        shown &= np.isfinite(self.transforms).all(axis=(1, 2))
        self._by_model: dict[gx.Model, list[int]] = {}
        models = {
            name: assets.model(wmo.root.doodad_model(name)) for name in np.unique(names[shown]).tolist()
        }
        for number, name in zip(shown.nonzero()[0].tolist(), names[shown].tolist(), strict=True):
            if model := models[name]:
                self._by_model.setdefault(model, []).append(number)

    def of_sets(self, sets: Collection[int]) -> dict[gx.Model, Array]:
        """The numbers of the doodads in these sets, by model."""
        chosen = np.zeros(len(self.transforms), bool)
        for number, (_, first, length) in enumerate(self._wmo.root.doodad_sets):
            chosen[first : first + length] |= number in sets
        every = {model: np.array(numbers) for model, numbers in self._by_model.items()}
        return {model: numbers[chosen[numbers]] for model, numbers in every.items() if chosen[numbers].any()}

    def placed(self, numbers: Array, transform: Array) -> dict[str, Any]:
        """Their transforms and lights in a building with this transform. Wrath's lights do not turn."""
        lights = self._lights[numbers]
        if self._wmo.client is gx.Client.LEGION:
            lights[:, 2] = unit_axes(transform[:3, :3] @ lights[:, 2].T).T
        return {"transforms": transform @ self.transforms[numbers], "lights": lights}

    def _own_lights(self) -> Array:
        """(n, 3, 3): ambient, diffuse and direction. It is all 0 for those that the sun lights."""
        wmo, records = self._wmo, self._wmo.root.doodads
        indoors, color = self.indoors.copy(), rgb(records["color"])
        direction = np.tile(INDOOR_LIGHT_DIRECTION, (len(records), 1))
        if wmo.client is gx.Client.LEGION:
            indoors |= records["name_and_flags"] >> _NAME_BITS & _INTERIOR_LIGHT > 0
            self._modern_light(color, direction)
        brightest = color.max(axis=1, keepdims=True, initial=1 / 255)
        ambient = color * np.minimum(1, _BRIGHTEST_AMBIENT / brightest)
        diffuse = color * np.maximum(1, _DIMMEST_DIFFUSE / brightest)
        lights: Array = np.stack([ambient, diffuse, direction], axis=1) * indoors[:, None, None]
        return np.nan_to_num(lights)

    def _modern_light(self, color: Array, direction: Array) -> None:
        """The colour's alpha names a light of the root. Without one, light comes from the room's middle."""
        root = self._wmo.root
        sources = np.full_like(direction, np.nan)
        sources[self.listed] = self._wmo.boxes.mean(axis=1)[self.listing_groups]
        light = root.doodads["color"][:, 3]
        named = light < min(len(root.lights), 255)
        lights = root.lights[light[named]]
        sources[named], color[named] = lights["position"], rgb(lights["color"]) * lights["intensity"][:, None]
        intensities = root.doodad_intensities[: len(color), None]
        color[: len(intensities)] *= intensities
        color.clip(0, 4, out=color)
        away = root.doodads["position"] - sources
        away /= np.linalg.norm(away, axis=1, keepdims=True)
        np.copyto(direction, away, where=np.isfinite(away).all(axis=1, keepdims=True))


class PlacedDoodads:
    """The doodads of one placement of a building, in its World.

    A world draws fastest what is never edited, so only the groups in which something changes are touched.
    """

    def __init__(self, doodads: Doodads, sets: Collection[int], world: gx.World, transform: Array) -> None:
        self._doodads, self._world = doodads, world
        by_model = doodads.of_sets(sets)
        # These have an entry for each doodad that is placed, group after group.
        self._numbers = np.concatenate([np.empty(0, int), *by_model.values()])
        self._ways = np.full(len(self._numbers), IN_EXTERIOR_FOG, np.uint8)
        self._interior = doodads.indoors[self._numbers]
        self._starts = np.cumsum([0, *map(len, by_model.values())])
        self._groups = [
            world.add(model, interior=doodads.indoors[numbers], **doodads.placed(numbers, transform))
            for model, numbers in by_model.items()
        ]

    def move(self, transform: Array) -> None:
        """Put them where the building now is."""
        for group, (start, end) in zip(self._groups, pairwise(self._starts), strict=True):
            for name, values in self._doodads.placed(self._numbers[start:end], transform).items():
                setattr(group, name, values)

    def show(self, seen: bytes) -> None:
        """Show those that some group in sight lists. `seen` is what a `Sight` says of each group."""
        if self._groups:
            doodads, were_visible = self._doodads, self._ways != HIDDEN
            ways = np.zeros(len(doodads.transforms), np.uint8)
            np.maximum.at(ways, doodads.listed, np.frombuffer(seen, np.uint8)[doodads.listing_groups])
            self._ways = ways[self._numbers]
            self._write("visible", were_visible, self._ways != HIDDEN)

    def choose_fogs(self) -> None:
        """Give those that are shown the fog slot of their group. It matters only while the slots differ."""
        if self._groups:
            interior = np.where(self._ways == HIDDEN, self._interior, self._ways == IN_INTERIOR_FOG)
            self._write("interior", self._interior, interior)
            self._interior = interior

    def remove(self) -> None:
        """Take them out of the world."""
        for group in self._groups:
            self._world.remove(group)

    def _write(self, column: str, old: Array, new: Array) -> None:
        starts = self._starts.tolist()
        for number in np.logical_or.reduceat(old != new, starts[:-1]).nonzero()[0].tolist():
            setattr(self._groups[number], column, new[starts[number] : starts[number + 1]])


def _transforms(records: Array) -> Array:
    """translate(position) * rotate(quaternion) * scale, for each."""
    transforms = about(np.zeros((len(records), 3)), records["rotation"], records["scale"][:, None])
    transforms[:, :3, 3] = records["position"]
    return transforms
