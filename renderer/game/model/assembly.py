"""Making a model's definition ready to draw: its textures are opened, and its mesh is made."""

from collections.abc import Callable
from dataclasses import replace

import renderer as gx
from renderer.errors import naming, warn
from renderer.game.model.batch_material import ModelBatches
from renderer.game.model.definition import Definition
from renderer.game.model.effects.sources import EffectSources
from renderer.game.model.loading import missing_skin
from renderer.game.model.skinned_mesh import SkinnedMesh
from renderer.game.model.textures import load


class Assembly:
    """`textures` are by slot. It takes what it can from an `earlier` assembly of the same files."""

    def __init__(
        self,
        definition: Definition,
        earlier: "Assembly | None" = None,
        *,
        open_model: "Callable[[str], gx.Model | None]",
        stand_ins: bool = False,
    ) -> None:
        """`open_model` opens a model that an emitter names.

        With `stand_ins`, grey takes the place of every missing texture, even where a part would be left out.
        """
        self.definition, self.m2 = definition, definition.m2
        search, view = definition.search, definition.view
        with naming(search.file):
            if view is None:
                raise missing_skin(self.m2, search)
            self._loaded = self._load_textures(earlier)
            self.textures = {slot: each for slot, each in self._loaded.items() if each} | definition.given
            batches = [
                each
                for each in definition.shown_batches
                if each.set_textures(self.textures, stand_ins=stand_ins)
            ]
            sections = sorted({each.batch.section for each in batches})
            skinned = earlier.drawn.skinned if earlier else None
            if skinned is None or skinned.centres.sections.tolist() != sections:
                skinned = SkinnedMesh(self.m2, view, sections, skinned.mesh if skinned else None)
        self.drawn: ModelBatches = ModelBatches(skinned, batches)
        effects = (
            replace(definition.effects, models=earlier.effects.models) if earlier else definition.effects
        )
        effects = effects.completed(self.textures, open_model)
        self.effects: EffectSources = effects.with_stand_ins() if stand_ins else effects
        if earlier is None:
            _warn_of_omissions(definition)

    def _load_textures(self, earlier: "Assembly | None") -> dict[int, gx.Texture | None]:
        """The textures that come from files, with None for a missing one, which is warned of once."""
        definition, loaded = self.definition, {}
        supplies = definition.outfit.textures
        if earlier:
            before, slots = earlier.definition.outfit.textures, definition.files.m2.textures
            unchanged = (
                n for n, slot in enumerate(slots) if before.get(slot.type) == supplies.get(slot.type)
            )
            loaded = {n: earlier._loaded[n] for n in unchanged if n in earlier._loaded}
        wanted = sorted(definition.used_slots - definition.given.keys() - loaded.keys())
        return loaded | load(self.m2, wanted, supplies, definition.search)


def _warn_of_omissions(definition: Definition) -> None:
    m2, batches, file = definition.m2, definition.shown_batches, definition.search.file
    if not (batches or len(m2.particles) or len(m2.ribbons)):
        warn("nothing-to-draw", "it has no triangles to draw", file)
    for each in batches:
        if each.batch.layer and not each.batch.textures:
            text = f"batch {each.number} has no texture, so it lays a plain colour over the layer beneath"
            warn("textureless-layer", text, file, each.number)
    if ids := ", ".join(map(str, sorted(definition.choices.geosets - definition.geoset_ids))):
        warn("unknown-geoset", f"it has no geoset {ids}", file, ids)
    if ids := ", ".join(sorted({f"{batch.shading.id:#06x}" for batch in batches if not batch.shading.known})):
        text = f"the client of its version has no shader for id {ids}, so a stand-in is drawn"
        warn("unknown-shader", text, file, ids)
    for text in definition.effects.omissions():
        warn("effect-left-out", text, file)
