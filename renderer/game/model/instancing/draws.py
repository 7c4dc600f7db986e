"""From a frame's posed instances to its layers: a draw for each part, sorted as a whole."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from types import EllipsisType

import numpy as np

import renderer as gx
from renderer.arrays import Array, rows_in_spans, run_edges
from renderer.game.model.batch_material import FULL
from renderer.game.model.instancing import draw_data as rows
from renderer.game.model.instancing.bounds import UNBOUNDED
from renderer.game.model.instancing.draw_data import CPU_POSED, FADING, INTERIOR, OWN_LIGHT, WIDE
from renderer.game.model.instancing.effects import FrameEffects
from renderer.game.model.instancing.library import Library
from renderer.game.model.instancing.posing import Poses, VisibleInstances
from renderer.game.model.instancing.prototypes import BLENDED, HIDDEN, STAGE_SHIFT, stages
from renderer.game.model.instancing.regrouping import regrouped
from renderer.game.model.instancing.table import InstanceTable, moved_spheres
from renderer.game.model.skinned_mesh import placed
from renderer.scene.frame import Frame
from renderer.scene.layer import Phase

_SHORT_LIST = 1024  # of draws. Up to here, rows of data that go unread cost less than another list.
_FEW_CHANGES = 96  # of state among blended draws. Up to here, regrouping them costs more than it saves.
_FEW_ADDITIVE = 32  # draws that only add light. Up to here, they are sorted like any others.
_PHASE_STARTS = np.array([BLENDED, HIDDEN], np.uint8) << STAGE_SHIFT


class FrameDraws:
    """Arrays with an entry for each part of each visible instance, in the order of the instances.

    `owners` has each draw's instance. Where a method takes `draws`, they are places in these arrays.
    """

    def __init__(
        self,
        library: Library,
        table: InstanceTable,
        visible: VisibleInstances,
        poses: Sequence[Poses] = (),
        effects: FrameEffects | None = None,
    ) -> None:
        self._library, self._table, self._visible = library, table, visible
        self._poses, self._effects, self._orders = poses, effects, np.zeros(0, np.float32)
        prototypes, numbers = library.rows, visible.prototypes
        counts = prototypes.part_counts.take(numbers)
        self._first_draws = counts.cumsum() - counts
        self.owners = np.arange(len(counts)).repeat(counts)
        self._parts = rows_in_spans(prototypes.first_parts.take(numbers), counts)
        variants = visible.variants | prototypes.wide.take(numbers) * np.uint8(WIDE)
        self._keys = variants.repeat(counts) | library.parts.opaque_stages.take(self._parts)
        self._slots: Array | None = None  # each draw's place in `_values`; -1 for a white and opaque one
        if len(colored := (visible.faded | prototypes.colored.take(numbers)).nonzero()[0]):
            self._color(rows_in_spans(self._first_draws[colored], counts[colored]))

    def layers(self, frame: Frame) -> list[gx.Layer]:
        if (table := self._finish_effects(frame.camera)) is not None:
            self._library.frame_table.update(table)
        phases: tuple[Phase, ...] = "opaque", "blended"
        return [
            self.layer(draws, phase, frame.lighting.interior_fog, frame)
            for phase, lists in zip(phases, self.sorted(frame), strict=True)
            for draws in lists
        ]

    def sorted(self, frame: Frame) -> tuple[list[Array], list[Array]]:
        """The opaque draws and the blended ones, each in order and cut into the lists that they need."""
        keys, parts = self._keys, self._library.parts
        if frame.lighting.interior_fog is ...:
            keys &= ~np.uint8(INTERIOR)
        else:
            keys &= ~(parts.outdoor_fog.take(self._parts) * np.uint8(INTERIOR))
        # A long list is cut where its draws need other rows of data.
        cutting = np.uint8(INTERIOR | (WIDE | CPU_POSED) * (len(keys) > _SHORT_LIST))
        sorting = keys & (cutting | ~np.uint8(WIDE | CPU_POSED))
        order = np.lexsort((self._library.ranks()[0].take(self._parts), sorting))
        first_blended, end = sorting.take(order).searchsorted(_PHASE_STARTS)
        opaque, blended = order[:first_blended], order[first_blended:end]
        # Draws that only add light give the same picture in any order, so many of them stay by state.
        if len(blended) and not (
            len(blended) > _FEW_ADDITIVE and parts.additive.take(self._parts.take(blended)).all()
        ):
            blended = self._regrouped(self._far_to_near(np.sort(blended), frame.camera), frame)
        return _cut(opaque, keys.take(opaque) & cutting), _cut(
            blended, keys.take(blended) & cutting & ~np.uint8(WIDE)
        )

    def layer(
        self, draws: Array, phase: Phase, indoors: gx.Fog | EllipsisType | None, frame: Frame | None = None
    ) -> gx.Layer:
        library, keys, owners = self._library, self._keys.take(draws), self.owners.take(draws)
        numbers = library.template_numbers(self._parts.take(draws), keys)
        matrices = self._visible.matrices.take(owners, axis=0)
        return gx.Layer(
            library.templates.take(numbers, matrices, self._data(draws, with_bones=True)),
            fog=indoors if keys[0] & INTERIOR else ...,
            constants=frame.constants if frame else {},
            phase=phase,
            ids=self._table.ids.take(self._visible.rows.take(owners)),
            source=self._table,
        )

    def standalone(self, frame: Frame) -> Iterator[gx.Draw]:
        """The same draws of models, each with its own `bones`. A later frame changes nothing in them."""
        table = self._finish_effects(frame.camera)
        frame_table = self._library.frame_table if table is None else gx.Buffer(table)
        opaque, blended = (np.concatenate([self._parts[:0], *lists]) for lists in self.sorted(frame))
        # A model is drawn before those that are attached to it.
        by_model = np.lexsort((self.owners[opaque], self._keys[opaque] >> STAGE_SHIFT))
        draws = np.concatenate([opaque[by_model], blended])
        bones = {
            member: pose
            for each in self._poses
            for member, pose in zip(each.members.tolist(), each.bones, strict=True)
        }
        data, visible = self._data(draws, with_bones=False), self._visible
        for own, draw, owner in zip(data, draws.tolist(), self.owners.take(draws).tolist(), strict=True):
            model, part = self._library.model(visible.prototypes[owner]), draw - self._first_draws[owner]
            variant, transform = int(self._keys[draw]) % CPU_POSED, visible.matrices[owner]
            if model.parts[part].is_effect:
                made = model.draw if table is None else model.new_draw
                mesh, material = made(part, variant, frame_table)
                yield gx.Draw(mesh, material, transform, data=own)
            else:
                mesh, material, _, first, length = model.draw_for_bones(part, variant)
                section = model.batches[part].batch.section
                pose = model.skinned.bones_for(section, bones[owner]) if owner in bones else None
                yield gx.Draw(mesh, material, transform, first, length, pose, own)

    def _finish_effects(self, camera: gx.Camera) -> Array | None:
        """Sort the particles that ask for it, and give the rows of the frame's table, if it has any."""
        if not self._effects:
            return None
        self._orders = np.zeros(len(self._parts), np.float32)  # for each draw, where its order starts
        for owners, part, starts in self._effects.orders(camera):
            self._orders[self._first_draws[owners] + part] = starts
        return self._effects.frame_table.rows()

    def _color(self, draws: Array) -> None:
        """Work out the material values of these draws, and with them which fade and which are hidden."""
        table, visible, parts, owners = (
            self._library.parts,
            self._visible,
            self._parts[draws],
            self.owners[draws],
        )
        self._values = values = table.values.take(parts, axis=0)
        if len(moving := table.values_move.take(parts).nonzero()[0]):
            some = owners[moving]
            values[moving] = self._library.values(parts[moving], visible.moments[some], visible.clocks[some])
        values[:, 0] *= visible.data[:, rows.COLOR_ROW].take(owners, axis=0)
        alphas, solid = values[:, 0, 3], table.solid.take(parts)
        variants = self._keys[draws] & (1 << STAGE_SHIFT) - 1 | (solid & (alphas < FULL)) * np.uint8(FADING)
        self._keys[draws] = variants | stages(solid, table.layer.take(parts), table.base.take(parts), alphas)
        self._slots = np.full(len(self._parts), -1)
        self._slots[draws] = np.arange(len(draws))

    def _far_to_near(self, draws: Array, camera: gx.Camera) -> Array:
        """Blended draws in the client's order."""
        library, visible, parts, owners = self._library, self._visible, self._parts[draws], self.owners[draws]
        centres = library.centres(parts, visible.moments[owners], visible.clocks[owners])
        for poses, mine, members, own_parts in self._cpu_posed(draws):
            moved = placed(library.model(poses.prototype).extents.rest_centres, poses.bones)
            centres[mine] = moved[members, own_parts]
        matrices = visible.matrices.take(owners, axis=0)
        origins = matrices[:, :3, 3] - camera.eye
        own = _distances(origins + np.einsum("nij,nj->ni", matrices[:, :3, :3], centres), camera)
        if (whole := library.rows.sorted_whole.take(visible.prototypes.take(owners))).any():
            first = np.where(whole, _distances(origins, camera), own)
            return draws[np.lexsort((-own, library.parts.priority.take(parts), -first))]
        return draws[(-own).argsort(kind="stable")]

    def _regrouped(self, draws: Array, frame: Frame) -> Array:
        """Sorted blended draws in an order that gives the same picture with fewer changes of state."""
        library, parts, keys = self._library, self._parts[draws], self._keys[draws]
        # A GPU's driver draws all parts of one state in one call. Elsewhere only equal parts are instanced.
        kinds = parts if frame.software else library.ranks()[1].take(parts)
        kinds = kinds << STAGE_SHIFT | keys & (INTERIOR | rows.MIRRORED | FADING | OWN_LIGHT * frame.software)
        if np.count_nonzero(kinds[1:] != kinds[:-1]) <= _FEW_CHANGES:
            return draws
        owners, is_effect = self.owners[draws], library.parts.is_effect.take(parts)
        library.measure(self._visible.prototypes.take(owners))
        matrices = self._visible.matrices.take(owners, axis=0)
        spheres = moved_spheres(library.parts.spheres.take(parts, axis=0), matrices, is_effect).T
        spheres[:3] = frame.camera.view[:3, :3] @ (spheres[:3] - np.reshape(frame.camera.eye, (3, 1)))
        # Between two animations a model may leave the spheres of both, and a trail leaves its sphere too.
        spheres[3, keys & CPU_POSED > 0] = UNBOUNDED
        if self._effects:
            spheres[3, is_effect & (self._effects.timings[owners, 3] > 0)] = UNBOUNDED
        return draws[regrouped(kinds, library.parts.additive.take(parts), spheres, frame)]

    def _data(self, draws: Array, *, with_bones: bool) -> Array:
        visible, owners = self._visible, self.owners.take(draws)
        data, used = visible.data.take(owners, axis=0), np.bitwise_or.reduce(self._keys.take(draws))
        cpu_posed = self._cpu_posed(draws) if used & CPU_POSED and with_bones else []
        if used & (OWN_LIGHT | WIDE) or cpu_posed:
            width = rows.BONES_ROW if used & WIDE or cpu_posed else rows.VALUES_ROW
            bones = max(
                (self._library.model(each.prototype).palettes.shape[1] for each, *_ in cpu_posed), default=0
            )
            narrow, data = data, np.zeros((len(draws), width + 3 * bones, 4), np.float32)
            data[:, : rows.LIGHT_ROW] = narrow
        if used & OWN_LIGHT:
            data[:, rows.LIGHT_ROW : rows.VALUES_ROW] = self._table.lights.take(
                visible.rows.take(owners), axis=0
            )
        if self._slots is not None:
            slots = self._slots.take(draws)
            values = self._values.take(slots.take(colored := (slots >= 0).nonzero()[0]), axis=0)
            data[colored, rows.COLOR_ROW] = values[:, 0]
            if used & WIDE:
                data[colored, rows.VALUES_ROW : rows.BONES_ROW] = values[:, 1:]
        for poses, mine, members, own_parts in cpu_posed:
            palettes = self._library.model(poses.prototype).palettes[own_parts]
            matrices = poses.bones[members[:, None], palettes, :3].reshape(len(mine), -1, 4)
            data[mine, rows.BONES_ROW : rows.BONES_ROW + matrices.shape[1]] = matrices
        if self._effects and len(
            mine := self._library.parts.is_effect.take(self._parts.take(draws)).nonzero()[0]
        ):
            data[mine, rows.CLOCKS_ROW] = self._effects.timings.take(owners.take(mine), axis=0)
            data[mine, rows.PLACE_ROW, 3] = self._orders.take(draws.take(mine))
        return data

    def _cpu_posed(self, draws: Array) -> list[tuple[Poses, Array, Array, Array]]:
        """For each set of poses: the places in `draws` that have one, which one, and the parts they draw."""
        if not self._poses or not len(places := (self._keys.take(draws) & CPU_POSED).nonzero()[0]):
            return []
        owners, found = self.owners[draws[places]], []
        numbers, own_parts = self._visible.prototypes[owners], draws[places] - self._first_draws[owners]
        for poses in self._poses:
            first, last = poses.members[0], poses.members[-1]
            if len(
                mine := ((numbers == poses.prototype) & (owners >= first) & (owners <= last)).nonzero()[0]
            ):
                found.append((poses, places[mine], poses.members.searchsorted(owners[mine]), own_parts[mine]))
        return found


def _cut(draws: Array, kinds: Array) -> list[Array]:
    """The runs of draws whose kinds are equal."""
    if not kinds.any():
        return [draws] if len(draws) else []
    return [draws[start:end] for start, end in pairwise(run_edges(kinds).tolist())]


def _distances(from_eye: Array, camera: gx.Camera) -> Array:
    """An orthographic camera's rays are parallel, so there it is the depth."""
    if camera.orthographic:
        depths: Array = from_eye @ -camera.view[2, :3]
        return depths
    distances: Array = np.sqrt(np.einsum("ni,ni->n", from_eye, from_eye))
    return distances
