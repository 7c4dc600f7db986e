"""The instances that one frame shows, each at its moment and in its pose, with all that is attached."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

import renderer as gx
from renderer.arrays import Array
from renderer.game.model.animation import milliseconds, moment_in
from renderer.game.model.batch_material import FULL
from renderer.game.model.curves import mixed
from renderer.game.model.instancing.animated_model import AnimatedModel
from renderer.game.model.instancing.draw_data import (
    CLOCKS_ROW,
    COLOR_ROW,
    CPU_POSED,
    MIRRORED,
    PLACE_ROW,
    rejoined,
    split,
)
from renderer.game.model.instancing.library import Library
from renderer.game.model.instancing.table import InstanceTable
from renderer.game.model.skeleton import Skeleton, about, facing, mirrors, posed_under


class VisibleInstances(NamedTuple):
    """Arrays with an entry for each instance that is drawn, and for each model that it brings with it."""

    rows: Array  # in the table of instances; an attached model has its holder's
    prototypes: Array  # numbers in the library
    matrices: Array
    data: Array  # the first rows of its draws' data
    variants: Array
    faded: Array  # whether its alpha is below 1
    moments: Array  # in milliseconds, as for `Curves`
    clocks: Array
    # 0 for an instance itself, -1 for a particle, and else the attachment points that lead to it, as digits.
    attachment_paths: Array


class Blends(NamedTuple):
    """Arrays with an entry for each visible instance that is between two animations."""

    members: Array  # places among the visible instances
    prototypes: Array  # what it comes from
    moments: Array
    weights: Array  # of what it goes to


class Poses(NamedTuple):
    """The bones of those instances of one prototype that are posed on the CPU for this frame."""

    prototype: int
    members: Array  # places among the visible instances
    bones: Array  # (members, bones, 4, 4)


NO_BLENDS = Blends(*[np.zeros(0, np.intp)] * 4)


def at_time(
    library: Library, table: InstanceTable, rows: Array, time: float | Array
) -> tuple[VisibleInstances, Blends]:
    """These rows of the table at a time. Rows that each have a time of their own do not blend."""
    (numbers, moments, clocks), blends = _playing(library, table, rows, time), NO_BLENDS
    if isinstance(time, float | int) and time < table.blends_end:
        changes, lengths = (table.settings[field][rows] for field in ("change", "blend"))
        changing = np.flatnonzero(time < changes + lengths)
        before = table.settings["before"][rows[changing]]
        weights = (time - changes[changing]) / lengths[changing]
        periods = library.rows.periods[before["prototype"]]
        earlier = moment_in(periods, milliseconds(time + before["offset"]), before["once"])
        begun, waiting = weights > 0, changing[~(weights > 0)]
        numbers[waiting], moments[waiting] = before["prototype"][~begun], earlier[~begun]
        blends = Blends(changing[begun], before["prototype"][begun], earlier[begun], weights[begun])
    taken = (
        column.take(rows, axis=0) for column in (table.matrices, table.data, table.variants, table.faded)
    )
    return VisibleInstances._make(
        (rows, numbers, *taken, moments, clocks, np.zeros(len(rows), np.int64))
    ), blends


def baked_frames(library: Library, table: InstanceTable, rows: Array, time: float) -> Array:
    """The place and clock rows of the data of instances that are baked and do not blend."""
    data = table.data.take(rows, axis=0)
    _write_frames(library, data, slice(None), *_playing(library, table, rows, time))
    return data[:, PLACE_ROW:]


def _playing(
    library: Library, table: InstanceTable, rows: Array, time: float | Array
) -> tuple[Array, Array, Array]:
    """Each one's prototype, moment and clock, in the animation that it was last given."""
    numbers, times = table.prototypes.take(rows), time + table.offsets.take(rows)
    clocks = own = milliseconds(times)
    if table.any_shifted:
        clocks = milliseconds(times + table.shifts.take(rows))
    return numbers, moment_in(library.rows.periods.take(numbers), own, table.once.take(rows)), clocks


