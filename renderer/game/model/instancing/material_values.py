"""The animated colours, weights and texture matrices of a model's parts, in the form that a world samples."""

import numpy as np

from renderer.arrays import Array
from renderer.game.model.animation import VALUE_DEFAULTS, Animation, MaterialValues
from renderer.game.model.batch_material import STILL_VALUES, Tracks
from renderer.game.model.curves import Curves

# For each track that a part reads, its kind among `Animation.value_curves`: the colour, the alpha, the fade,
# four weights, two translations and two scales, which all mix linearly, and then two rotations.
_KINDS = (0, 1, 2, 2, 2, 2, 2, 3, 3, 5, 5, 4, 4)
_ROTATION, LINEAR, TRACKS = 4, 11, len(_KINDS)
# Each kind gets a last track with its default, for the parts that name track -1.
_DEFAULTS = [Curves.still([default]) for default in VALUE_DEFAULTS]
_SAMPLED = Tracks(0, 0, (1, 2, 3, 4), (0, 1))  # where a part's values lie once its own tracks are sampled


class PartValues:
    """`tracks` has those of each batch. The parts that follow the batches, up to `count`, have none."""

    def __init__(self, animation: Animation, tracks: list[Tracks], count: int) -> None:
        self.at_start = np.tile(STILL_VALUES, (count, 1, 1))
        first = animation.material_values(0.0)
        for values, own in zip(self.at_start, tracks, strict=False):
            values[:] = own.values(first)
        self.tracks, self.moves = np.full((count, TRACKS), -1), np.zeros(count, bool)
        # The linear curves and the rotations, if any part moves.
        self.curves: tuple[Curves, Curves] | None = None
        # For each part, whether it reads more of its values than the colour.
        self.wide = np.asarray((self.at_start[:, 1:] != STILL_VALUES[1:]).any(axis=(1, 2)))
        if tracks and any(curves.moves for curves in animation.value_curves):
            self.tracks[: len(tracks)] = [
                (each.color, each.color, each.fade, *each.weights, *each.transforms * 3) for each in tracks
            ]
            self._join(animation)
        self.colored = bool(self.moves.any() or (self.at_start != STILL_VALUES).any())

    def _join(self, animation: Animation) -> None:
        """Join the curves of all linear kinds, and make `tracks` count within the joined ones."""
        periods = [np.append(curves.periods, 0) for curves in animation.value_curves]
        moving = np.array([periods[kind][self.tracks[:, n]] != 0 for n, kind in enumerate(_KINDS)])
        self.moves = np.asarray(moving.any(axis=0))
        self.wide |= moving[3:].any(axis=0)
        counts = np.array([len(each) for each in periods])
        self.tracks %= counts.take(_KINDS)
        counts[_ROTATION] = 0
        self.tracks[:, :LINEAR] += (counts.cumsum() - counts).take(_KINDS[:LINEAR])
        if self.moves.any():
            kinds = list(zip(animation.value_curves, _DEFAULTS, strict=True))
            rotations = Curves.joined(kinds.pop(_ROTATION))
            self.curves = Curves.joined([curves for pair in kinds for curves in pair]), rotations


def from_samples(linear: Array, rotations: Array) -> Array:
    """(n, 6, 4) values, from the (n, LINEAR, 3) and (n, 2, 4) samples of n parts' tracks."""
    samples = linear[:, :1], linear[:, 1:2], linear[:, 2:7], linear[:, 7:9], rotations, linear[:, 9:]
    return _SAMPLED.values(MaterialValues.of(samples))
