"""Which picture each of a model's texture slots gets."""

import re
from collections.abc import Callable, Collection, Mapping
from functools import cache, partial
from typing import Any

import renderer as gx
from renderer import validate
from renderer.errors import warn
from renderer.files.disk import StrPath
from renderer.files.file import File, folded
from renderer.files.search import PICTURE_SUFFIXES, Search
from renderer.formats.m2.model import M2, TextureSlot
from renderer.formats.m2.names import TEXTURE_TYPES
from renderer.game.model.dressing.supply import Supply, composed
from renderer.game.model.search import find_texture
from renderer.game.textures import shared_texture

TextureSource = gx.Texture | StrPath | File
Supplied = Mapping[Any, TextureSource]  # by what `texture_key` takes


def texture_key(name: int | str) -> int | str:
    """A texture type as its number. A slot, such as "slot2", or a texture's file name, in lower case."""
    text = folded(str(name).strip())
    if re.fullmatch("0*[1-9][0-9]{0,8}", text):
        return int(text)
    if re.fullmatch("slot[0-9]+", text) or text.endswith(PICTURE_SUFFIXES):
        return text
    for type, known in TEXTURE_TYPES.items():
        if text == known:
            return type
    raise gx.GxError(
        f"{name!r} is no texture type; give a number from 1, or {', '.join(TEXTURE_TYPES.values())}, "
        "or a slot such as slot0, or the name of one of the model's own, such as Glow.blp"
    )


def by_slot(
    m2: M2, textures: Mapping[int | str, gx.Texture], *, any_type: bool = False
) -> dict[int, gx.Texture]:
    """The textures for each slot that their keys stand for. With `any_type`, a type may be for no slot."""
    found: dict[int, gx.Texture] = {}
    for key, texture in textures.items():
        slots = [number for number, slot in enumerate(m2.textures) if _is_key_of(key, number, slot)]
        if not (slots or (any_type and isinstance(key, int))):
            raise no_such_texture(m2, f"of type {key}" if isinstance(key, int) else repr(key))
        found |= dict.fromkeys(slots, texture)
    return found


def _is_key_of(key: int | str, number: int, slot: TextureSlot) -> bool:
    if isinstance(key, int):
        return key == slot.type
    return key == f"slot{number}" or f"/{folded(slot.name)}".endswith(f"/{key}")


def no_such_texture(m2: M2, wanted: str) -> gx.GxError:
    """The error for a texture that a model does not have."""
    known = ", ".join(f"slot{number} is {label(slot)}" for number, slot in enumerate(m2.textures[:32]))
    return gx.GxError(f"there is no texture {wanted}; {known or 'it has none'}")


def label(slot: TextureSlot) -> str:
    if not slot.type:
        return slot.name or "one with no name"
    return f"type {slot.type}" + (f" ({TEXTURE_TYPES[slot.type]})" if slot.type in TEXTURE_TYPES else "")


def locate(m2: M2, number: int, search: Search, supplies: Mapping[int, Supply]) -> Supply:
    """What a slot gets. The tables outrank a name in the model, and that outranks a guess."""
    slot = m2.textures[number]
    supply = supplies.get(slot.type, Supply(None, missing=() if slot.type else (label(slot),)))
    named = None if supply.file and not supply.guessed else find_texture(m2, search, number)
    return Supply(named) if named else supply


def opened(
    supplied: Supplied, data: gx.Files, note: Callable[[File], File] = lambda file: file
) -> dict[int | str, gx.Texture]:
    """The textures that the user gave, by their keys. `note` is told of each file that is read."""
    if not isinstance(supplied, Mapping):
        raise validate.wrong("textures", "a dict of texture types or names, and files", supplied)
    return {texture_key(key): opened_source(source, data, note) for key, source in supplied.items()}


def opened_source(source: TextureSource, data: gx.Files, note: Callable[[File], File]) -> gx.Texture:
    """One texture that the user gave."""
    return source if isinstance(source, gx.Texture) else shared_texture(note(Search.of(source, data).file))


def open_texture(search: Search, file: File) -> gx.Texture | None:
    """One of a model's textures. One that cannot be read gives a warning and None."""
    try:
        return shared_texture(search.note(file))
    except gx.GxError as error:
        warn("unreadable-texture", f"a texture is left out: {error}", search.file, file.base_name)
        return None


def load(
    m2: M2, wanted: Collection[int], supplies: Mapping[int, Supply], search: Search
) -> dict[int, gx.Texture | None]:
    """The texture of each wanted slot, or None. It warns of those that are guessed, absent or misplaced."""
    picture = cache(partial(open_texture, search))

    @cache
    def texture(supply: Supply) -> gx.Texture | None:
        base = picture(supply.file) if supply.file else None
        overlays = [(region, each) for region, file in supply.overlays if (each := picture(file))]
        return composed(base, overlays, supply.guessed) if base else None

    located = {number: locate(m2, number, search, supplies) for number in wanted}
    _warn_about(m2, located, search)
    return {number: texture(supply) for number, supply in located.items()}


def _warn_about(m2: M2, located: dict[int, Supply], search: Search) -> None:
    model = search.file
    supplies = {m2.textures[number]._replace(flags=0): supply for number, supply in located.items()}
    for name in dict.fromkeys(name for supply in supplies.values() for name in supply.missing):
        warn("missing-texture", f"a texture is not found: {name}", model, name)
    for slot, supply in supplies.items():
        if supply.file and supply.guessed:
            text = f"texture {label(slot)} is guessed by its name: {supply.file.base_name}"
            warn("guessed-texture", text, model, supply.file.base_name)
        elif supply.file and not slot.type and not (m2.numbers and m2.numbers.textures):
            search.warn_if_misplaced(slot.name, supply.file)
        elif not (supply.file or supply.missing):
            warn("unsupplied-texture", f"the game supplies texture {label(slot)}", model, label(slot))
