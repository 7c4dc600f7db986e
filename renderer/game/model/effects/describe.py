"""The fields of each emitter and ribbon, for `gxr info`."""

from functools import partial

import numpy as np

from renderer.formats.m2.arrays import Array
from renderer.formats.m2.emitters import (
    Emitter,
    EmitterType,
    Flag,
    Ribbon,
    read_emitters,
    read_ribbons,
    reading,
)
from renderer.formats.m2.model import M2
from renderer.game.model.animation import Animation
from renderer.game.model.effects.emission import Emission
from renderer.game.model.effects.tracks import warn_about
from renderer.gx.m2_materials import M2Blend

TYPE_NAMES = {type.value: type.name.lower() for type in EmitterType}


def describe_effects(m2: M2, animation: Animation) -> dict[str, list[dict[str, object]]]:
    """A rate and a life are the least and the most that they are in the animation."""
    tell, emitters = partial(warn_about, animation), []
    for each in read_emitters(m2, tell):
        with reading(f"emitter {each.number}", tell):
            emitters.append(_emitter(each, animation))
    return {"emitters": emitters, "ribbon_emitters": [_ribbon(m2, each) for each in read_ribbons(m2, tell)]}


def _emitter(emitter: Emitter, animation: Animation) -> dict[str, object]:
    values = Emission(emitter, animation).tracks.throughout()
    return {
        "number": emitter.number,
        "type": TYPE_NAMES.get(emitter.type, str(emitter.type)),
        "blend": M2Blend(int(emitter.fields["blend"])).name,
        "textures": list(emitter.textures),
        "model": emitter.model or None,
        "child_model": emitter.child_model or None,
        "bone": int(emitter.fields["bone"]),
        "rate": _span(values["rate"] * values["enabled"]),
        "bursts": Flag.BURSTS in emitter.flags,
        "life": _span(values["life"]),
        "flags": int(emitter.fields["flags"]),
    }


def _ribbon(m2: M2, ribbon: Ribbon) -> dict[str, object]:
    return {
        "number": ribbon.number,
        "blends": [M2Blend.of(int(m2.materials["blend"][n])).name for _, n in ribbon.layers],
        "textures": [slot for slot, _ in ribbon.layers],
        "bone": int(ribbon.fields["bone"]),
        "rate": _rounded(ribbon.fields["rate"]),
        "life": _rounded(ribbon.fields["life"]),
    }


def _span(values: Array) -> list[float]:
    return [_rounded(np.min(values)), _rounded(np.max(values))]


def _rounded(value: float) -> float:
    """JSON has no NaN and no infinity."""
    return round(float(np.nan_to_num(value)), 4) + 0.0
