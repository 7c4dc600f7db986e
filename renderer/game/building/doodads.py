"""The models that furnish a building, and their light."""

from collections.abc import Collection

import numpy as np

import renderer as gx
from renderer.arrays import Array
from renderer.formats.wmo.root import DOODAD_NAME_BITS, rgb
from renderer.game.assets import Assets
from renderer.game.building.loading import Wmo
from renderer.game.model.skeleton import about, unit_axes
from renderer.gx.wmo import INDOOR_LIGHT_DIRECTION
from renderer.loading import pause

_INTERIOR_LIGHT = 0x2
_BRIGHTEST_AMBIENT, _DIMMEST_DIFFUSE = 96 / 255, 112 / 255


def listings(wmo: Wmo) -> tuple[Array, Array]:
    """The (doodad, group) pairs of the groups' doodad lists. A doodad that no group lists is never drawn."""
    lists = {number: np.unique(group.doodads) for number, group in wmo.drawn_groups.items()}
    doodads = np.concatenate([np.empty(0, np.intp), *lists.values()])
    groups = np.repeat(np.array(list(lists), np.intp), [len(each) for each in lists.values()])
    known = doodads < len(wmo.root.doodads)
    return doodads[known], groups[known]


class Doodads:
    """All of a building's doodads, in its own space. Arrays have a row for each record of the root.

    A model is opened when it is first asked for, since most of those on a map are too far away to show.
    """

    @np.errstate(all="ignore")
    def __init__(self, wmo: Wmo, assets: Assets) -> None:
        self._wmo, self.assets = wmo, assets
        self.listed, self.listing_groups = listings(wmo)
        self.transforms = _transforms(wmo.root.doodads)
        self.indoors = np.ones(len(self.transforms), bool)  # whether only indoor groups list it
        self.indoors[self.listed[~np.array(wmo.indoor)[self.listing_groups]]] = False
        self._lights = self._own_lights()
        self._names = wmo.root.model_names
        self._shown = np.zeros(len(self._names), bool)
        self._shown[self.listed] = assets.doodads
        self._shown &= np.isfinite(self.transforms).all(axis=(1, 2))
        self._models: dict[int, gx.Model | None] = {}  # by name; None where it could not be opened
        self._boxes: dict[int, Array] = {}

    def in_sets(self, sets: Collection[int]) -> Array:
        """The numbers of the doodads that these sets show."""
        chosen = np.zeros(len(self.transforms), bool)
        for number, (_, first, length) in enumerate(self._wmo.root.doodad_sets):
            chosen[first : first + length] |= number in sets
        return np.flatnonzero(chosen & self._shown)

    def of_sets(self, sets: Collection[int]) -> dict[gx.Model, Array]:
        """The same, by model."""
        return self.by_model(self.in_sets(sets))

    def by_model(self, numbers: Array) -> dict[gx.Model, Array]:
        """These doodads by model, without those that have none."""
        for name in sorted(set(self._names[numbers].tolist()) - self._models.keys()):
            self._models[name] = self.assets.model(self._wmo.root.doodad_model(name))
            pause()
        found: dict[gx.Model, list[int]] = {}
        for number, name in zip(numbers.tolist(), self._names[numbers].tolist(), strict=True):
            if model := self._models[name]:
                found.setdefault(model, []).append(number)
        return {model: np.array(own) for model, own in found.items()}

    def sharing_models(self, numbers: Array, others: Array) -> Array:
        """For each of these doodads, whether one of the others has its model."""
        return np.isin(self._names[numbers], self._names[others])

    def boxes(self, numbers: Array) -> Array:
        """(n, 2, 3): the box in the header of each one's model. It is NaN where only the model can tell."""
        names = self._names[numbers].tolist()
        for name in sorted(set(names) - self._boxes.keys()):
            box = self.assets.model_box(self._wmo.root.doodad_model(name))
            self._boxes[name] = np.full((2, 3), np.nan) if box is None else box
            pause()
        return np.array([self._boxes[name] for name in names])

    def placed(self, numbers: Array, transform: Array) -> tuple[Array, Array]:
        """Their transforms and lights in a building with this transform. Wrath rotates no lights."""
        lights = self._lights[numbers]
        if self._wmo.client is gx.Client.LEGION:
            lights[:, 2] = unit_axes(transform[:3, :3] @ lights[:, 2].T).T
        return transform @ self.transforms[numbers], lights

    def highest_states(self, states: Array) -> Array:
        """For each doodad, the highest visibility state among the groups that list it."""
        best = np.zeros(len(self.transforms), np.uint8)
        np.maximum.at(best, self.listed, states[self.listing_groups])
        return best

    def _own_lights(self) -> Array:
        """(n, 3, 3): ambient, diffuse and direction. All are 0 for a doodad that the sun lights."""
        wmo, records = self._wmo, self._wmo.root.doodads
        indoors, color = self.indoors.copy(), rgb(records["color"])
        direction = np.tile(INDOOR_LIGHT_DIRECTION, (len(records), 1))
        if wmo.client is gx.Client.LEGION:
            indoors |= records["name_and_flags"] >> DOODAD_NAME_BITS & _INTERIOR_LIGHT > 0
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


def _transforms(records: Array) -> Array:
    """translate(position) * rotate(quaternion) * scale, for each."""
    transforms = about(np.zeros((len(records), 3)), records["rotation"], records["scale"][:, None])
    transforms[:, :3, 3] = records["position"]
    return transforms
