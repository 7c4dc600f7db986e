"""Putting a model together from its files: skeleton, view, outfit and textures."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import renderer as gx
from renderer.errors import naming, warn
from renderer.files.file import File
from renderer.files.search import Search
from renderer.formats.m2.model import M2
from renderer.formats.m2.view import View
from renderer.game.model.batch_material import BatchMaterial, ModelBatches, batch_materials
from renderer.game.model.dressing.appearance import Appearance
from renderer.game.model.dressing.dress import dress
from renderer.game.model.dressing.outfit import Outfit
from renderer.game.model.effects.sources import EffectSources
from renderer.game.model.geosets import shown
from renderer.game.model.loading import missing_skin, open_m2, open_view
from renderer.game.model.skinned_mesh import SkinnedMesh
from renderer.game.model.textures import load


class Choices(NamedTuple):
    """How the user wants a model dressed."""

    display: int | None
    appearance: Appearance | None
    textures: dict[int, gx.Texture]  # by type
    geosets: frozenset[int]
    item_particle_color: int | None = None  # for an item that an NPC wears, its row of ParticleColor


class Assembly(NamedTuple):
    """A model's parts, and the choices that it was put together by."""

    choices: Choices
    m2: M2
    outfit: Outfit
    name: str  # of the file, for the materials' labels
    geosets: frozenset[int]  # those that are shown
    textures: dict[int, gx.Texture]  # by slot
    drawn: ModelBatches
    effects: EffectSources

    def with_textures(self, given: Mapping[int, gx.Texture]) -> Self:
        """With other textures for some types. The mesh is shared, unless they make other sections show."""
        textures, skinned = self.textures | _by_slot(self.m2, given), self.drawn.skinned
        batches = _batches(self.m2, skinned.view, self.geosets, self.name)
        return self._replace(
            choices=self.choices._replace(textures={**self.choices.textures, **given}),
            textures=textures,
            drawn=_drawn(self.m2, skinned.view, batches, textures, skinned),
            effects=self.effects.with_textures(textures),
        )

    def with_stand_ins(self) -> Self:
        """With grey in place of every texture that is missing, also where a part would be left out."""
        skinned = self.drawn.skinned
        batches = _batches(self.m2, skinned.view, self.geosets, self.name)
        return self._replace(
            drawn=_drawn(self.m2, skinned.view, batches, self.textures, skinned, stand_ins=True),
            effects=self.effects.with_stand_ins(),
        )


def assemble(search: Search, choices: Choices) -> Assembly:
    """The model that a search is for. It warns of whatever the model lacks."""
    m2 = open_m2(search)
    view = open_view(m2, search)
    with naming(search.file):
        if view is None:
            raise missing_skin(m2, search)
        outfit = dress(m2, search, choices.display, choices.appearance, choices.item_particle_color)
        ids = {section.id for section in view.sections}
        visible = frozenset(shown(m2, ids, outfit.geosets, choices.geosets) & ids)
        batches = _batches(m2, view, visible, search.file.base_name)
        textures = _by_slot(m2, choices.textures)
        effects = EffectSources.read(m2, search.file.base_name, visible, outfit.particle_colors)
        slots = sorted(effects.slots.union(*(batch.slots for batch in batches)) - textures.keys())
        textures |= load(m2, slots, outfit.textures, search)
        drawn, effects = _drawn(m2, view, batches, textures), effects.with_textures(textures)
    _warn_of_omissions(m2, batches, choices.geosets - ids, search.file)
    for text in effects.omissions():
        warn("effect-left-out", text, search.file)
    return Assembly(choices, m2, outfit, search.file.base_name, visible, textures, drawn, effects)


def _by_slot(m2: M2, given: Mapping[int, gx.Texture]) -> dict[int, gx.Texture]:
    return {number: given[slot.type] for number, slot in enumerate(m2.textures) if slot.type in given}


def _batches(m2: M2, view: View, geosets: frozenset[int], name: str) -> list[BatchMaterial]:
    return [
        each
        for each in batch_materials(m2, view, name)
        if (section := view.sections[each.batch.section]).id in geosets and section.length
    ]


def _drawn(
    m2: M2,
    view: View,
    batches: list[BatchMaterial],
    textures: Mapping[int, gx.Texture],
    skinned: SkinnedMesh | None = None,
    *,
    stand_ins: bool = False,
) -> ModelBatches:
    drawn = [batch for batch in batches if batch.set_textures(textures, stand_ins=stand_ins)]
    sections = sorted({each.batch.section for each in drawn})
    if skinned is None or skinned.centres.sections.tolist() != sections:
        skinned = SkinnedMesh(m2, view, sections)
    return ModelBatches(skinned, drawn)


def _warn_of_omissions(
    m2: M2, batches: list[BatchMaterial], unknown_geosets: frozenset[int], file: File
) -> None:
    if not (batches or len(m2.particles) or len(m2.ribbons)):
        warn("nothing-to-draw", "it has no triangles to draw", file)
    for each in batches:
        if each.batch.layer and not each.batch.textures:
            text = f"batch {each.number} has no texture, so it lays a plain colour over the layer beneath"
            warn("textureless-layer", text, file, each.number)
    if unknown_geosets:
        ids = ", ".join(map(str, sorted(unknown_geosets)))
        warn("unknown-geoset", f"it has no geoset {ids}", file, ids)
    if ids := ", ".join(sorted({f"{batch.shading.id:#06x}" for batch in batches if not batch.shading.known})):
        text = f"the client of its version has no shader for id {ids}, so a stand-in is drawn"
        warn("unknown-shader", text, file, ids)
