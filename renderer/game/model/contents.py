"""The public records of what is in a model. `Model` and `gx.describe` both get theirs from here."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from renderer import records
from renderer.formats.m2.names import KEY_BONES, TEXTURE_TYPES
from renderer.game.model.animation import Animation
from renderer.game.model.assembly import Assembly
from renderer.game.model.attachments import attachment_points
from renderer.game.model.batch_material import STILL_VALUES, BatchMaterial
from renderer.game.model.curves import Curves
from renderer.game.model.definition import Definition
from renderer.game.model.dressing.supply import Supply
from renderer.game.model.effects.describe import emitter_records, ribbon_records
from renderer.game.model.search import find_model, find_skeleton
from renderer.game.model.skeleton import BILLBOARD
from renderer.game.model.textures import locate
from renderer.records import rounded


class Contents:
    """Each list is made when it is first read. Without an `assembly`, no record has a texture or material."""

    def __init__(self, definition: Definition, assembly: Assembly | None = None) -> None:
        self.definition, self._assembly = definition, assembly
        self._m2, self._search = definition.m2, definition.search

    @cached_property
    def batches(self) -> tuple[records.Batch, ...]:
        drawn = set(self._assembly.drawn.batches if self._assembly else ())
        return tuple(self._batch(each, each in drawn) for each in self.definition.batches)

    @cached_property
    def textures(self) -> tuple[records.TextureSlot, ...]:
        opened = self._assembly.textures if self._assembly else {}
        return tuple(
            records.TextureSlot(
                number,
                slot.type,
                TEXTURE_TYPES.get(slot.type),
                slot.flags,
                slot.name or None,
                bool(supply.file and supply.guessed),
                str(supply.file) if supply.file else None,
                opened.get(number),
            )
            for number, (slot, supply) in enumerate(zip(self._m2.textures, self._supplies, strict=True))
        )

    @cached_property
    def bones(self) -> tuple[records.Bone, ...]:
        bones = self._m2.bones
        return tuple(
            records.Bone(
                number,
                parent if parent >= 0 else None,
                rounded(bones["pivot"][number], 6),
                key if key >= 0 else None,
                KEY_BONES[key] if 0 <= key < len(KEY_BONES) else None,
                flags,
                bool(flags & BILLBOARD),
            )
            for number, (parent, key, flags) in enumerate(bones[["parent", "key_bone", "flags"]].tolist())
        )

    @cached_property
    def attachments(self) -> tuple[records.Attachment, ...]:
        points = attachment_points(self._m2)
        return tuple(
            records.Attachment(each.id, each.name, each.bone, rounded(each.position)) for each in points
        )

    @cached_property
    def cameras(self) -> tuple[records.Camera, ...]:
        return tuple(
            records.Camera(
                number,
                int(each["type"]),
                rounded(each["eye"]),
                rounded(each["target"]),
                *rounded([each["near"], each["far"]]),
            )
            for number, each in enumerate(self._m2.cameras)
        )

    @cached_property
    def emitters(self) -> tuple[records.Emitter, ...]:
        return tuple(emitter_records(self.definition))

    @cached_property
    def ribbons(self) -> tuple[records.Ribbon, ...]:
        return tuple(ribbon_records(self.definition))

    @cached_property
    def missing_files(self) -> tuple[records.MissingFile, ...]:
        return tuple(records.MissingFile(*each) for each in dict.fromkeys(self._missing()))

    def batch_values(self, animation: Animation, time: float) -> records.BatchValues:
        sampled = animation.material_values(time)
        rows = [each.tracks.values(sampled) for each in self.definition.batches]
        values = np.array(rows, np.float32).reshape(-1, *STILL_VALUES.shape)
        return records.BatchValues(values[:, 0], values[:, 2:, :3].reshape(-1, 2, 2, 3))

    @cached_property
    def _supplies(self) -> list[Supply]:
        """The files of each texture slot. One that the user filled has none."""
        given, supplies = self.definition.given, self.definition.outfit.textures
        numbers = range(len(self._m2.textures))
        return [Supply(None) if n in given else locate(self._m2, n, self._search, supplies) for n in numbers]

    def _batch(self, each: BatchMaterial, is_drawn: bool) -> records.Batch:
        batch, number, is_merged = each.batch, each.number, not each.shading.drawn
        section, visible = self.definition.sections[number], self.definition.visible[number]
        palette = self._assembly.drawn.skinned.palettes.get(batch.section) if self._assembly else None
        return records.Batch(
            number,
            geoset=section.id,
            visible=visible,
            shown=visible and not is_merged,
            first=section.first,
            triangles=section.length // 3,
            priority=batch.priority,
            layer=batch.layer,
            textures=tuple(each.slots),
            blend=each.mode,
            shader_id=each.shading.id,
            pixel_shader=None if is_merged else each.shaders.pixel,
            vertex_shader=None if is_merged else each.shaders.vertex,
            flags=each.flags,
            batch_flags=batch.flags,
            material=each.standalone_material() if is_drawn else None,
            bone_palette=None if palette is None else tuple(palette.tolist()),
        )

    def _missing(self) -> Iterator[tuple[str, str]]:
        m2, search, definition = self._m2, self._search, self.definition
        if definition.view is None:
            yield "skin", f"{search.file.stem}00.skin"
        if m2.numbers and m2.numbers.skeleton and not find_skeleton(m2.numbers.skeleton, search):
            yield "skeleton", f"{m2.numbers.skeleton}.skel"
        if m2.rig.parent and not m2.parent:
            yield "skeleton", f"{m2.rig.parent}.skel"
        sequences = definition.sequences.records
        yield from (("animation", each.missing_file) for each in sequences if each.missing_file)
        used = definition.used_slots if definition.view else range(len(m2.textures))
        yield from (("texture", name) for slot in sorted(used) for name in self._supplies[slot].missing)
        yield from (
            ("model", name) for name in definition.effects.model_names if not find_model(name, search)
        )
        for worn in definition.outfit.worn:
            yield from (
                ("model", name) for name in (worn.model, *worn.glows) if name and not search.find(name)
            )
            if worn.texture and not search.texture(worn.texture):
                yield "texture", worn.texture


def bone_tracks(animation: Animation) -> tuple[records.BoneTracks, ...]:
    """The keys of each bone."""
    translations, rotations, scales = map(_tracks, animation.bone_curves)
    pivots = (rounded(pivot, 6) for pivot in animation.skeleton.pivots)
    return tuple(map(records.BoneTracks, translations, rotations, scales, pivots))


def _tracks(curves: Curves) -> Iterator[records.Track]:
    keys, ends = curves.keys, np.cumsum(curves.keys.counts).tolist()
    for n, (start, end, period) in enumerate(zip([0, *ends], ends, curves.periods.tolist(), strict=False)):
        if period:
            times, values = keys.times[start:end] / 1000, keys.values[start:end].copy()
            yield records.Track(times, values, bool(keys.smooth[n]), period / 1000 if period > 0 else None)
        else:
            yield records.Track(np.zeros(1), curves.constant[n : n + 1].copy(), False, None)
