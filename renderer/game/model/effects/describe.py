"""The public records of a model's emitters and ribbons."""

from collections.abc import Iterable, Iterator
from functools import partial

from renderer import records
from renderer.formats.m2.emitters import Emitter, EmitterType, Flag, Ribbon, reading
from renderer.formats.m2.model import M2
from renderer.game.model.animation import Animation
from renderer.game.model.effects.emission import Emission
from renderer.game.model.effects.tracks import warn_about
from renderer.gx.m2_materials import M2Blend
from renderer.records import rounded

TYPE_NAMES = {type.value: type.name.lower() for type in EmitterType}


def emitter_records(emitters: Iterable[Emitter], animation: Animation) -> list[records.Emitter]:
    """The emitters as they are in an animation. One whose keys are damaged is left out, with a warning."""
    found = []
    for each in emitters:
        with reading(f"emitter {each.number}", partial(warn_about, animation)):
            found.append(_emitter_record(each, animation))
    return found


def _emitter_record(emitter: Emitter, animation: Animation) -> records.Emitter:
    values = Emission(emitter, animation).tracks.throughout()
    values["rate"] = values["rate"] * values["enabled"]
    rate, life, speed = (
        rounded([values[name].min(), values[name].max()]) for name in ("rate", "life", "speed")
    )
    return records.Emitter(
        emitter.number,
        type=TYPE_NAMES.get(emitter.type, str(emitter.type)),
        blend=M2Blend(int(emitter.fields["blend"])),
        textures=tuple(emitter.textures),
        model=emitter.model or None,
        child_model=emitter.child_model or None,
        bone=int(emitter.fields["bone"]),
        rate=rate,
        bursts=Flag.BURSTS in emitter.flags,
        life=life,
        speed=speed,
        flags=int(emitter.fields["flags"]),
    )


def ribbon_records(m2: M2, ribbons: Iterable[Ribbon]) -> Iterator[records.Ribbon]:
    """The ribbons, which are the same in every animation."""
    for each in ribbons:
        yield records.Ribbon(
            each.number,
            tuple(M2Blend.of(int(m2.materials["blend"][material])) for _, material in each.layers),
            tuple(slot for slot, _ in each.layers),
            int(each.fields["bone"]),
            *rounded([each.fields["rate"], each.fields["life"]]),
        )
