"""The placements that one frame shows, each at its moment and in its pose, with all that hangs on them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

import renderer as gx
from renderer.formats.m2.arrays import Array
from renderer.game.model.animation import milliseconds, moment_in
from renderer.game.model.batch_material import FULL
from renderer.game.model.curves import mixed
from renderer.game.model.instancing.animated_model import AnimatedModel
from renderer.game.model.instancing.draw_data import (
    CARRIED,
    CLOCKS_ROW,
    COLOR_ROW,
    MIRRORED,
    PLACE_ROW,
    rejoined,
    split,
)
from renderer.game.model.instancing.library import ModelLibrary, ModelTable
from renderer.game.model.instancing.table import PlacementTable
from renderer.game.model.skeleton import Skeleton, about, facing, mirrors, posed_under


class Shown(NamedTuple):
    """Arrays with an entry for each model that is drawn."""

    rows: Array  # in the placement table; an attached model has its holder's
    models: Array  # numbers in the library
    matrices: Array
    data: Array  # the first rows of its draws' data
    variants: Array
    faded: Array  # whether its tint's alpha is below 1
    moments: Array  # in milliseconds, as for `Curves`
    clocks: Array
    lineages: Array  # 0 for a placement; else a number for where on it the model hangs, or -1 for a particle


class Blends(NamedTuple):
    """Arrays with an entry for each shown model that is between two animations."""

    shown: Array
    models: Array  # what it comes from
    moments: Array
    weights: Array  # of what it goes to


class Poses(NamedTuple):
    """The bones of those of one animated model that are posed for this very frame."""

    model: int
    shown: Array
    bones: Array  # (shown, bones, 4, 4)


NO_BLENDS = Blends(*[np.zeros(0, np.intp)] * 4)


def timed(placements: PlacementTable, rows: Array, periods: Array, time: float) -> tuple[Shown, Blends]:
    """These rows of the table at a time. `periods` is the length of each animated model's sequence."""
    (models, moments, clocks), blends = _playing(placements, rows, periods, time), NO_BLENDS
    if time < placements.settled:
        changes, lengths = (placements.settings[field][rows] for field in ("change", "blend"))
        changing = np.flatnonzero(time < changes + lengths)
        before = placements.settings["before"][rows[changing]]
        weights = (time - changes[changing]) / lengths[changing]
        earlier = moment_in(periods[before["model"]], milliseconds(time + before["offset"]), before["once"])
        begun = weights > 0
        models[changing[~begun]], moments[changing[~begun]] = before["model"][~begun], earlier[~begun]
        blends = Blends(changing[begun], before["model"][begun], earlier[begun], weights[begun])
    columns = placements.matrices, placements.data, placements.variants, placements.faded
    taken = (column.take(rows, axis=0) for column in columns)
    return Shown._make((rows, models, *taken, moments, clocks, np.zeros(len(rows), np.int64))), blends


def frames_of(library: ModelLibrary, placements: PlacementTable, rows: Array, time: float) -> Array:
    """The first rows of data of placements that are baked and do not blend, with their frames at a time."""
    data = placements.data.take(rows, axis=0)
    _write_frames(library.table, data, slice(None), *_playing(placements, rows, library.table.periods, time))
    return data


def _playing(
    placements: PlacementTable, rows: Array, periods: Array, time: float
) -> tuple[Array, Array, Array]:
    """Each one's model, moment and clock, in the animation that it was last given."""
    models, times = placements.models.take(rows), time + placements.offsets.take(rows)
    clocks = own = milliseconds(times)
    if placements.shifted:
        clocks = milliseconds(times + placements.shifts.take(rows))
    return models, moment_in(periods.take(models), own, placements.once.take(rows)), clocks


def posed(
    library: ModelLibrary, shown: Shown, blends: Blends, camera: gx.Camera, *, bake: bool
) -> tuple[Shown, list[Poses]]:
    """Add the attached models, and give each model its baked frames or else its bones."""
    generations, every, count = [], list[Poses](), 0
    while True:
        if bake:
            _look_up_frames(library, shown)
        carried = library.table.posed.take(shown.models)
        if bake:
            carried &= ~library.table.baked.take(shown.models)
        carried[blends.shown] = library.table.have_bones.take(shown.models[blends.shown])
        poses = list(_pose(library, shown, carried.nonzero()[0], blends, camera)) if carried.any() else []
        generations.append(shown)
        every += [each._replace(shown=each.shown + count) for each in poses]
        count += len(shown.rows)
        if not (children := list(_attached(library, shown, poses, camera))):
            return joined(generations), every
        shown, blends = joined(children), NO_BLENDS


def _look_up_frames(library: ModelLibrary, shown: Shown) -> None:
    if (unbaked := library.table.unbaked.take(shown.models)).any():
        library.bake(shown.models[unbaked])
    if len(some := library.table.baked.take(shown.models).nonzero()[0]):
        playing = (column.take(some) for column in (shown.models, shown.moments, shown.clocks))
        _write_frames(library.table, shown.data, some, *playing)


def _write_frames(
    table: ModelTable, data: Array, some: Array | slice, models: Array, moments: Array, clocks: Array
) -> None:
    data[some, PLACE_ROW, 3] = table.frames(models, 0, moments)
    if table.global_periods.any():
        periods = table.global_periods.take(models, axis=0)
        which, clock = periods.nonzero()
        frames = np.zeros(periods.shape, np.float32)
        frames[which, clock] = table.frames(models[which], clock + 1, clocks[which] % periods[which, clock])
        data[some, CLOCKS_ROW] = frames


