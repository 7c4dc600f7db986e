"""All the placed models of a world, and the steps of a frame: cull, pose, sort."""

from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

import renderer as gx
from renderer.formats.m2.arrays import Array
from renderer.game.model.boxes import box_corners
from renderer.game.model.instancing.bounds import UNBOUNDED
from renderer.game.model.instancing.draws import ModelDraws
from renderer.game.model.instancing.effects import ShownEffects, TrailKeeper
from renderer.game.model.instancing.library import ModelLibrary
from renderer.game.model.instancing.placements import Notices, Placements
from renderer.game.model.instancing.posing import NO_BLENDS, Poses, Shown, frames_of, joined, posed, timed
from renderer.game.model.instancing.static_view import INDOORS, SteadyDraws, SteadyView, depths_inside
from renderer.game.model.instancing.table import PlacementTable

# A world with no more placements than this poses them exactly for each frame. It neither bakes nor culls,
# which would cost one picture of a model more than they save.
FEW_PLACEMENTS = 4


class PlacedModels:
    def __init__(self) -> None:
        self.library = ModelLibrary()
        self.groups: dict[Placements, None] = {}
        self.notices = Notices()
        self._placements: PlacementTable | None = None
        self._trails = TrailKeeper()
        self._steady_views: deque[SteadyView] = deque(maxlen=2)  # a reflection has a camera of its own

    def add(self, model: "gx.Model", transforms: Any, **options: Any) -> Placements:
        group = Placements(self.library, self.notices, model, transforms, **options)
        self.groups[group], self.notices.resized = None, True
        return group

    def remove(self, group: Placements) -> None:
        del self.groups[group]
        group.remove()
        self._placements = None
        self._steady_views.clear()
        self.notices.lent.clear()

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
        rows, steady = placements.lively, []
        if self._few:
            rows = placements.visible.nonzero()[0]
        else:
            planes = camera.frustum()
            if len(rows) < len(placements):
                kept = self._steady_view(placements, camera, planes).draws
                data = frames_of(self.library, placements, kept.moving, time) if len(kept.moving) else None
                steady = list(kept.layers(data, interior_fog))
            rows = self._in_sight(placements, rows, planes) if len(rows) else rows
        if not len(rows):
            return [*steady, *liquids, *(layer for _, layer in sorted(among, key=lambda pair: -pair[0]))]
        shown, poses = self._posed(placements, rows, time, camera)
        effects = self._effects(placements, shown, poses, time, camera)
        shown = effects.shown if effects else shown
        draws = ModelDraws(self.library, shown, poses, placements, effects)
        return steady + draws.layers(camera, interior_fog, liquids, among)

    def find(self, draw: gx.Draw, time: float, camera: gx.Camera) -> tuple[Placements, int] | None:
        """The placement that a draw of that frame belongs to. An attached model's is its holder."""
        placements = self._refreshed(time)
        shown, _ = self._posed(placements, placements.visible.nonzero()[0], time, camera)
        for n in np.flatnonzero((shown.matrices == draw.transform).all(axis=(1, 2)))[::-1]:
            if self.library[shown.models[n]].draws_mesh(draw.mesh):
                return placements.group_of(shown.rows[n])
        return None

    @np.errstate(all="ignore")
    def points(self, time: float) -> Array:
        """(n, 3): the corners of a box round all that each visible model sweeps in its animation."""
        placements = self._refreshed(time)
        shown, _ = timed(placements, placements.visible.nonzero()[0], self.library.table.periods, time)
        numbers, which = np.unique(shown.models, return_inverse=True)
        if self.library.table.unbaked.any():  # the boxes are tight only then
            self.library.bake(numbers)
        boxes = np.reshape([self.library[number].extents.drawn_box for number in numbers], (-1, 2, 3))
        corners = box_corners(boxes)[which]
        points = corners @ shown.matrices[:, :3, :3].swapaxes(1, 2) + shown.matrices[:, None, :3, 3]
        kept: Array = points[(abs(corners) < UNBOUNDED).all(axis=2) & np.isfinite(points).all(axis=2)]
        return kept

    def _in_sight(self, placements: PlacementTable, rows: Array, planes: Array) -> Array:
        inside = depths_inside(planes, placements.spheres(rows, self.library.table)) >= 0
        if (trailing := self._trails.unculled(placements, self.library.table.memories)) is not None:
            inside |= trailing.take(rows)
        return rows.compress(inside & placements.visible.take(rows))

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

    @property
    def _few(self) -> bool:
        return len(self._placements or ()) <= FEW_PLACEMENTS

    def _refreshed(self, time: float) -> PlacementTable:
        notices = self.notices
        if self._placements is None or notices.resized:
            self._placements, notices.resized = PlacementTable(list(self.groups)), False
            notices.lent.clear()
        if self._placements.refresh(time, self.library.table, notices.lent):
            self._steady_views.clear()
        return self._placements

    def _steady_view(self, placements: PlacementTable, camera: gx.Camera, planes: Array) -> SteadyView:
        for view in self._steady_views:
            if view.holds_for(planes):
                return view
        rows = (placements.steady & placements.visible).nonzero()[0]
        view = SteadyView(camera, planes, placements.spheres(rows, self.library.table))
        if self._steady_views and np.array_equal(self._steady_views[0].inside, view.inside):
            view.draws = self._steady_views[0].draws
        else:
            shown, _ = self._posed(placements, rows[view.inside], 0.0, camera)
            layers = ModelDraws(self.library, shown, [], placements, None).layers(camera, INDOORS, (), ())
            moving = shown.rows[self.library.table.bones_move[shown.models]]
            view.draws = SteadyDraws(layers, moving, placements.ids[moving])
        self._steady_views.appendleft(view)
        return view

    def _posed(
        self, placements: PlacementTable, rows: Array, time: float, camera: gx.Camera
    ) -> tuple[Shown, list[Poses]]:
        shown, blends = timed(placements, rows, self.library.table.periods, time)
        return posed(self.library, shown, blends, camera, bake=not self._few)
