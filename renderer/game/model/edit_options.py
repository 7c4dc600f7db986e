"""The keywords of `with_batch`, `with_emitter` and `with_ribbon`, and their checks."""

import re
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any, TypedDict

import numpy as np

import renderer as gx
from renderer import validate
from renderer.game.model.definition import Definition
from renderer.game.model.dressing.outfit import listed
from renderer.game.model.edits import Edits, texture_count
from renderer.game.model.textures import TextureSource, no_such_texture, opened_source
from renderer.gx.m2_materials import M2Blend, M2MaterialFlag

_LARGEST = 1e9  # of any number in an emitter, as in the reader


class PartChanges(TypedDict, total=False):
    """The keywords that all three calls take. A texture is a slot's number, a file or a Texture."""

    visible: bool
    blend: M2Blend | int | str
    textures: Sequence[int | TextureSource]


class BatchChanges(PartChanges, total=False):
    """The keywords of `Model.with_batch`."""

    flags: int | str | Iterable[str]
    priority: int


class RibbonChanges(PartChanges, total=False):
    """The keywords of `Model.with_ribbon`."""

    rate: float
    life: float


class EmitterChanges(RibbonChanges, total=False):
    """The keywords of `Model.with_emitter`. The last three take one value, or three over a lifetime."""

    speed: float
    gravity: float
    color: Sequence[float] | Sequence[Sequence[float]]
    alpha: float | Sequence[float]
    size: float | Sequence[float]


def added(definition: Definition, kind: str, edits: Edits) -> Edits:
    """The edits that a model has to its "batches", "emitters" or "ribbons", with these checked and added."""
    if kind == "batches":
        part, known = "batch", BatchChanges.__annotations__
        counts = {each.number: texture_count(each.batch) for each in definition.batches}
    elif kind == "emitters":
        part, known = "emitter", EmitterChanges.__annotations__
        counts = {each.number: len(each.textures) for each in definition.all_emitters}
    else:
        part, known = "ribbon", RibbonChanges.__annotations__
        counts = {each.number: len(each.layers) for each in definition.all_ribbons}
    result = dict(getattr(definition.choices, kind))
    for given, changes in edits.items():
        if (number := validate.integer(f"the {part}'s number", given)) not in counts:
            span = (
                f"0 to {len(counts) - 1}" if len(counts) > 2 and max(counts) < len(counts) else listed(counts)
            )
            raise gx.GxError(f"there is no {part} {number}; it has {span}")
        validate.refuse_other_keywords(f"with_{part}", changes, known)
        new = {name: _checked(name, value, definition) for name, value in changes.items()}
        if (count := len(new.get("textures", ()))) > counts[number]:
            raise gx.GxError(
                f"{count} textures were given, but {part} {number} has {counts[number]} of its own"
            )
        earlier = result.get(number, {})
        if "textures" in new:
            new["textures"] += earlier.get("textures", ())[count:]
        result[number] = {**earlier, **new}
    return result


def _checked(name: str, value: Any, definition: Definition) -> Any:
    """A keyword's value, in the one form that is stored."""
    match name:
        case "visible":
            return bool(validate.integer(name, int(value) if isinstance(value, np.bool_) else value, 0, 1))
        case "blend":
            return M2Blend.of(value)
        case "flags":
            return _flags(value)
        case "priority":
            return validate.integer(name, value, -128, 127)
        case "textures":
            if isinstance(value, str) or not isinstance(value, Sequence):
                raise validate.wrong(name, "a list of slot numbers, files or Textures", value)
            return tuple(_texture(each, definition) for each in value)
        case "color" | "alpha" | "size":
            return _over_life(name, value)
    return validate.number(name, value, 0 if name in ("rate", "life") else -_LARGEST, _LARGEST)


def _texture(value: Any, definition: Definition) -> int | gx.Texture:
    """A slot of the file stays a number. One that an earlier edit added has no lasting number."""
    if not isinstance(value, Integral):
        return opened_source(value, definition.search.data, definition.search.note)
    if not 0 <= (slot := int(value)) < len(definition.m2.textures):
        raise no_such_texture(definition.m2, f"slot {slot}")
    return slot if slot < len(definition.files.m2.textures) else definition.given[slot]


def _flags(value: Any) -> M2MaterialFlag:
    """From flags, their number, or their names, in a list or as "Unlit|TwoSided"."""
    if not isinstance(value, Iterable) or isinstance(value, int):
        return M2MaterialFlag(validate.integer("flags", value, 0, 0xFFFF) & sum(M2MaterialFlag))
    known = {name.lower(): flag for name, flag in M2MaterialFlag.__members__.items()}
    flags = M2MaterialFlag(0)
    for each in re.findall(r"[^|, ]+", value) if isinstance(value, str) else value:
        if (flag := each if isinstance(each, M2MaterialFlag) else known.get(str(each).lower())) is None:
            raise gx.GxError(f"{each!r} is no flag; choose from {', '.join(M2MaterialFlag.__members__)}")
        flags |= flag
    return flags


def _over_life(name: str, value: Any) -> np.ndarray:
    """(3, components): the value at a particle's birth, at its middle key and at its death."""
    one, values = (3,) if name == "color" else (), validate.array(name, value)
    if values.shape not in (one, (3, *one)) or not ((values >= 0) & (values <= _LARGEST)).all():
        wanted = "R, G and B from 0 to 1" if one else "a number from 0"
        raise validate.wrong(name, f"{wanted}, or three of those for birth, middle and death", value)
    return np.broadcast_to(values, (3, *one)).reshape(3, -1).astype(np.float64)
