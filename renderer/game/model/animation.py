"""One sequence of a model, which gives its bones and its materials' values at any time."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

import renderer as gx
from renderer.arrays import Array
from renderer.caches import BoundedCache
from renderer.files.search import Search
from renderer.formats.m2.model import M2
from renderer.formats.m2.tracks import Keys, KeyType, bone_rotation
from renderer.game.model.curves import Curves
from renderer.game.model.keyframes import Keyframes
from renderer.game.model.skeleton import BILLBOARD, Skeleton, about

ZERO, ONE, IDENTITY_ROTATION = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0), (0.0, 0.0, 0.0, 1.0)
VALUE_DEFAULTS = ONE, (1.0,), (1.0,), ZERO, IDENTITY_ROTATION, ONE  # for each of `Animation.value_curves`
TEXTURE_CENTRE = np.array([[0.5, 0.5, 0.0]])


class MaterialValues(NamedTuple):
    """The model's animated colours, alphas, texture weights and texture matrices at one time.

    For an array of times, each of these has that array's shape as its leading axes.
    """

    colors: Array  # (n, 3)
    alphas: Array  # (n,)
    weights: Array  # (n,)
    transforms: Array  # (n, 4, 4)

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, values: Iterable[Array]) -> "MaterialValues":
        """From the values of `Animation.value_curves`."""
        colors, alphas, weights, translations, rotations, scales = values
        matrices = about(TEXTURE_CENTRE, rotations, scales)
        # Unlike a bone, a texture is moved first, and then scaled and turned.
        matrices[..., :3, 3] += np.einsum("...ij,...j->...i", matrices[..., :3, :3], translations)
        return cls(colors.clip(0, 16), alphas[..., 0], weights[..., 0], matrices.clip(-1e30, 1e30))


class HeldBones(NamedTuple):
    """Bones that keep one pose whatever plays, as the fingers round a weapon do."""

    bones: Array  # a mask
    values: list[Array]  # the translations, rotations and scales of all bones


class Animation:
    """A `time` is in seconds. If it is an array, its shape gives the result's leading axes."""

    def __init__(
        self, m2: M2, skeleton: Skeleton, number: int, search: Search, held: HeldBones | None = None
    ) -> None:
        self._keys, self.path = Keyframes(m2, number, search), search.file
        self.period = self._keys.sequence.duration  # in milliseconds
        # A sequence that is borrowed from a parent skeleton turns the bones about the parent's pivots.
        self.skeleton = Skeleton(self._keys.bones, m2.depths) if self._keys.sequence.inherited else skeleton
        self.bone_curves: tuple[Curves, ...] = _movement(self._keys.of_bones, bone_rotation(m2))
        if held:
            pairs = zip(self.bone_curves, held.values, strict=True)
            self.bone_curves = tuple(curves.held(held.bones, values) for curves, values in pairs)
        self.value_curves = (
            self.curves(m2.colors["color"], KeyType.VECTOR, ONE),
            self.curves(m2.colors["alpha"], KeyType.FRACTION, [1]),
            self.curves(m2.weights["weight"], KeyType.FRACTION, [1]),
            *_movement(
                lambda field, kind: self._keys.of_model(m2.transforms[field], kind), KeyType.QUATERNION
            ),
        )
        # The paths of the bones that carry effects, by bone and loop. An edit of an effect finds them here.
        self.bone_samples = BoundedCache[tuple[int, float], Any](64)
        every = (*self.bone_curves, *self.value_curves)
        self.reshapes = any(curves.moves for curves in (*self.bone_curves, *self.value_curves[:3]))
        # If only global sequences move anything, the longest of them is the loop.
        own = self.period if any(curves.follows_sequence for curves in every) else 0
        self.duration = (own or max(curves.longest_loop for curves in every)) / 1000

    @cached_property
    def leaves_rest(self) -> bool:
        """Whether any bone is ever anywhere but at rest. If none is, the model is drawn without bones."""
        translations, rotations, scales = self.bone_curves
        return bool(
            any(curves.moves for curves in self.bone_curves)
            or (self.skeleton.flags & BILLBOARD).any()
            or translations.constant.any()
            or rotations.constant[:, :3].any()
            or (scales.constant != 1).any()
        )

    def curves(self, tracks: Array, kind: KeyType, default: ArrayLike) -> Curves:
        return Curves(self._keys.of_model(tracks, kind), default)

    def sample(self, curves: Curves, time: ArrayLike) -> Array:
        clock = milliseconds(time)
        return curves.at(moment_in(self.period, clock, once=False), clock)

    @np.errstate(all="ignore")
    def bones(self, time: ArrayLike, facing: Array, once: bool = False) -> Array:
        """(..., bones, 4, 4). `facing` is one rotation for billboards, or one for each time.

        With `once`, the sequence stops at its end, while global sequences run on.
        """
        clock = milliseconds(time)
        moment = moment_in(self.period, clock, once)
        local = self.skeleton.local(*(curves.at(moment, clock) for curves in self.bone_curves))
        return self.skeleton.pose(local, facing)

    def material_values(self, time: ArrayLike) -> MaterialValues:
        clock = milliseconds(time)
        moment = moment_in(self.period, clock, once=False)
        return MaterialValues.of(curves.at(moment, clock) for curves in self.value_curves)

    def attachments_shown(self, time: ArrayLike) -> Array:
        """For each of the model's attachment points, whether what hangs there is shown."""
        shown: Array = self.sample(self.attachment_curves, time)[..., 0] > 0.5
        return shown

    @cached_property
    def attachment_curves(self) -> Curves:
        return Curves(self._keys.of_attachments(), [1])


def milliseconds(time: ArrayLike) -> Array:
    if not (farthest := np.abs(time).max(initial=0)) < 1e12:
        raise gx.GxError(f"times and offsets must be numbers of seconds below 1e12, not {farthest}")
    clock: Array = np.rint(np.multiply(time, 1e7, dtype=float)) / 1e4  # rounded, so that 1.001 s is 1001 ms
    return clock


def moment_in(period: ArrayLike, clock: Array, once: ArrayLike) -> Array:
    """The time within a sequence, in milliseconds: wrapped to its period, or with `once` clamped to it."""
    length = np.maximum(period, 1)
    looped = clock - np.floor(clock / length) * length  # several times as fast as %
    return np.minimum(np.maximum(np.where(once, clock, looped), 0), period)


def _movement(keys: Callable[[str, KeyType], Keys], rotation: KeyType) -> tuple[Curves, Curves, Curves]:
    return (
        Curves(keys("translation", KeyType.VECTOR), ZERO),
        Curves(keys("rotation", rotation), IDENTITY_ROTATION),
        Curves(keys("scale", KeyType.VECTOR), ONE),
    )
