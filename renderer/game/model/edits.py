"""A user's changes to batches, emitters and ribbons.

They are made to the values that were read from the file, before anything is derived from those. An edited
model therefore gets the shaders, the draw order and the bounds that an edited file would.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

import renderer as gx
from renderer.formats.m2 import layouts
from renderer.formats.m2.emitters import Emitter, Flag, Ribbon
from renderer.formats.m2.life_tracks import LifeTrack, old_track
from renderer.formats.m2.model import M2, TextureSlot
from renderer.formats.m2.view import Batch, View
from renderer.game.model.batch_material import WRAP_U, WRAP_V
from renderer.game.model.shader_ids import MAX_TEXTURES, entry
from renderer.gx.m2_materials import M2MaterialFlag

Changes = Mapping[str, Any]  # by keyword, as `edit_options` stores them
Edits = Mapping[int, Changes]  # by the number of the batch, emitter or ribbon

_EMITTER_TRACKS = "rate", "life", "speed", "gravity"


class Editor:
    """Applies edits. `m2` grows by the materials, lookups and texture slots that they need."""

    def __init__(self, m2: M2) -> None:
        self.m2 = m2
        self.textures: dict[int, gx.Texture] = {}  # of the slots that were added

    def view(self, view: View, edits: Edits) -> View:
        """The view with its batches edited."""
        batches = view.batches.copy()
        for number, changes in sorted(edits.items()):
            batches[number] = self._batch(batches[number], changes)
        return view._replace(batches=batches)

    def emitter(self, emitter: Emitter, changes: Changes) -> Emitter:
        """The emitter, edited. A track that is given a value keeps it through every animation."""
        fields, flags = emitter.fields.copy(), emitter.flags
        fields["blend"] = changes.get("blend", fields["blend"])
        if "gravity" in changes:
            flags = Flag(int(flags) & ~int(Flag.COMPRESSED_GRAVITY))
        over_life = {
            name: self._life_track(emitter, name, changes[name])
            for name in ("color", "alpha", "size")
            if name in changes
        }
        return replace(
            emitter,
            fields=fields,
            flags=flags,
            textures=self._slots(emitter.textures, changes),
            life_tracks=emitter.life_tracks._replace(**over_life),
            constants={name: changes[name] for name in _EMITTER_TRACKS if name in changes},
        )

    def ribbon(self, ribbon: Ribbon, changes: Changes) -> Ribbon:
        """The ribbon, edited. A blend mode is for all its layers."""
        fields = ribbon.fields.copy()
        for name in changes.keys() & {"rate", "life"}:
            fields[name] = changes[name]
        slots = self._slots([slot for slot, _ in ribbon.layers], changes)
        materials = [self._material(material, changes) for _, material in ribbon.layers]
        return replace(ribbon, fields=fields, layers=list(zip(slots, materials, strict=True)))

    def _batch(self, batch: Batch, changes: Changes) -> Batch:
        batch = batch._replace(
            material=self._material(batch.material, changes), priority=changes.get("priority", batch.priority)
        )
        if not changes.get("textures"):
            return batch
        lookup = self.m2.texture_lookup
        own = [entry(lookup, batch.texture + n) for n in range(texture_count(batch))]
        slots = self._slots(own, changes)
        self.m2 = replace(self.m2, texture_lookup=np.concatenate([lookup, slots]))
        return batch._replace(texture=len(lookup), textures=max(batch.textures, 1))

    def _material(self, number: int, changes: Changes) -> int:
        """Other batches may share the material, so a changed one is added to the model's."""
        materials = self.m2.materials
        flags, blend = before = materials[number].tolist()
        if "flags" in changes:
            flags = flags & ~sum(M2MaterialFlag) | int(changes["flags"])
        if (row := (flags, int(changes.get("blend", blend)))) == before:
            return number
        self.m2 = replace(self.m2, materials=np.concatenate([materials, np.array([row], layouts.MATERIAL)]))
        return len(materials)

    def _slots(self, own: list[int], changes: Changes) -> list[int]:
        """A part's texture slots. Each texture that is given takes the place of one, from the first on."""
        given = changes.get("textures", ())
        return [*map(self._slot, given, own), *own[len(given) :]]

    def _slot(self, texture: int | gx.Texture, replaced: int) -> int:
        """A new slot repeats its texture as the replaced one did."""
        if isinstance(texture, int):
            return texture
        slots = self.m2.textures
        flags = slots[replaced].flags if replaced < len(slots) else WRAP_U | WRAP_V
        for number, known in self.textures.items():
            if known is texture and slots[number].flags == flags:
                return number
        self.m2 = replace(self.m2, textures=[*slots, TextureSlot(0, flags, texture.name or "Texture")])
        self.textures[len(slots)] = texture
        return len(slots)

    def _life_track(self, emitter: Emitter, name: str, values: np.ndarray) -> LifeTrack:
        values = values.repeat(2, axis=1) if name == "size" else values
        middle = middle_of_life(emitter, name)
        if self.m2.version < layouts.WRATH:
            return old_track(middle, values)
        return LifeTrack(np.array([0, middle, 1]), values)


def texture_count(batch: Batch) -> int:
    """How many textures an edit can give a batch."""
    return min(max(batch.textures, 1), MAX_TEXTURES)


def middle_of_life(emitter: Emitter, track: str) -> float:
    """The share of a particle's life at which its colour, alpha or size has its middle key."""
    times = np.unique(getattr(emitter.life_tracks, track).times)
    return float(times[1]) if len(times) == 3 else 0.5
