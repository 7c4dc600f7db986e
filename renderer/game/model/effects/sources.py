"""A model's emitters and ribbons with their textures and models, whatever the animation."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

import renderer as gx
from renderer.formats.m2.emitters import Emitter, Flag, Ribbon, read_emitters, read_ribbons
from renderer.formats.m2.life_tracks import LifeTrack
from renderer.formats.m2.model import M2
from renderer.game.model.batch_material import STAND_IN, plain_stage
from renderer.game.model.effects.births import KNOWN_TYPES
from renderer.gx.m2_materials import M2Blend

ParticleColors = Mapping[int, Sequence[Sequence[float]]]  # by colour index: the start, middle and end

_DOT_SIDE, _MAX_DOTS = 32, 16  # texels across a stand-in's dot, and dots across its texture


class EmitterSource(NamedTuple):
    """An emitter that has all that it needs to be drawn."""

    emitter: Emitter
    name: str
    stages: list[gx.Stage]  # none if it has no quads of its own
    model: "gx.Model | None" = None  # that each particle is
    child_model: "gx.Model | None" = None  # whose emitters each particle carries


class RibbonLayer(NamedTuple):
    """One pass of a ribbon, with its own texture and blend mode."""

    stage: gx.Stage
    flags: int
    blend: M2Blend


class RibbonSource(NamedTuple):
    """A ribbon that has all that it needs to be drawn."""

    ribbon: Ribbon
    name: str
    layers: list[RibbonLayer]


@dataclass(frozen=True)
class EffectSources:
    """A model's effects. `read` gives them without textures, and `completed` makes them ready to draw."""

    m2: M2
    name: str
    emitters: list[Emitter]
    ribbons: list[Ribbon]
    damage: list[str]  # a warning's text for each that could not be read
    models: dict[str, "gx.Model | None"] = field(default_factory=dict)
    textures: Mapping[int, gx.Texture] = field(default_factory=dict)
    stand_ins: bool = False  # whether an effect that lacks its texture is drawn with a grey one

    @classmethod
    def read(cls, m2: M2, name: str) -> "EffectSources":
        """`name` is the file's, to label the materials."""
        damage: list[str] = []
        return cls(m2, name, read_emitters(m2, damage.append), read_ribbons(m2, damage.append), damage)

    def recolored(self, colors: ParticleColors) -> "EffectSources":
        """The same effects with the particle colours of a display."""
        return replace(self, emitters=[_recolored(each, colors) for each in self.emitters])

    @property
    def model_names(self) -> list[str]:
        """The models that the emitters name."""
        names = (name for each in self.emitters for name in (each.model, each.child_model))
        return list(dict.fromkeys(filter(None, names)))

    @property
    def slots(self) -> set[int]:
        """The model's texture slots that they use. Modders hide one with a slot of no name and no type."""
        slots = {slot for each in self.emitters if _has_quads(each) for slot in each.textures}
        slots |= {slot for each in self.ribbons for slot, _ in each.layers}
        return slots & {number for number, slot in enumerate(self.m2.textures) if slot.name or slot.type}

    @property
    def blends(self) -> set[int]:
        """The M2 blend modes of the emitters and ribbons."""
        materials = [material for each in self.ribbons for _, material in each.layers]
        return {
            *(int(each.fields["blend"]) for each in self.emitters),
            *self.m2.materials["blend"][materials].tolist(),
        }

    def with_stand_ins(self) -> "EffectSources":
        """The same effects with grey dots and strips in place of the textures that are missing."""
        models = {name: model and model._with_stand_ins() for name, model in self.models.items()}
        return replace(self, stand_ins=True, models=models)

    def completed(
        self, textures: Mapping[int, gx.Texture], open_model: Callable[[str], "gx.Model | None"]
    ) -> "EffectSources":
        """The same effects with their textures, by slot, and with the models that the emitters name.

        An effect that lacks its texture is not drawn, since it would be squares. No model is opened twice.
        """
        opened = {name: open_model(name) for name in self.model_names if name not in self.models}
        return replace(self, textures=textures, models=self.models | opened)

    def name_of(self, effect: Emitter | Ribbon) -> str:
        """The label of an effect's materials."""
        return f"{self.name} {'emitter' if isinstance(effect, Emitter) else 'ribbon'} {effect.number}"

    def omissions(self) -> Iterator[str]:
        """A warning's text for each emitter and ribbon that cannot be drawn."""
        yield from self.damage
        for each in self.emitters:
            if each.type not in KNOWN_TYPES:
                yield f"emitter {each.number} is not drawn: how type {each.type} emits is not known"
        wanted = {f"emitter {each.number}": each.textures for each in self.emitters if _has_quads(each)}
        wanted |= {f"ribbon {each.number}": [slot for slot, _ in each.layers] for each in self.ribbons}
        for effect, slots in wanted.items():
            if (highest := max(slots, default=-1)) >= (count := len(self.m2.textures)):
                yield f"{effect} has texture {highest}, but there are {count} textures"

    def ready_emitters(self) -> list[EmitterSource]:
        """The emitters that have a texture or a model to draw with."""
        sources = [
            EmitterSource(
                each,
                self.name_of(each),
                self._emitter_stages(each),
                self.models.get(each.model),
                self.models.get(each.child_model),
            )
            for each in self.emitters
            if each.type in KNOWN_TYPES
        ]
        return [each for each in sources if each.stages or each.model or each.child_model]

    def ready_ribbons(self) -> list[RibbonSource]:
        """The ribbons that have a texture."""
        sources = [RibbonSource(each, self.name_of(each), self._layers(each)) for each in self.ribbons]
        return [each for each in sources if each.layers]

    def _emitter_stages(self, emitter: Emitter) -> list[gx.Stage]:
        if not _has_quads(emitter):
            return []
        if (first := emitter.textures[0]) not in self.textures:
            return [_dots(emitter)] if self._has_stand_in(first) else []
        flags = self.m2.textures[first].flags
        stages = [self._stage(first, (bool(flags & 1), bool(flags & 2)))]
        if all(slot in self.textures for slot in emitter.textures):
            stages += [self._stage(slot, True) for slot in emitter.textures[1:]]
        return stages

    def _layers(self, ribbon: Ribbon) -> list[RibbonLayer]:
        return [
            RibbonLayer(self._stage(slot, ribbon.transform is not None), flags, M2Blend.of(blend))
            for slot, material in ribbon.layers
            for flags, blend in [self.m2.materials[material].tolist()]
            if slot in self.textures or self._has_stand_in(slot)
        ]

    def _has_stand_in(self, slot: int) -> bool:
        return self.stand_ins and slot in self.slots

    def _stage(self, slot: int, wrap: bool | tuple[bool, bool]) -> gx.Stage:
        if slot not in self.textures:
            return plain_stage(STAND_IN)
        return gx.Stage(self.textures[slot], filter=gx.EGxTexFilter.LinearMipLinear, wrap=wrap)