def posed(
    library: Library,
    visible: VisibleInstances,
    blends: Blends,
    camera: gx.Camera,
    *,
    bake: bool,
    hiding: bool = True,
) -> tuple[VisibleInstances, list[Poses]]:
    """Add the attached models, and give each model its baked frames or else its bones.

    Without `hiding`, an attached model is added even while its holder's animation hides it.
    """
    generations, every, count = [], list[Poses](), 0
    while True:
        if bake:
            _look_up_frames(library, visible)
        on_cpu = library.rows.posed.take(visible.prototypes)
        if bake:
            on_cpu &= ~library.rows.baked.take(visible.prototypes)
        on_cpu[blends.members] = library.rows.have_bones.take(visible.prototypes[blends.members])
        poses = list(_pose(library, visible, on_cpu.nonzero()[0], blends, camera)) if on_cpu.any() else []
        generations.append(visible)
        every += [each._replace(members=each.members + count) for each in poses]
        count += len(visible.rows)
        if not (children := list(_attached(library, visible, poses, camera, hiding))):
            return joined(generations), every
        visible, blends = joined(children), NO_BLENDS


def _look_up_frames(library: Library, visible: VisibleInstances) -> None:
    if library.rows.unbaked.take(visible.prototypes).any():
        library.bake(visible.prototypes)
    if len(some := library.rows.baked.take(visible.prototypes).nonzero()[0]):
        playing = (column.take(some) for column in (visible.prototypes, visible.moments, visible.clocks))
        _write_frames(library, visible.data, some, *playing)


def _write_frames(
    library: Library, data: Array, some: Array | slice, numbers: Array, moments: Array, clocks: Array
) -> None:
    lengths = library.rows.clock_lengths.take(numbers, axis=0)
    data[some, PLACE_ROW, 3] = library.frames(numbers, 0, moments / lengths[:, 0])
    if lengths[:, 1].any():
        which, clock = lengths[:, 1:].nonzero()
        periods, frames = lengths[which, clock + 1], np.zeros((len(numbers), 4), np.float32)
        frames[which, clock] = library.frames(numbers[which], clock + 1, clocks[which] % periods / periods)
        data[some, CLOCKS_ROW] = frames


def _pose(
    library: Library, visible: VisibleInstances, on_cpu: Array, blends: Blends, camera: gx.Camera
) -> Iterator[Poses]:
    """Keys are sampled once for each animation, and bones are posed once for each skeleton."""
    visible.variants[on_cpu] |= CPU_POSED
    blend_numbers = np.full(len(visible.rows), -1)
    blend_numbers[blends.members] = np.arange(len(blends.members))
    by_skeleton: dict[Skeleton, list[tuple[int, Array]]] = {}
    for model, members in groups_of(visible.prototypes[on_cpu]):
        by_skeleton.setdefault(library.model(model).animation.skeleton, []).append((model, on_cpu[members]))
    for skeleton, groups in by_skeleton.items():
        members = np.concatenate([some for _, some in groups])
        playing = visible.prototypes[members], visible.moments[members], visible.clocks[members]
        if len(both := (blend_numbers[members] >= 0).nonzero()[0]):
            values = _blended(
                library, *playing, both, Blends(*(each[blend_numbers[members[both]]] for each in blends))
            )
        else:
            values = _movements(library, *playing)
        bones = skeleton.pose(skeleton.local(*values), facing(camera.view @ visible.matrices[members]))
        for model, some in groups:
            yield Poses(model, some, bones[: len(some)])
            bones = bones[len(some) :]


def _movements(library: Library, models: Array, moments: Array, clocks: Array) -> list[Array]:
    """Each one's (bones, k) translations, rotations and scales. The models share their bones."""
    values = [
        np.empty((len(models), *each.constant.shape), np.float32)
        for each in library.model(models[0]).animation.bone_curves
    ]
    for model, members in groups_of(models):
        for value, curves in zip(values, library.model(model).animation.bone_curves, strict=True):
            value[members] = curves.at(moments[members], clocks[members])
    return values


def _blended(
    library: Library, models: Array, moments: Array, clocks: Array, both: Array, blends: Blends
) -> list[Array]:
    """As `_movements`, where `both` are between two animations. Both ends are sampled in one go."""
    ends = (models, blends.prototypes), (moments, blends.moments), (clocks, clocks[both])
    values, count = _movements(library, *map(np.concatenate, ends)), len(models)
    for each in values:
        each[both] = mixed(_unit(each[count:]), _unit(each[both]), blends.weights[:, None, None])
    return [each[:count] for each in values]