def _pose(
    library: ModelLibrary, shown: Shown, carried: Array, blends: Blends, camera: gx.Camera
) -> Iterator[Poses]:
    """Keys are sampled once for each animation, and bones are posed once for each skeleton."""
    shown.variants[carried] |= CARRIED
    blend_numbers = np.full(len(shown.rows), -1)
    blend_numbers[blends.shown] = np.arange(len(blends.shown))
    by_skeleton: dict[Skeleton, list[tuple[int, Array]]] = {}
    for model, members in groups_of(shown.models[carried]):
        by_skeleton.setdefault(library[model].animation.skeleton, []).append((model, carried[members]))
    for skeleton, groups in by_skeleton.items():
        members = np.concatenate([some for _, some in groups])
        playing = shown.models[members], shown.moments[members], shown.clocks[members]
        if len(both := (blend_numbers[members] >= 0).nonzero()[0]):
            values = _blended(
                library, *playing, both, Blends(*(each[blend_numbers[members[both]]] for each in blends))
            )
        else:
            values = _movements(library, *playing)
        bones = skeleton.pose(skeleton.local(*values), facing(camera.view @ shown.matrices[members]))
        for model, some in groups:
            yield Poses(model, some, bones[: len(some)])
            bones = bones[len(some) :]


def _movements(library: ModelLibrary, models: Array, moments: Array, clocks: Array) -> list[Array]:
    """Each one's (bones, k) translations, rotations and scales. The models share their bones."""
    values = [
        np.empty((len(models), *each.constant.shape), np.float32)
        for each in library[models[0]].animation.bone_curves
    ]
    for model, members in groups_of(models):
        for value, curves in zip(values, library[model].animation.bone_curves, strict=True):
            value[members] = curves.at(moments[members], clocks[members])
    return values


def _blended(
    library: ModelLibrary, models: Array, moments: Array, clocks: Array, both: Array, blends: Blends
) -> list[Array]:
    """As `_movements`, where `both` are between two animations. Both ends are sampled in one go."""
    ends = (models, blends.models), (moments, blends.moments), (clocks, clocks[both])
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


def _attached(library: ModelLibrary, shown: Shown, poses: list[Poses], camera: gx.Camera) -> Iterator[Shown]:
    """What hangs on the shown models. It takes its holder's clock, tint, light and fog."""
    hosts = library.table.hosts.take(shown.models).nonzero()[0]
    for number, members in groups_of(shown.models[hosts]):
        host, members = library[number], hosts[members]
        points = host.points
        joints = _joints(host, shown, members, poses, camera)
        holders = rejoined(shown.matrices[members], shown.data[members, PLACE_ROW, :3])
        transforms = holders[:, None] @ joints @ host.hangers
        switches = host.animation.attachment_curves.at(shown.moments[members], shown.clocks[members])
        which, point = (switches[:, [point.number for point in points], 0] > 0.5).nonzero()
        child = Shown(*(column.take(members[which], axis=0) for column in shown))
        child.models[:] = np.array([each.number for each in host.children])[point]
        child.matrices[:], child.data[:, PLACE_ROW, :3] = split(transforms[which, point])
        child.data[:, COLOR_ROW, 3] *= library.table.opacities[child.models]
        child.lineages[:] = child.lineages * 128 + np.array([each.number + 1 for each in points])[point]
        child.faded[:] = ~(child.data[:, COLOR_ROW, 3] >= FULL)
        child.variants[:] = (
            child.variants & ~np.uint8(MIRRORED | CARRIED) | mirrors(child.matrices) * MIRRORED
        )
        child.moments[:] = moment_in(library.table.periods[child.models], child.clocks, False)
        yield child


def _joints(
    host: AnimatedModel, shown: Shown, members: Array, poses: list[Poses], camera: gx.Camera
) -> Array:
    """(members, points, 4, 4): the bone of each point that has a model on it."""
    skeleton, moments = host.animation.skeleton, shown.moments[members]
    joints = np.tile(np.eye(4), (len(members), len(host.points), 1, 1))
    for n, point in enumerate(host.points if host.poses else ()):
        # The nearest plain bone is baked. The few below it are posed here.
        bone, below = point.bone, list[int]()
        while host.poses and bone >= 0 and not host.poses.plain[bone]:
            bone, below = skeleton.parents[bone], [bone, *below]
        if host.poses and bone >= 0:
            joints[:, n, :3] = host.poses.plain_bone(bone, moments)
        if below:
            tracks, pivots = np.tile(below, (len(members), 1)), skeleton.pivots[below]
            curves, towards = host.animation.bone_curves, facing(camera.view @ shown.matrices[members])
            translations, rotations, scales = (
                each.pick(tracks, moments, shown.clocks[members]) for each in curves
            )
            local = about(pivots, rotations, scales)
            local[..., :3, 3] += translations
            for k, flags in enumerate(skeleton.flags[below]):
                joints[:, n] = posed_under(flags, joints[:, n], local[:, k], pivots[k], towards)
    bones = np.array([point.bone for point in host.points])
    for each in poses:
        if each.model == host.number:
            joints[np.ix_(members.searchsorted(each.shown), bones >= 0)] = each.bones[:, bones[bones >= 0]]
    return joints


def groups_of(numbers: Array) -> Iterator[tuple[int, Array]]:
    """Each distinct number, with the places where it stands."""
    for number in np.bincount(numbers).nonzero()[0].tolist():
        yield number, (numbers == number).nonzero()[0]


def joined(parts: list[Shown]) -> Shown:
    """The models of all the parts in turn."""
    return parts[0] if len(parts) == 1 else Shown(*map(np.concatenate, zip(*parts, strict=True)))
