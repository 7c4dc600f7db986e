"""A model as its files, the game's tables and the user's choices define it. No texture is decoded here."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import renderer as gx
from renderer.errors import naming
from renderer.files.search import Search
from renderer.formats.m2.model import M2
from renderer.formats.m2.view import View
from renderer.game.model.batch_material import batch_materials
from renderer.game.model.dressing.dress import Dressing, dress
from renderer.game.model.dressing.outfit import Outfit
from renderer.game.model.edits import Editor, Edits
from renderer.game.model.effects.sources import EffectSources
from renderer.game.model.geosets import shown
from renderer.game.model.loading import open_m2, open_view
from renderer.game.model.sequences import Sequences


@dataclass(frozen=True)
class Choices:
    """All that the user has said about a model."""

    dressing: Dressing = field(default_factory=Dressing)
    textures: Mapping[int, gx.Texture] = field(default_factory=dict)  # by slot
    geosets: frozenset[int] = frozenset()  # each is shown in place of the others of its group
    hidden_geosets: frozenset[int] = frozenset()
    batches: Edits = field(default_factory=dict)
    emitters: Edits = field(default_factory=dict)
    ribbons: Edits = field(default_factory=dict)


class ModelFiles(NamedTuple):
    """What a model's files hold. `view` is None if its skin file is not found."""

    search: Search
    m2: M2
    view: View | None
    sequences: Sequences
    effects: EffectSources

    @classmethod
    def open(cls, search: Search) -> Self:
        m2 = open_m2(search)
        view, effects = open_view(m2, search), EffectSources.read(m2, search.file.base_name)
        return cls(search, m2, view, Sequences(m2, search), effects)


class Definition:
    """`m2`, `view` and `effects` are those of the files, with the user's edits.

    `batches`, `sections` and `visible` have an entry for each batch. `shown_batches` are those to be drawn.
    """

    def __init__(self, files: ModelFiles, choices: Choices, outfit: Outfit | None = None) -> None:
        """Without an `outfit`, the tables are read for one."""
        self.files, self.choices = files, choices
        self.search, self.sequences = files.search, files.sequences
        editor = Editor(files.m2)
        self.view = files.view and editor.view(files.view, choices.batches)
        self.geoset_ids = frozenset(each.id for each in self.view.sections) if self.view else frozenset[int]()
        with naming(self.search.file):
            self.outfit = outfit or dress(files.m2, self.search, choices.dressing)
            geosets = shown(files.m2, self.geoset_ids, self.outfit.geosets, choices.geosets)
            self.geosets = (self.geoset_ids & geosets) - choices.hidden_geosets
            self.effects = self._edited_effects(editor)
            self.m2 = editor.m2
            self._choose_batches()
        self.given = {**choices.textures, **editor.textures}  # the textures that the user gave, by slot

    @property
    def used_slots(self) -> set[int]:
        """The texture slots of the batches and effects that are shown."""
        return self.effects.slots.union(*(batch.slots for batch in self.shown_batches))

    def _choose_batches(self) -> None:
        view, edits = self.view, self.choices.batches
        hidden = {number for number, changes in edits.items() if changes.get("visible") is False}
        self.batches = batch_materials(self.m2, view, self.search.file.base_name, hidden) if view else []
        self.sections = [view.sections[each.section] for each in view.batches] if view else []
        self.visible = [
            _is_visible(edits, number, section.id in self.geosets)
            for number, section in enumerate(self.sections)
        ]
        self.shown_batches = [
            batch
            for batch, section, visible in zip(self.batches, self.sections, self.visible, strict=True)
            if visible and batch.shading.drawn and section.length
        ]

    def _edited_effects(self, editor: Editor) -> EffectSources:
        own, choices = self.files.effects.recolored(self.outfit.particle_colors), self.choices
        emitters = [
            editor.emitter(each, choices.emitters[each.number]) if each.number in choices.emitters else each
            for each in own.emitters
        ]
        ribbons = [
            editor.ribbon(each, choices.ribbons[each.number]) if each.number in choices.ribbons else each
            for each in own.ribbons
        ]
        self.all_emitters, self.all_ribbons = emitters, ribbons  # the hidden ones too
        return replace(
            own,
            m2=editor.m2,
            emitters=[
                each
                for each in emitters
                if _is_visible(choices.emitters, each.number, not each.geoset or each.geoset in self.geosets)
            ],
            ribbons=[each for each in ribbons if _is_visible(choices.ribbons, each.number, True)],
        )


def _is_visible(edits: Edits, number: int, by_default: bool) -> bool:
    return bool(edits.get(number, {}).get("visible", by_default))
