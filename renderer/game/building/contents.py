"""All that the placements of one building share."""

from collections.abc import Collection

from pyglm import glm

from renderer.caches import BoundedCache
from renderer.formats.liquids import LIQUID_TYPES
from renderer.game.assets import Assets
from renderer.game.building.doodads import Doodads
from renderer.game.building.floors import Floors
from renderer.game.building.fog import RoomFogs
from renderer.game.building.geometry import Geometry
from renderer.game.building.liquids import Liquids
from renderer.game.building.loading import Wmo
from renderer.game.building.materials import Materials
from renderer.game.building.visibility import Visibility
from renderer.gx.wmo import WmoGroupFlag

_MAX_TILTS = 8
_LONGEST_SCROLL = 20.0  # seconds


class Contents:
    """A building's root and groups, made ready to draw. Its textures are opened here."""

    def __init__(self, wmo: Wmo, assets: Assets) -> None:
        self.wmo = wmo
        self.geometry = Geometry(wmo, Materials(wmo, assets))
        self.doodads = Doodads(wmo, assets)
        self.skybox = assets.model(wmo.root.skybox, "skybox")
        self.skybox_groups = wmo.groups_with(WmoGroupFlag.SHOWS_SKYBOX) if self.skybox else []
        self.visibility, self.fogs, self.liquids = Visibility(wmo), RoomFogs(wmo), Liquids(wmo)
        self.pools = [
            (assets.liquids.mesh(pool.liquid), pool.groups)
            for pool in self.liquids.pools()
            if len(pool.liquid.triangles)
        ]
        self._floors = BoundedCache[tuple[float, ...], Floors](_MAX_TILTS)

    def duration(self, sets: Collection[int]) -> float:
        """The longest loop of its doodads, liquids and scrolling textures, in seconds. 0 if nothing moves."""
        loops = [model.duration() for model in self.doodads.of_sets(sets)]
        loops += [LIQUID_TYPES[1].period] * bool(self.pools)
        speeds = abs(self.wmo.root.scrolls).ravel().tolist()
        return max([0.0, *loops, *(min(1 / speed, _LONGEST_SCROLL) for speed in speeds if speed > 0)])

    def floors(self, up: glm.dvec3) -> Floors:
        """The floors of a placement in whose own space the world's +Z is `up`. Upright ones share them."""
        key = tuple(round(value, 4) for value in glm.normalize(up))
        return self._floors.get(key) or self._floors.put(key, Floors(self.wmo, glm.dvec3(*key)))
