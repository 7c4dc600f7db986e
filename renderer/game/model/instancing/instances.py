"""All that is placed in a world, and the steps that take it to a frame's draws: cull, pose, sort."""

from collections.abc import Iterator, Sequence
from typing import Any, Unpack

import numpy as np

import renderer as gx
from renderer.arrays import Array, box_corners, transformed
from renderer.game.model.batch_material import FULL
from renderer.game.model.instancing import fade
from renderer.game.model.instancing.animated_model import AnimatedModel
from renderer.game.model.instancing.bounds import UNBOUNDED
from renderer.game.model.instancing.draw_data import COLOR_ROW, INTERIOR
from renderer.game.model.instancing.draws import FrameDraws
from renderer.game.model.instancing.effects import FrameEffects
from renderer.game.model.instancing.groups import Groups
from renderer.game.model.instancing.library import Library
from renderer.game.model.instancing.placements import PlacementOptions, Placements
from renderer.game.model.instancing.posing import NO_BLENDS, at_time, joined, posed
from renderer.game.model.instancing.static_view import Nearby, StaticView, first_room
from renderer.game.model.instancing.table import InstanceTable
from renderer.game.model.instancing.trails import TrailKeeper
from renderer.scene.frame import Frame
from renderer.scene.frustum import depths_inside

# A world with no more models than this poses them exactly for each frame. Baking them would cost one picture
# of a model more than it saves.
FEW_MODELS = 4