def _unit(values: Array) -> Array:
    """Rotations at length 1, which mixing needs; other values as they are."""
    if values.shape[-1] != 4:
        return values
    unit: Array = values / np.sqrt(np.maximum(np.einsum("...i,...i->...", values, values), 1e-30))[..., None]
    return unit


def _attached(
    library: Library, visible: VisibleInstances, poses: list[Poses], camera: gx.Camera, hiding: bool
) -> Iterator[VisibleInstances]:
    """What is attached to the visible instances. It takes its holder's clock, tint, light and fog."""
    holders = library.rows.have_attached.take(visible.prototypes).nonzero()[0]
    for number, members in groups_of(visible.prototypes[holders]):
        holder, members = library.model(number), holders[members]
        points = holder.points
        joints = _joints(
            holder, visible, members, [each for each in poses if each.prototype == number], camera
        )
        holder_transforms = rejoined(visible.matrices[members], visible.data[members, PLACE_ROW, :3])
        transforms = holder_transforms[:, None] @ joints @ holder.child_transforms
        switches = holder.animation.attachment_curves.at(visible.moments[members], visible.clocks[members])
        which, point = ((switches[:, [point.number for point in points], 0] > 0.5) | (not hiding)).nonzero()
        child = carried(
            visible, members[which], np.array(holder.child_numbers)[point], transforms[which, point]
        )
        child.data[:, COLOR_ROW, 3] *= library.rows.opacities[child.prototypes]
        child.attachment_paths[:] = (
            child.attachment_paths * 128 + np.array([each.number + 1 for each in points])[point]
        )
        child.faded[:] = ~(child.data[:, COLOR_ROW, 3] >= FULL)
        child.moments[:] = moment_in(library.rows.periods[child.prototypes], child.clocks, False)
        yield child


def carried(
    visible: VisibleInstances, holders: Array, prototypes: Array | int, transforms: Array
) -> VisibleInstances:
    """Models that some visible instances bring with them. Each starts with all else that its holder has."""
    copies = VisibleInstances(*(column.take(holders, axis=0) for column in visible))
    copies.prototypes[:] = prototypes
    copies.matrices[:], copies.data[:, PLACE_ROW, :3] = split(transforms)
    copies.variants[:] &= ~np.uint8(MIRRORED | CPU_POSED)
    copies.variants[:] |= mirrors(copies.matrices) * np.uint8(MIRRORED)
    return copies


def _joints(
    holder: AnimatedModel, visible: VisibleInstances, members: Array, poses: list[Poses], camera: gx.Camera
) -> Array:
    """(members, points, 4, 4): the bone of each point that has a model on it."""
    skeleton, moments = holder.animation.skeleton, visible.moments[members]
    joints = np.tile(np.eye(4), (len(members), len(holder.points), 1, 1))
    for n, point in enumerate(holder.points if holder.poses else ()):
        # The nearest plain bone is baked. The few below it are posed here.
        bone, below = point.bone, list[int]()
        while holder.poses and bone >= 0 and not holder.poses.plain[bone]:
            bone, below = skeleton.parents[bone], [bone, *below]
        if holder.poses and bone >= 0:
            joints[:, n, :3] = holder.poses.plain_bone(bone, moments)
        if below:
            tracks, pivots = np.tile(below, (len(members), 1)), skeleton.pivots[below]
            curves, towards = holder.animation.bone_curves, facing(camera.view @ visible.matrices[members])
            translations, rotations, scales = (
                each.pick(tracks, moments, visible.clocks[members]) for each in curves
            )
            local = about(pivots, rotations, scales)
            local[..., :3, 3] += translations
            for k, flags in enumerate(skeleton.flags[below]):
                joints[:, n] = posed_under(flags, joints[:, n], local[:, k], pivots[k], towards)
    bones = np.array([point.bone for point in holder.points])
    for each in poses:
        joints[np.ix_(members.searchsorted(each.members), bones >= 0)] = each.bones[:, bones[bones >= 0]]
    return joints


def groups_of(numbers: Array) -> Iterator[tuple[int, Array]]:
    """Each distinct number, with the places where it stands."""
    for number in np.bincount(numbers).nonzero()[0].tolist():
        yield number, (numbers == number).nonzero()[0]


def joined(parts: list[VisibleInstances]) -> VisibleInstances:
    """The models of all the parts in turn."""
    return parts[0] if len(parts) == 1 else VisibleInstances(*map(np.concatenate, zip(*parts, strict=True)))
