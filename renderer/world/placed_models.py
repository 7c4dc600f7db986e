"""All the placed models of a world, and the steps of a frame: cull, pose, sort."""

from collections.abc import Sequence
from itertools import product

import numpy as np

import renderer as gx
from renderer.formats.m2.arrays import Array
from renderer.world.bounds import UNBOUNDED
from renderer.world.effects import ShownEffects, TrailKeeper
from renderer.world.model_draws import ModelDraws
from renderer.world.model_table import ModelLibrary
from renderer.world.placement_table import PlacementTable
from renderer.world.placements import Placements
from renderer.world.posing import NO_BLENDS, Poses, Shown, joined, posed, timed

# A world with no more placements than this poses them exactly for each frame. It neither bakes nor culls,
# which would cost one picture of a model more than they save.
FEW_PLACEMENTS = 4
_CORNERS = np.array(list(product((0, 1), repeat=3)))


class PlacedModels:
    def __init__(self) -> None:
        self.library = ModelLibrary()
        self.groups: dict[Placements, None] = {}
        self._placements: PlacementTable | None = None
        self._trails = TrailKeeper()

    def add(self, group: Placements) -> None:
        self.groups[group], self._placements = None, None

    def remove(self, group: Placements) -> None:
        del self.groups[group]
        group.remove()
        self._placements = None

    @np.errstate(all="ignore")
    def layers(
        self,
        time: float,
        camera: gx.Camera,
        interior_fog: gx.Fog | None = None,
        liquids: Sequence[gx.Layer] = (),
        among: Sequence[tuple[float, gx.Layer]] = (),
    ) -> list[gx.Layer]:
        """The opaque models, the `liquids`, and the blended draws with each of `among` at its distance."""
        placements = self._refreshed(time)
        visible = placements.visible
        if len(placements) > FEW_PLACEMENTS:
            inside = placements.inside(camera.frustum(), self.library.table)
            trailing = self._trails.unculled(placements, self.library.table.memories)
            visible = visible & (inside if trailing is None else inside | trailing)
        shown, poses = self._posed(placements, visible, time, camera)
        effects = self._effects(placements, shown, poses, time, camera)
        draws = ModelDraws(
            self.library, effects.shown if effects else shown, poses, placements.lights, effects
        )
        return draws.layers(camera, interior_fog, liquids, among)

    @np.errstate(all="ignore")
    def points(self, time: float) -> Array:
        """(n, 3): the corners of a box round all that each visible model sweeps in its animation."""
        placements = self._refreshed(time)
        shown, _ = self._posed(placements, placements.visible, time, gx.Camera())
        if (unbaked := self.library.table.unbaked[shown.models]).any():
            self.library.bake(shown.models[unbaked])
        numbers, which = np.unique(shown.models, return_inverse=True)
        boxes = np.array([self.library[number].drawn_box for number in numbers]).reshape(-1, 2, 3)
        corners = boxes[:, _CORNERS, np.arange(3)][which]
        points = corners @ shown.matrices[:, :3, :3].swapaxes(1, 2) + shown.matrices[:, None, :3, 3]
        kept: Array = points[(abs(corners) < UNBOUNDED).all(axis=2) & np.isfinite(points).all(axis=2)]
        return kept

    def _effects(
        self, placements: PlacementTable, shown: Shown, poses: list[Poses], time: float, camera: gx.Camera
    ) -> ShownEffects | None:
        """The models that particles are come after those that were shown, and their poses are added."""
        if not self.library.table.have_effects.any():
            return None
        effects = ShownEffects(self.library, placements, shown, time)
        for some, trails in self._trails.trails(self.library, placements, shown, time):
            effects.add_trails(some, trails)
        if self.library.table.emit_models.any() and (copies := list(effects.model_particles())):
            more, their_poses = posed(self.library, joined(copies), NO_BLENDS, camera, bake=True)
            poses += [each._replace(shown=each.shown + len(shown.rows)) for each in their_poses]
            effects.extend(joined([shown, more]))
        return effects

    def _refreshed(self, time: float) -> PlacementTable:
        if self._placements is None or self.library.placements_changed:
            self.library.placements_changed = False
            self._placements = PlacementTable(list(self.groups))
        self._placements.refresh(time, self.library.table)
        return self._placements

    def _posed(
        self, placements: PlacementTable, visible: Array, time: float, camera: gx.Camera
    ) -> tuple[Shown, list[Poses]]:
        shown, blends = timed(placements, visible.nonzero()[0], self.library.table.periods, time)
        return posed(self.library, shown, blends, camera, bake=len(placements) > FEW_PLACEMENTS)
