"""Where an animated model's parts are: bounds for culling and overlaps, and centres for the sort."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from renderer.arrays import Array, box_of, box_round
from renderer.formats.m2.tracks import Keys
from renderer.game.model.curves import CONSTANT, Curves
from renderer.game.model.effects.survey import survey_effects
from renderer.game.model.instancing import bounds
from renderer.game.model.instancing.baking import BakedPoses
from renderer.game.model.skinned_mesh import BoneBoxes, Points, placed

if TYPE_CHECKING:
    from renderer.game.model.instancing.animated_model import AnimatedModel

_MAX_CENTRE_KEYS = 256


def stored_box(record: Array) -> Array | None:
    """The corners in a file's record of bounds. Converters often leave it empty, which gives None."""
    box = np.array(record["box"], np.float64)
    return box if np.isfinite(box).all() and (box[1] >= box[0]).all() and (box[1] > box[0]).any() else None


class Extents:
    """Each is worked out when it is first asked for. Without `poses` the bounds are loose."""

    def __init__(self, model: "AnimatedModel", poses: BakedPoses | None) -> None:
        # It keeps no reference to the model that keeps it, so that both are freed without the collector.
        self._animation, self._skinned, self._sections = model.animation, model.skinned, model.sections
        self._effects, self._particle_models = model.effects, model.particle_models
        self._m2 = model.model._assembly.m2
        self._children, self._points, self._poses = model.children, model.points, poses
        self._child_scales = model.child_scales

    @cached_property
    def boxes(self) -> Array:
        """(parts + 1, 2, 3): the corners round each part, and then round all that belongs to the model."""
        swept = self._swept([each.extents.boxes[-1] for each in self._children])
        batches, attached = np.split(swept, [len(self._sections)])
        effects = [*(part for _, part in self._effects.draws), *(part for part, _ in self._particle_models)]
        own = np.reshape([part.bounds.box for part in effects], (-1, 2, 3))
        boxes = np.concatenate([batches, own, attached])
        return np.concatenate([boxes[: len(batches) + len(self._effects.draws)], box_round(boxes)[None]])

    @cached_property
    def spheres(self) -> Array:
        """(parts + 1, 4): the centre and radius round each of `boxes`."""
        spheres = bounds.sphere_of(self.boxes)
        radii = spheres[len(self._sections) : -1, 3]
        np.minimum(radii, [part.bounds.radius for _, part in self._effects.draws], out=radii)
        return spheres

    @cached_property
    def stored_box(self) -> Array:
        """(2, 3): the bounding box in the file, or if that is empty, one round the model at rest."""
        if (box := stored_box(self._m2.bounds)) is not None:
            return box
        effects = np.reshape([part.bounds.box for _, part in self._effects.draws], (-1, 2, 3))
        return box_round(self._skinned.boxes if len(self._skinned.boxes) else effects)

    @cached_property
    def drawn_box(self) -> Array:
        """(2, 3) corners round it and what is attached. Its effects count only as far as they can be seen."""
        boxes = self._swept([each.extents.drawn_box for each in self._children])
        if self._effects and len(seen := survey_effects(self._effects, 0.0, 0.0)[0]):
            boxes = np.concatenate([boxes, [box_of(seen)]])
        return box_round(boxes)

    @cached_property
    def rest_centres(self) -> Points:
        """The point by which each part is sorted."""
        centres = np.reshape([each.centre for each, _ in self._effects.draws], (-1, 3))
        effects = centres, np.full(len(centres), -1), np.full(len(centres), -1)
        pairs = zip(self._skinned.centres, effects, strict=True)
        return Points(*(np.concatenate([batches[self._sections], rest]) for batches, rest in pairs))

    @cached_property
    def centres(self) -> Curves:
        """A track of each of those points, on the one clock that moves it farthest."""
        rest, poses = self.rest_centres, self._poses
        if poses is None or not len(rest.bones):
            return Curves.still(rest.positions)
        plain, options = poses.plain[rest.bones[rest.bones >= 0]].all(), []
        for clock in poses.clocks[:1] if plain else poses.clocks:
            times = np.unique(clock.times[:: len(clock.times) // _MAX_CENTRE_KEYS + 1].astype(np.int64))
            if plain:
                path = placed(rest, poses.poses[clock.times.searchsorted(times)])
            else:
                path = placed(rest, self._animation.bones(times / 1000, np.eye(3), once=True))
            options.append((clock.period if len(times) > 1 else CONSTANT, times, path))
        best = np.argmax([np.ptp(path, axis=0).max(axis=1) for *_, path in options], axis=0)
        periods, moments, paths = zip(*(options[n] for n in best), strict=True)
        values = np.concatenate([path[:, part] for part, path in enumerate(paths)])
        counts = np.array(list(map(len, moments)))
        return Curves(Keys(counts, np.concatenate(moments), values, counts > 0, np.array(periods)), 0)

    def _swept(self, attached: list[Array]) -> Array:
        """(n, 2, 3): the corners of what each batch sweeps, and then each attached model's box."""
        count, points = len(self._skinned.boxes), self._points
        if not self._animation.leaves_rest and not points:
            return self._skinned.boxes.take(self._sections, axis=0)
        scaled = [box * scale for box, scale in zip(attached, self._child_scales, strict=True)]
        low, high = np.reshape(scaled, (-1, 2, 3)).swapaxes(0, 1)
        hung = BoneBoxes(
            np.reshape([point.position for point in points], (-1, 3)) + (low + high) / 2,
            abs(high - low) / 2,
            np.array([point.bone for point in points], np.intp),
            count + np.arange(len(points)),
        )
        every = BoneBoxes(*map(np.concatenate, zip(self._skinned.bone_boxes, hung, strict=True)))
        corners = bounds.swept(every, count + len(points), self._animation, self._poses)
        return corners.take(np.concatenate([self._sections, hung.owners]), axis=0)
