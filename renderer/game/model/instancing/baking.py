"""An animation's bones as a table of frames, between which the vertex shader interpolates."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

import renderer as gx
from renderer.arrays import Array, box_of, finite
from renderer.game.model.animation import Animation
from renderer.game.model.curves import SEQUENCE
from renderer.game.model.instancing.bone_chains import BoneChains
from renderer.limits import MAX_BAKED_ANIMATION_BYTES, MAX_BAKED_BYTES, MAX_BAKED_FRAMES

TOLERANCE = 0.003  # of the model's size, at the corners of its box
INSTANT = 5e-5  # milliseconds: half of what a time is rounded to. A jump has a frame this long before it.
SHORTEST = 0.05  # milliseconds; frames that are closer than this get none between them
_MATRIX_BYTES = 48
_MATRICES_AT_ONCE = 1 << 16  # which bounds the memory that baking takes


class Clock(NamedTuple):
    """The frames that follow one clock."""

    period: int  # as in `Curves.periods`
    times: Array  # of the frames, in milliseconds
    first_row: int
    columns: int  # how many matrices a frame has


class BakedPoses(NamedTuple):
    """The buffer holds each clock's frames in turn, at three rows a matrix, and then the chains.

    Row `chains + bone` is (its first link's row, its number of links). A link is (the flags that it applies,
    its clock, its row in the first frame, the rows of a frame).
    """

    buffer: gx.Buffer
    clocks: list[Clock]
    chains: int
    plain: Array  # for each bone, whether its matrix is simply its column on the sequence's clock

    @property
    def poses(self) -> Array:
        """(frames + 1, bones, 3, 4) on the sequence's clock. The last frame comes twice."""
        _, times, _, columns = self.clocks[0]
        rows = self.buffer.rows[: (len(times) + 1) * columns * 3]
        return rows.reshape(len(times) + 1, columns, 3, 4)[:, : len(self.plain)]

    def plain_bone(self, bone: int, moments: Array) -> Array:
        """(moments, 3, 4), as the shader works them out."""
        times, poses = self.clocks[0].times, self.poses[:, bone]
        part, frames = np.modf(np.interp(moments, times, np.arange(len(times))))
        before, after = (poses[frames.astype(np.intp) + step] for step in (0, 1))
        matrices: Array = before + (after - before) * part[:, None, None]
        return matrices


_baked: WeakKeyDictionary[Animation, BakedPoses | None] = WeakKeyDictionary()


def baked(animation: Animation, mesh: gx.Mesh) -> BakedPoses | None:
    """Made once and freed with the animation. None where it is past the limits, or has no chains."""
    if animation not in _baked:
        _baked[animation] = _bake(animation, finite(mesh.vertices["position"]))
    return _baked[animation]


def _bake(animation: Animation, positions: Array) -> BakedPoses | None:
    chains, skeleton = BoneChains(animation), animation.skeleton
    if not chains.possible:
        return None
    # A model of emitters alone has no vertices, and a yard stands for its size.
    low, high = box_of(positions) if len(positions) else np.eye(2, 1) * -np.ones(3)
    allowed = min(MAX_BAKED_ANIMATION_BYTES, MAX_BAKED_BYTES - skeleton.baked_bytes)
    clocks, tables, rows = [], [], 0
    for period in chains.clocks:
        columns = len(chains.columns(period)) + (len(chains.plain) if period == SEQUENCE else 0)
        room = (allowed - 16 * rows) // (_MATRIX_BYTES * columns) - 1
        sample = partial(_in_pieces, partial(chains.matrices, period), len(chains.plain) + len(chains.links))
        # The columns of bones that are not plain are never read, so they need not be right.
        watched = np.pad(
            chains.plain[: columns if period == SEQUENCE else 0], (0, columns), constant_values=True
        )
        errors = partial(_errors, watched[:columns], low, high)
        frames = _frames(_key_times(animation, period), sample, errors, min(room, MAX_BAKED_FRAMES))
        if frames is None:
            return None
        times, matrices = frames
        clocks.append(Clock(period, times, rows, columns))
        tables += [matrices.reshape(-1, 4), matrices[-1].reshape(-1, 4)]
        rows += (len(times) + 1) * columns * 3
    buffer = gx.Buffer(np.concatenate([*tables, _chain_rows(chains, clocks, rows)]))
    skeleton.baked_bytes += buffer.rows.nbytes
    return BakedPoses(buffer, clocks, rows, chains.plain)


