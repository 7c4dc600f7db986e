"""Which picture each of a model's texture slots gets."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache
from typing import Any

import renderer as gx
from renderer import validate
from renderer.files.disk import StrPath
from renderer.files.file import File
from renderer.files.search import Search
from renderer.formats.m2.model import M2, TextureSlot
from renderer.formats.m2.names import TEXTURE_TYPES
from renderer.game.model.dressing.supply import Supply, composed
from renderer.game.model.search import find_texture

Supplied = Mapping[Any, gx.Texture | StrPath | File]  # by a texture type's number or name
Opener = Callable[[File], gx.Texture]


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


def opened(supplied: Supplied, opener: Opener, data: gx.Files) -> dict[int, gx.Texture]:
    """The textures that the user gave, by type."""
    if not isinstance(supplied, Mapping):
        raise validate.wrong("textures", "a dict of texture types and files", supplied)
    return {
        texture_type(type): source if isinstance(source, gx.Texture) else opener(Search.of(source, data).file)
        for type, source in supplied.items()
    }


def load(
    m2: M2, wanted: Collection[int], supplies: Mapping[int, Supply], search: Search, opener: Opener
) -> tuple[dict[int, gx.Texture], list[str]]:
    """The textures of the wanted slots, and what to tell the user about those that are guessed or absent."""
    notes = []

    @cache
    def picture(file: File) -> gx.Texture | None:
        try:
            return opener(search.note(file))
        except gx.GxError as error:
            notes.append(f"a texture is left out: {error}")
            return None

    @cache
    def texture(supply: Supply) -> gx.Texture | None:
        base = picture(supply.file) if supply.file else None
        overlays = [(region, each) for region, file in supply.overlays if (each := picture(file))]
        return composed(base, overlays, supply.guessed) if base else None

    located = {number: locate(m2, number, search, supplies) for number in wanted}
    textures = {number: each for number, supply in located.items() if (each := texture(supply))}
    return textures, [*notes, *_remarks({label(m2.textures[n]): supply for n, supply in located.items()})]


def _remarks(supplies: dict[str, Supply]) -> Iterator[str]:
    if missing := dict.fromkeys(name for supply in supplies.values() for name in supply.missing):
        yield f"textures not found: {', '.join(missing)}; --data names a game to look in"
    guesses = [
        f"{each.file.base_name} for {slot}" for slot, each in supplies.items() if each.file and each.guessed
    ]
    if guesses:
        yield f"textures guessed by their names: {', '.join(guesses)}; --texture TYPE=FILE gives another"
    if absent := [slot for slot, each in supplies.items() if not (each.file or each.missing)]:
        yield f"the game supplies texture {', '.join(absent)}; give one with --texture TYPE=FILE"
