"""From the posed models of a frame to its layers: a draw for each part, sorted as a whole and instanced."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from types import EllipsisType

import numpy as np

import renderer as gx
from renderer.formats.m2.arrays import Array
from renderer.game.model.batch_material import FULL
from renderer.game.model.draw_order import BLENDED
from renderer.game.model.instancing import draw_data as rows
from renderer.game.model.instancing.bounds import UNBOUNDED
from renderer.game.model.instancing.draw_data import CARRIED, FADING, INTERIOR, OWN_LIGHT, PAINTED
from renderer.game.model.instancing.effects import ShownEffects
from renderer.game.model.instancing.library import ModelLibrary
from renderer.game.model.instancing.posing import Poses, Shown
from renderer.game.model.instancing.prototypes import HIDDEN, STAGE_SHIFT, stages
from renderer.game.model.instancing.regrouping import regrouped, spans
from renderer.game.model.instancing.table import PlacementTable, moved_spheres
from renderer.game.model.skinned_mesh import placed

_SHORT_LIST = 128  # of draws. Up to here, rows of data that go unread cost less than another layer.
_FEW_CHANGES = 128  # of template among blended draws. Up to here, regrouping costs more than it saves.
_FEW_GLOWS = 32  # draws that only add light. Up to here, they are sorted like any others.


class ModelDraws:
    """Arrays with an entry for each part of each shown model, in the order of the models."""

    def __init__(
        self,
        library: ModelLibrary,
        shown: Shown,
        poses: list[Poses],
        placements: PlacementTable,
        effects: ShownEffects | None,
    ) -> None:
        self._effects, self._orders = effects, np.zeros(0)
        self._library, self._shown, self._poses, self._lights = library, shown, poses, placements.lights
        self._ids = placements.ids.take(shown.rows)
        self._table = table = library.table
        counts = table.part_counts.take(shown.models)
        self._first_draws = counts.cumsum() - counts
        self._owners = np.arange(len(counts)).repeat(counts)
        self._parts = spans(table.first_parts.take(shown.models), counts)
        variants = shown.variants | table.painted.take(shown.models) * np.uint8(PAINTED)
        self._keys = variants.repeat(counts) | table.opaque_stages.take(self._parts)
        self._slots: Array | None = None  # each draw's place in `_values`; -1 for a white and opaque one
        if len(colored := (shown.faded | table.colored.take(shown.models)).nonzero()[0]):
            self._paint(spans(self._first_draws[colored], counts[colored]))

    def layers(
        self,
        camera: gx.Camera,
        interior_fog: gx.Fog | None,
        liquids: Sequence[gx.Layer],
        among: Sequence[tuple[float, gx.Layer]],
    ) -> list[gx.Layer]:
        """The opaque draws, the liquids, and the blended draws with each layer of `among` at its distance."""
        keys = self._keys
        if self._effects:
            self._finish_effects(self._effects, camera)
        if interior_fog is None:
            keys &= ~np.uint8(INTERIOR)
        order = np.lexsort((self._table.ranks.take(self._parts), keys))
        opaque, drawn = keys.take(order).searchsorted(np.array([BLENDED, HIDDEN], np.uint8) << STAGE_SHIFT)
        order, others = order[:drawn], [(opaque, layer) for layer in liquids]
        among = sorted(among, key=lambda pair: -pair[0])
        places = [0] * len(among)
        # Draws that only add light give the same picture in any order, so many of them stay by template.
        only_light = not among and self._table.additive.take(self._parts.take(order[opaque:])).all()
        if drawn > opaque and not (only_light and drawn - opaque > _FEW_GLOWS):
            order[opaque:], distances = self._far_to_near(np.sort(order[opaque:]), camera)
            places = np.searchsorted(-distances, [-distance for distance, _ in among]).tolist()
            for start, end in pairwise([0, *places, len(distances)]):
                if end - start > _FEW_CHANGES:
                    self._regroup(order[opaque + start : opaque + end], camera)
        others += [(opaque + place, layer) for place, (_, layer) in zip(places, among, strict=True)]

        own = self._own_layers(order, opaque, {place for place, _ in others}, interior_fog)
        return [layer for _, layer in sorted([*others, *own], key=lambda pair: pair[0])]

    def _own_layers(
        self, order: Array, opaque: int, cuts: set[int], interior_fog: gx.Fog | None
    ) -> Iterator[tuple[int, gx.Layer]]:
        """Each with its start. One also ends where the fog changes, or the rows of data that draws need."""
        kinds = self._keys.take(order)
        kinds &= INTERIOR if len(order) <= _SHORT_LIST else ~np.uint8(PAINTED - 1)
        kinds[opaque:] &= ~np.uint8(PAINTED)
        changes = (kinds[1:] != kinds[:-1]).nonzero()[0] + 1
        for start, end in pairwise(sorted({0, len(order), *changes.tolist(), *cuts})):
            yield start, self._layer(order[start:end], interior_fog if kinds[start] & INTERIOR else ...)

    def _finish_effects(self, effects: ShownEffects, camera: gx.Camera) -> None:
        """Sort the particles that ask for it, and hand the frame's table to the device."""
        self._orders = np.zeros(len(self._parts), np.float32)  # for each draw, where its order starts
        for owners, part, starts in effects.orders(camera):
            self._orders[self._first_draws[owners] + part] = starts
        if (table := effects.table.rows()) is not None:
            self._table.frame_table.update(table)

    def _paint(self, draws: Array) -> None:
        """Work out the colours of these draws, and with them which fade and which are hidden."""
        table, shown, parts, owners = self._table, self._shown, self._parts[draws], self._owners[draws]
        self._values = values = table.still_values.take(parts, axis=0)
        if len(moving := table.repaints.take(parts).nonzero()[0]):
            some = owners[moving]
            values[moving] = table.values(parts[moving], shown.moments[some], shown.clocks[some])
        values[:, 0] *= shown.data[:, rows.COLOR_ROW].take(owners, axis=0)
        alphas, solid = values[:, 0, 3], table.solid.take(parts)
        variants = self._keys[draws] & (1 << STAGE_SHIFT) - 1 | (solid & (alphas < FULL)) * np.uint8(FADING)
        self._keys[draws] = variants | stages(solid, table.layer.take(parts), table.base.take(parts), alphas)
        self._slots = np.full(len(self._parts), -1)
        self._slots[draws] = np.arange(len(draws))

    def _far_to_near(self, draws: Array, camera: gx.Camera) -> tuple[Array, Array]:
        """Blended draws in the client's order, and the distances that they are sorted by first."""
        table, shown, parts, owners = self._table, self._shown, self._parts[draws], self._owners[draws]
        centres = table.centres.pick(parts[:, None], shown.moments[owners], shown.clocks[owners])[:, 0]
        for poses, mine, members, own_parts in self._carried(draws):
            centres[mine] = placed(self._library[poses.model].extents.rest_centres, poses.bones)[
                members, own_parts
            ]
        matrices = shown.matrices.take(owners, axis=0)
        origins = matrices[:, :3, 3] - camera.eye
        own = _distances(origins + np.einsum("nij,nj->ni", matrices[:, :3, :3], centres), camera)
        if (whole := table.sorted_whole.take(shown.models.take(owners))).any():
            first = np.where(whole, _distances(origins, camera), own)
            order = np.lexsort((-own, table.priority.take(parts), -first))
            return draws[order], first[order]
        order = (-own).argsort(kind="stable")
        return draws[order], own[order]

    def _regroup(self, draws: Array, camera: gx.Camera) -> None:
        """Reorder sorted blended draws in place, so that more of them are instanced."""
        table, parts, keys = self._table, self._parts[draws], self._keys[draws]
        templates = parts << STAGE_SHIFT | keys & (1 << STAGE_SHIFT) - 1
        if np.count_nonzero(templates[1:] != templates[:-1]) <= _FEW_CHANGES:
            return
        matrices = self._shown.matrices.take(self._owners[draws], axis=0)
        spheres, effects = np.empty((4, len(draws))), table.is_effect.take(parts)
        centres, spheres[3] = moved_spheres(table.part_spheres.take(parts, axis=0), matrices, effects)
        spheres[:3] = camera.view[:3, :3] @ (centres - np.reshape(camera.eye, (3, 1)))
        spheres[3, keys & CARRIED > 0] = UNBOUNDED  # between two animations it may leave the spheres of both
        if self._effects:  # and a trail leaves its sphere
            spheres[3, effects & (self._effects.timings[self._owners[draws], 3] > 0)] = UNBOUNDED
        draws[:] = draws[regrouped(templates, table.additive.take(parts), spheres, camera)]

    def _layer(self, draws: Array, fog: gx.Fog | EllipsisType | None) -> gx.Layer:
        shown, keys, owners = self._shown, self._keys.take(draws), self._owners.take(draws)
        data, used = shown.data.take(owners, axis=0), np.bitwise_or.reduce(keys)
        carried = self._carried(draws) if used & CARRIED else []
        if used & (OWN_LIGHT | PAINTED | CARRIED):
            width = rows.BONES_ROW if used & (PAINTED | CARRIED) else rows.PAINT_ROW
            bones = max((self._library[poses.model].palettes.shape[1] for poses, *_ in carried), default=0)
            narrow, data = data, np.zeros((len(draws), width + 3 * bones, 4), np.float32)
            data[:, : rows.LIGHT_ROW] = narrow
        if used & OWN_LIGHT:
            data[:, rows.LIGHT_ROW : rows.PAINT_ROW] = self._lights.take(shown.rows.take(owners), axis=0)
        if self._slots is not None:
            slots = self._slots.take(draws)
            values = self._values.take(slots.take(colored := (slots >= 0).nonzero()[0]), axis=0)
            data[colored, rows.COLOR_ROW] = values[:, 0]
            if used & PAINTED:
                data[colored, rows.PAINT_ROW : rows.BONES_ROW] = values[:, 1:]
        for poses, mine, members, own_parts in carried:
            palettes = self._library[poses.model].palettes[own_parts]
            matrices = poses.bones[members[:, None], palettes, :3].reshape(len(mine), -1, 4)
            data[mine, rows.BONES_ROW : rows.BONES_ROW + matrices.shape[1]] = matrices
        parts = self._parts.take(draws)
        if self._effects and len(mine := self._table.is_effect.take(parts).nonzero()[0]):
            data[mine, rows.CLOCKS_ROW] = self._effects.timings.take(owners.take(mine), axis=0)
            data[mine, rows.PLACE_ROW, 3] = self._orders.take(draws.take(mine))
        numbers = self._table.template_numbers(parts, keys)
        taken = self._table.templates.take(numbers, shown.matrices.take(owners, axis=0), data)
        return gx.Layer(taken, fog=fog, ids=self._ids.take(owners))

    def _carried(self, draws: Array) -> list[tuple[Poses, Array, Array, Array]]:
        """For each set of poses: the places in `draws` that have one, which one, and the parts they draw."""
        if not self._poses or not len(places := (self._keys.take(draws) & CARRIED).nonzero()[0]):
            return []
        owners, found = self._owners[draws[places]], []
        models, own_parts = self._shown.models[owners], draws[places] - self._first_draws[owners]
        for poses in self._poses:
            among_them = (models == poses.model) & (owners >= poses.shown[0]) & (owners <= poses.shown[-1])
            if len(mine := among_them.nonzero()[0]):
                found.append((poses, places[mine], poses.shown.searchsorted(owners[mine]), own_parts[mine]))
        return found


def _distances(from_eye: Array, camera: gx.Camera) -> Array:
    """An orthographic camera's rays are parallel, so there it is the depth."""
    if camera.orthographic:
        depths: Array = from_eye @ -camera.view[2, :3]
        return depths
    distances: Array = np.sqrt(np.einsum("ni,ni->n", from_eye, from_eye))
    return distances
