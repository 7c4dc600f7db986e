"""Which picture each of a model's texture slots gets."""

import re
from collections.abc import Callable, Collection, Mapping
from functools import cache, partial
from typing import Any

import renderer as gx
from renderer import validate
from renderer.errors import warn
from renderer.files.disk import StrPath
from renderer.files.file import File
from renderer.files.search import Search
from renderer.formats.m2.model import M2, TextureSlot
from renderer.formats.m2.names import TEXTURE_TYPES
from renderer.game.model.dressing.supply import Supply, composed
from renderer.game.model.search import find_texture
from renderer.game.textures import shared_texture

Supplied = Mapping[Any, gx.Texture | StrPath | File]  # by a texture type's number or name


def texture_type(name: int | str) -> int:
    text = str(name).strip().lower()
    if re.fullmatch("0*[1-9][0-9]{0,8}", text):
        return int(text)
    for type, known in TEXTURE_TYPES.items():
        if text == known:
            return type
    raise gx.GxError(
        f"{name!r} is no texture type; give a number from 1, or {', '.join(TEXTURE_TYPES.values())}"
    )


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
) -> dict[int, gx.Texture]:
    """The textures that the user gave, by type. `note` is told of each file that is read."""
    if not isinstance(supplied, Mapping):
        raise validate.wrong("textures", "a dict of texture types and files", supplied)
    return {
        texture_type(type): (
            source if isinstance(source, gx.Texture) else shared_texture(note(Search.of(source, data).file))
        )
        for type, source in supplied.items()
    }


def open_texture(search: Search, file: File) -> gx.Texture | None:
    """One of a model's textures. One that cannot be read costs only a warning."""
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
