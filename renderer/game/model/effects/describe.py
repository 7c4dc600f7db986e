"""The public records of a model's emitters and ribbons."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from renderer import records
from renderer.arrays import Array
from renderer.formats.m2.emitters import Emitter, EmitterType, Flag, reading
from renderer.game.model.animation import Animation
from renderer.game.model.definition import Definition
from renderer.game.model.edits import middle_of_life
from renderer.game.model.effects.emission import Emission
from renderer.game.model.effects.tracks import warn_about
from renderer.gx.m2_materials import M2Blend
from renderer.records import rounded

TYPE_NAMES = {type.value: type.name.lower() for type in EmitterType}


def emitter_records(definition: Definition) -> list[records.Emitter]:
    """The emitters in the first sequence. One whose keys are damaged is left out, with a warning."""
    found = []
    for each in definition.all_emitters:
        animation = definition.sequences[0]
        with reading(f"emitter {each.number}", partial(warn_about, animation)):
            found.append(_emitter_record(each, animation, each in definition.effects.emitters))
    return found


def _emitter_record(emitter: Emitter, animation: Animation, visible: bool) -> records.Emitter:
    values = Emission(emitter, animation).tracks.throughout()
    gravity = values["gravity"] if values["gravity"].ndim == 1 else -values["gravity"][:, 2]
    return records.Emitter(
        emitter.number,
        visible,
        type=TYPE_NAMES.get(emitter.type, str(emitter.type)),
        blend=M2Blend(int(emitter.fields["blend"])),
        textures=tuple(emitter.textures),
        model=emitter.model or None,
        child_model=emitter.child_model or None,
        bone=int(emitter.fields["bone"]),
        rate=_least_and_most(values["rate"] * values["enabled"]),
        bursts=Flag.BURSTS in emitter.flags,
        life=_least_and_most(values["life"]),
        speed=_least_and_most(values["speed"]),
        gravity=_least_and_most(gravity),
        flags=int(emitter.fields["flags"]),
        color=tuple(map(rounded, _over_life(emitter, "color"))),
        alpha=rounded(_over_life(emitter, "alpha")[:, 0]),
        size=rounded(_over_life(emitter, "size")[:, 0]),
    )


def _least_and_most(values: Array) -> records.Vector:
    return rounded([values.min(), values.max()])


def _over_life(emitter: Emitter, track: str) -> Array:
    values: Array = getattr(emitter.life_tracks, track).at(np.array([0, middle_of_life(emitter, track), 1]))
    return values


def ribbon_records(definition: Definition) -> Iterator[records.Ribbon]:
    """The ribbons, which are the same in every animation."""
    blends = definition.m2.materials["blend"]
    for each in definition.all_ribbons:
        yield records.Ribbon(
            each.number,
            each in definition.effects.ribbons,
            tuple(M2Blend.of(int(blends[material])) for _, material in each.layers),
            tuple(slot for slot, _ in each.layers),
            int(each.fields["bone"]),
            *rounded([each.fields["rate"], each.fields["life"]]),
        )
