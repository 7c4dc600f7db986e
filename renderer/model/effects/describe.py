"""A line about each emitter and ribbon, for `gxr info`."""

import numpy as np

from renderer.formats.m2.arrays import Array
from renderer.formats.m2.emitters import Emitter, EmitterType, Flag, Ribbon, read_emitters, read_ribbons
from renderer.formats.m2.model import M2
from renderer.gx.m2_materials import M2Blend
from renderer.model.animation import Animation
from renderer.model.effects.emission import Emission

TYPE_NAMES = {type.value: type.name.lower() for type in EmitterType}


def describe_effects(m2: M2, animation: Animation) -> dict[str, dict[str, str]]:
    """The rates and lives are those of the animation."""
    facts = {
        "emitters": {str(each.number): _emitter(each, animation) for each in read_emitters(m2)},
        "ribbon emitters": {str(each.number): _ribbon(m2, each) for each in read_ribbons(m2)},
    }
    return {name: lines for name, lines in facts.items() if lines}


def _emitter(emitter: Emitter, animation: Animation) -> str:
    values = Emission(emitter, animation).tracks.throughout()
    words = [
        TYPE_NAMES.get(emitter.type, f"type {emitter.type}"),
        M2Blend(int(emitter.fields["blend"])).row.blend.name,
        f"model {emitter.model}" if emitter.model else f"textures {' + '.join(map(str, emitter.textures))}",
        f"bone {emitter.fields['bone']}",
        _span(values["rate"] * values["enabled"])
        + (" a burst" if Flag.BURSTS in emitter.flags else " a second"),
        f"life {_span(values['life'])} s",
        f"flags {emitter.fields['flags']:#x}",
    ]
    return ", ".join(words + [f"children from {emitter.child_model}"] * bool(emitter.child_model))


def _ribbon(m2: M2, ribbon: Ribbon) -> str:
    layers = [
        f"{M2Blend.of(int(m2.materials['blend'][n])).row.blend.name}, texture {slot}"
        for slot, n in ribbon.layers
    ]
    fields = ribbon.fields
    return ", ".join(
        [
            *layers,
            f"bone {fields['bone']}",
            f"{fields['rate']:g} edges a second",
            f"life {fields['life']:.3g} s",
        ]
    )


def _span(values: Array) -> str:
    return " to ".join(dict.fromkeys(f"{value:.4g}" for value in (np.min(values) + 0, np.max(values))))
