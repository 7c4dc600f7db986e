"""Which picture each of a model's texture slots gets."""

import os
import re
from collections.abc import Callable, Collection, Mapping
from functools import cache

import renderer as gx
from renderer.files.disk import StrPath
from renderer.files.file import File
from renderer.files.search import Search
from renderer.formats.m2.model import M2, TextureSlot
from renderer.formats.m2.names import TEXTURE_TYPES
from renderer.model.search import find_texture, namesakes

Supplied = Mapping[int | str, gx.Texture | StrPath]
Opener = Callable[[File], gx.Texture]

BODY, FIRST_SKIN, LAST_SKIN = 1, 11, 13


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


def locate(m2: M2, wanted: Collection[int], search: Search) -> dict[int, File | None]:
    """The file of each wanted slot, as far as the model and its surroundings tell."""
    slots = m2.textures
    types = sorted({slots[number].type for number in wanted} - {0})
    # Without texture coordinates it has no skin, and a file of its name is something else.
    guesses = _guesses(types, slots, search) if types and m2.vertices["tc"].view("<u4").any() else {}
    found = {}
    for number in wanted:
        found[number] = find_texture(m2, search, number) or guesses.get(slots[number].type)
    return found


def _guesses(types: list[int], slots: list[TextureSlot], search: Search) -> dict[int, File]:
    """Files for the types that the game would supply. One that the model names is there for another use."""
    named = {os.path.splitext(re.split(r"[\\/]", slot.name)[-1])[0].lower() for slot in slots}  # noqa: PTH122
    files = {path.stem.lower(): path for path in namesakes(search)}
    skip = len(search.file.stem)
    free = sorted(files.keys() - named, key=lambda stem: (bool(re.search("glow|refl", stem[skip:])), stem))
    guesses: dict[int, File] = {}
    for type in types:
        # A character's hair, cape and so on come from elsewhere.
        if free and (not guesses or (FIRST_SKIN < type <= LAST_SKIN and BODY not in types)):
            choice = free[0]
            if FIRST_SKIN in guesses:  # Skin2Red goes with Skin1Red
                first = guesses[FIRST_SKIN].stem.lower()
                partner = first[:skip] + str(type - FIRST_SKIN + 1).join(first[skip:].rsplit("1", 1))
                choice = partner if partner in free else choice
            free.remove(choice)
            guesses[type] = files[choice]
    return guesses


def opened(supplied: Supplied, opener: Opener, data: gx.Files) -> dict[int, gx.Texture]:
    return {
        texture_type(type): source if isinstance(source, gx.Texture) else opener(Search.of(source, data).file)
        for type, source in supplied.items()
    }


def load(
    m2: M2, wanted: Collection[int], supplied: Supplied, search: Search, opener: Opener
) -> tuple[dict[int, gx.Texture], list[str]]:
    """The textures of the wanted slots, and what to tell the user about those that are left without."""

    @cache
    def texture(path: File) -> gx.Texture:
        search.note(path)
        return opener(path)

    slots, given = m2.textures, opened(supplied, texture, search.data)
    textures, absent, notes = {}, [], []
    for number, path in locate(m2, wanted, search).items():
        if slots[number].type in given:
            textures[number] = given[slots[number].type]
        elif path is None:
            absent.append(slots[number])
        else:
            try:
                textures[number] = texture(path)
            except gx.GxError as error:
                notes.append(f"a texture is left out: {error}")
    if named := dict.fromkeys(label(slot) for slot in absent if not slot.type):
        notes.append(f"textures not found: {', '.join(named)}; --data DIR names a tree to look in")
    if typed := dict.fromkeys(label(slot) for slot in absent if slot.type):
        notes.append(f"the game supplies texture {', '.join(typed)}; give one with --texture TYPE=FILE")
    return textures, list(dict.fromkeys(notes))