def _dots(emitter: Emitter) -> gx.Stage:
    """A soft grey dot in each cell of the emitter's texture, on the colour that its blend mode ignores."""
    columns, rows = np.clip(emitter.grid, 1, _MAX_DOTS).astype(int).tolist()
    steps = np.linspace(-1, 1, _DOT_SIDE)
    cover = (2 - 2 * np.hypot(steps, steps[:, None])).clip(0, 1)[..., None]
    around = M2Blend(int(emitter.fields["blend"])).row.grey or 0.0
    dot = np.dstack([around + (np.divide(STAND_IN[:3], 255) - around) * cover, cover])
    dots = np.tile(np.rint(dot * 255).astype(np.uint8), (rows, columns, 1))
    return gx.Stage(gx.Texture.from_array(dots), filter="LinearMipLinear", wrap=True)


def _has_quads(emitter: Emitter) -> bool:
    """Whether it draws quads. An emitter that refracts has no colour of its own, so it draws none."""
    refracts = Flag.REFRACTS in emitter.flags and Flag.MULTI_TEXTURE not in emitter.flags
    return bool(emitter.flags & (Flag.HEAD | Flag.TAIL)) and not refracts and not emitter.model


def _recolored(emitter: Emitter, colors: ParticleColors) -> Emitter:
    if (keys := colors.get(int(emitter.fields["color_index"]))) is None:
        return emitter
    times = emitter.life_tracks.color.times
    color = LifeTrack(times if len(times) == 3 else np.array([0, 0.5, 1]), np.array(keys)[:, :3])
    return replace(emitter, life_tracks=emitter.life_tracks._replace(color=color))