class Instances:
    def __init__(self) -> None:
        self.library = Library()
        self.table = InstanceTable(self.library)
        self._groups, self._trails = Groups(self.table), TrailKeeper()
        self._nearby: dict[bool, Nearby] = {}  # for the camera, and for its image in water
        self._views: dict[bool, StaticView] = {}
        self._occlusion_changes = 0  # counts the changes of what walls hide
        self._model_count = -1, 0  # `table.changes` when the models were counted, and their number

    # A user's placements

    def add(
        self, model: "gx.Model", transforms: Any = None, **options: Unpack[PlacementOptions]
    ) -> Placements:
        return Placements(self.library, self._groups.pending, model, transforms, **options)

    def has(self, group: Placements) -> bool:
        return group._pending is self._groups.pending and not group._has_left

    def remove(self, group: Placements) -> None:
        group.remove()
        group._has_left = True
        self._groups.follow_resizes()
        self._drop_views()

    @property
    def has_paths(self) -> bool:
        return any(group._path for group in (*self._groups.with_known_past, *self._groups.pending.resized))

    def longest_loop(self) -> float:
        return max((each.effects.loop for each in self._models()), default=0.0)

    def newest_client(self) -> gx.Client | None:
        return min((each.model.client for each in self._models()), default=None)

    # Scenery's instances. Whoever adds them holds their prototypes' owners in the library.

    def add_scenery(self, transforms: Array, settings: Array) -> Array:
        """Gives their rows."""
        settings["before"] = settings["playing"]
        return self.table.add(transforms, settings, True, is_scenery=True)

    def remove_scenery(self, rows: Array) -> None:
        self.table.remove(rows)
        self._drop_views()

    def occlude(self, rows: Array, occluded: Array, interior: Array) -> None:
        """Say which of these instances walls hide, and which of them take the fog of rooms."""
        table = self.table
        self._occlusion_changes += bool((table.occluded[rows] != occluded).any())
        table.occluded[rows] = occluded
        if (table.settings["interior"][rows] != interior).any():
            table.settings["interior"][rows] = interior
            table.variants[rows] = table.variants[rows] & ~np.uint8(INTERIOR) | interior * np.uint8(INTERIOR)
            table.interior_changes += 1

    # A frame

    @np.errstate(all="ignore")
    def layers(self, frame: Frame) -> list[gx.Layer]:
        """The opaque draws of all that the frame's camera can see, and the blended ones from far to near."""
        if self.library.limit_buffers(frame.max_buffer_rows):
            self._drop_views()
        table, bakes = self.table, self._refresh(frame.time)
        if bakes or table.any_scenery:
            view = self._view(frame, bakes)
            rows = self._in_sight(np.concatenate([view.dynamic_rows, table.dynamic_rows]), frame)
            static = view.layers(frame)
        else:
            rows, static = table.visible.nonzero()[0], []
        return static + (self._frame_draws(rows, frame, bakes=bakes).layers(frame) if len(rows) else [])

    def _frame_draws(self, rows: Array, frame: Frame, *, bakes: bool, exact: bool = False) -> FrameDraws:
        """The draws of these instances, with what is attached to them and the models that they emit.

        Those that are emitted are many, so they are baked even in a small world, unless `exact` is set.
        """
        library, table, time, camera = self.library, self.table, frame.time, frame.camera
        alphas = None
        if table.any_fade and not (distances := fade.Distances.of(frame)).are_endless:
            alphas = fade.alphas(table.fades.take(rows, axis=0), np.array(camera.eye), distances)
            rows, alphas = rows[alphas > 0], alphas[alphas > 0]
        visible, blends = at_time(library, table, rows, time)
        if alphas is not None:
            visible.data[:, COLOR_ROW, 3] *= alphas
            visible.faded[alphas < FULL] = True
        visible, poses = posed(library, visible, blends, camera, bake=bakes)
        if not library.rows.have_effects.take(visible.prototypes).any():
            return FrameDraws(library, table, visible, poses)
        effects = FrameEffects(library, table, visible, time)
        for some, trails in self._trails.trails(library, table, self._groups, visible, frame, few=not bakes):
            effects.add_trails(some, trails)
        if copies := list(effects.model_particles(camera)):
            more, their_poses = posed(library, joined(copies), NO_BLENDS, camera, bake=not exact)
            poses += [each._replace(members=each.members + len(visible.rows)) for each in their_poses]
            effects.extend(joined([visible, more]))
        return FrameDraws(library, table, effects.visible, poses, effects)

    @np.errstate(all="ignore")
    def all_draws(self, frame: Frame) -> FrameDraws:
        """The draws of all the instances, posed exactly and not culled."""
        self._refresh(frame.time)
        return self._frame_draws(self.table.visible.nonzero()[0], frame, bakes=False, exact=True)

    def placements_at(self, wanted: Array) -> Iterator[tuple[int, Placements, int]]:
        """Each of a user's placements among the rows that a mask has: its row, its group and its index."""
        groups, rows = list(self._groups.rows), list(self._groups.rows.values())
        starts, every = np.cumsum([0, *map(len, rows)]), np.concatenate([np.empty(0, np.intp), *rows])
        places = wanted.take(every).nonzero()[0]
        for place, number in zip(
            places.tolist(), (starts.searchsorted(places, "right") - 1).tolist(), strict=True
        ):
            yield int(every[place]), groups[number], place - int(starts[number])

    @np.errstate(all="ignore")
    def points(self, time: float) -> Array:
        """(n, 3): the corners of a box round all that each of a user's placements sweeps in its animation."""
        library, table = self.library, self.table
        self._refresh(time)
        visible, _ = at_time(library, table, (table.visible & ~table.is_scenery).nonzero()[0], time)
        numbers, which = np.unique(visible.prototypes, return_inverse=True)
        library.bake(numbers)  # the boxes are tight only then
        boxes = np.reshape([library.model(number).extents.drawn_box for number in numbers], (-1, 2, 3))
        corners = box_corners(boxes)[which]
        points = transformed(corners, visible.matrices)
        kept: Array = points[(abs(corners) < UNBOUNDED).all(axis=2) & np.isfinite(points).all(axis=2)]
        return kept

    def _refresh(self, time: float) -> bool:
        """Take over all edits, and say whether there are enough models for baking to pay."""
        table = self.table
        self._groups.follow_edits(time)
        table.refresh()
        if self._model_count[0] != table.changes:
            are_models = self.library.rows.are_models
            self._model_count = table.changes, int(are_models.take(table.prototypes[table.used]).sum())
        return bool(self._model_count[1] > FEW_MODELS)

    def _view(self, frame: Frame, bakes: bool) -> StaticView:
        table, mirrored = self.table, frame.is_mirrored
        key = Nearby.key_for(table, frame)
        if (nearby := self._nearby.get(mirrored)) is None or nearby.key != key:
            nearby = self._nearby[mirrored] = Nearby.of(table, key)
        indoors = frame.lighting.interior_fog is not ... and table.interior_changes
        view = self._views.get(mirrored)
        key = key, indoors, mirrored or self._occlusion_changes, frame.software, first_room(frame)
        if frame.is_narrowed:  # its narrow view must not take the place of the picture's
            return StaticView(self.library, table, nearby, frame, key, None, bakes=bakes)
        if view is None or view.key != key or not view.holds_for(frame.planes):
            view = self._views[mirrored] = StaticView(
                self.library, table, nearby, frame, key, view, bakes=bakes
            )
        return view

    def _in_sight(self, rows: Array, frame: Frame) -> Array:
        if not len(rows):
            return rows
        table = self.table
        inside = depths_inside(frame.planes, table.spheres_of(rows)) >= 0
        if len(table.dynamic_rows):
            inside |= self._trails.may_have_trails(self.library, table, self._groups, rows)
            inside &= table.visible.take(rows) & (frame.is_mirrored or ~table.occluded.take(rows))
        return rows.compress(inside)

    def _drop_views(self) -> None:
        """The kept draws hold meshes and materials that may have left the world."""
        self._views.clear()

    def _models(self) -> Sequence[AnimatedModel]:
        return [each for each in self.library.prototypes if isinstance(each, AnimatedModel)]