def _key_times(animation: Animation, period: int) -> Array:
    """Where a clock needs frames in any case: at its ends, at every key, and just before every jump."""
    end = animation.period if period == SEQUENCE else period - INSTANT
    found = [curves.key_times(curves.periods == period) for curves in animation.bone_curves]
    times = np.concatenate([*(keys for keys, _ in found), *(jumps - INSTANT for _, jumps in found)])
    return np.unique(np.concatenate([[0, end], times]).clip(0, end)) if len(times) else np.zeros(1)


def _frames(
    times: Array, sample: Callable[[Array], Array], errors: Callable[[Array], Array], most: int
) -> tuple[Array, Array] | None:
    """Times and matrices, with each gap halved until its middle is true enough. None if too many."""
    if len(times) > most:
        return None
    matrices = sample(times)
    gaps = np.arange(len(times) - 1)
    while len(gaps := gaps[times[gaps + 1] - times[gaps] > SHORTEST]):
        middles = (times[gaps] + times[gaps + 1]) / 2
        true = sample(middles)
        wrong = errors(true - (matrices[gaps] + matrices[gaps + 1]) / 2) > TOLERANCE
        gaps = gaps[wrong]
        if len(times) + len(gaps) > most:
            return None
        times = np.insert(times, gaps + 1, middles[wrong])
        matrices = np.insert(matrices, gaps + 1, true[wrong], axis=0)
        gaps = ((gaps + np.arange(len(gaps)))[:, None] + (0, 1)).ravel()
    return times, matrices


@np.errstate(all="ignore")
def _errors(watched: Array, low: Array, high: Array, differences: Array) -> Array:
    """For each frame, a bound on how far any point of the box is moved, as a share of its longest side."""
    rows = differences.reshape(len(differences), -1, 4)  # one large product would wake BLAS's threads
    middle, half = (np.pad(each / 2, (0, 1)).astype(np.float32) for each in (high + low, high - low))
    middle[3] = 1
    along = (abs(rows @ middle) + abs(rows) @ half).reshape(differences.shape[:3])
    squares = np.einsum("fci,fci->fc", along, along)[:, watched]
    errors: Array = np.sqrt(squares.max(axis=1, initial=0)) / ((high - low).max() or 1)
    return errors


def _in_pieces(sample: Callable[[Array], Array], matrices: int, times: Array) -> Array:
    step = max(_MATRICES_AT_ONCE // matrices, 16)
    return np.concatenate([sample(times[start : start + step]) for start in range(0, len(times), step)])


def _chain_rows(chains: BoneChains, clocks: list[Clock], first_row: int) -> Array:
    bone_count, places = len(chains.plain), {}
    for index, clock in enumerate(clocks):
        numbers = chains.columns(clock.period)
        for column, number in enumerate(numbers, clock.columns - len(numbers)):
            places[number] = chains.flags(number), index, clock.first_row + 3 * column, 3 * clock.columns
    heads, links = [], list[tuple[int, ...]]()
    for bone in range(bone_count):
        plain = [(0, 0, 3 * bone, 3 * clocks[0].columns)]
        chain = plain if chains.plain[bone] else [places[number] for number in chains.chains[bone]]
        heads.append((first_row + bone_count + len(links), len(chain), 0, 0))
        links += chain
    return np.array(heads + links, np.float32)
