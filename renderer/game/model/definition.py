"""A model as its files, the game's tables and the user's choices define it. No texture is decoded here."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import renderer as gx
from renderer.errors import naming
from renderer.files.search import Search
from renderer.formats.m2.model import M2
from renderer.formats.m2.view import View
from renderer.game.model.batch_material import batch_materials
from renderer.game.model.dressing.appearance import Appearance
from renderer.game.model.dressing.dress import dress
from renderer.game.model.dressing.outfit import Outfit
from renderer.game.model.effects.sources import EffectSources
from renderer.game.model.geosets import shown
from renderer.game.model.loading import open_m2, open_view
from renderer.game.model.sequences import Sequences


@dataclass(frozen=True)
class Choices:
    """All that the user has said about a model."""

    display: int | None = None
    appearance: Appearance | None = None
    textures: Mapping[int, gx.Texture] = field(default_factory=dict)  # by type
    geosets: frozenset[int] = frozenset()
    item_particle_color: int | None = None  # for an item that a character wears, its row of ParticleColor


class ModelFiles(NamedTuple):
    """What a model's files hold. `view` is None if its skin file is not found."""

    search: Search
    m2: M2
    view: View | None
    sequences: Sequences

    @classmethod
    def open(cls, search: Search) -> Self:
        m2 = open_m2(search)
        return cls(search, m2, open_view(m2, search), Sequences(m2, search))


class Definition:
    """`batches` has all of the view's, and `shown_batches` those that are to be drawn."""

    def __init__(self, files: ModelFiles, choices: Choices, outfit: Outfit | None = None) -> None:
        """Without an `outfit`, the tables are read for one."""
        self.files, self.choices = files, choices
        self.search, self.m2, self.view, self.sequences = files
        m2, view, name = self.m2, self.view, self.search.file.base_name
        with naming(self.search.file):
            self.outfit = outfit or dress(
                m2, self.search, choices.display, choices.appearance, choices.item_particle_color
            )
            self.geoset_ids = frozenset(section.id for section in view.sections) if view else frozenset()
            self.geosets = self.geoset_ids & shown(m2, self.geoset_ids, self.outfit.geosets, choices.geosets)
            self.batches = batch_materials(m2, view, name) if view else []
            self.sections = [view.sections[each.batch.section] for each in self.batches] if view else []
            self.effects = EffectSources.read(m2, name, self.geosets, self.outfit.particle_colors)
        self.visible = [section.id in self.geosets for section in self.sections]  # for each batch
        self.shown_batches = [
            batch
            for batch, section, visible in zip(self.batches, self.sections, self.visible, strict=True)
            if visible and batch.shading.drawn and section.length
        ]
        # The textures that the user gave, by slot.
        self.given = {
            n: choices.textures[s.type] for n, s in enumerate(m2.textures) if s.type in choices.textures
        }

    @property
    def used_slots(self) -> set[int]:
        """The texture slots of the batches and effects that are shown."""
        return self.effects.slots.union(*(batch.slots for batch in self.shown_batches))
