"""Dressing a character: its body, hair and geosets, and what an NPC wears."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, replace
from typing import NamedTuple

import numpy as np

from renderer.errors import GxError, warn
from renderer.files.file import File, base_name
from renderer.files.search import Search
from renderer.files.tables import find_table
from renderer.game.model.dressing import items as armor
from renderer.game.model.dressing import supply
from renderer.game.model.dressing.appearance import Appearance
from renderer.game.model.dressing.items import ARMOR_SLOTS, Items
from renderer.game.model.dressing.outfit import Outfit, listed
from renderer.game.model.dressing.sections import (
    DEATH_KNIGHT,
    NPC_SKIN,
    CharSection,
    CharSections,
    Feature,
    guessed_sections,
    listed_sections,
    race_by_skin,
)
from renderer.game.model.dressing.supply import BodyArea, Supply

BARE_FEET = 0x2  # a flag of ChrRaces
FACIAL_GROUPS = 1, 3, 2, 16, 17  # in the order of CharacterFacialHairStyles' fields
EARS, EYE_GLOW = 7, 17


class Character(NamedTuple):
    """An NPC from CreatureDisplayInfoExtra, or a player. Race 0 means that the race is unknown."""

    race: int = 0
    sex: int = 0
    appearance: Appearance = Appearance()
    items: tuple[int, ...] = ()  # display ids, in the order of ARMOR_SLOTS
    baked: str = ""  # the file with its whole body and clothes


def dress_character(
    outfit: Outfit, search: Search, npc: int, choices: Appearance, worn: Mapping[str, int]
) -> None:
    """Fill in the outfit of the NPC with this id, or with 0, of a player of the model's race.

    `worn` is the user's item displays by slot, which take the place of the NPC's.
    """
    character = _read_npc(search, npc)
    if npc and not character:
        _warn_of_rows(search, "CreatureDisplayInfoExtra", f"its NPC {npc} is left undressed")
    character = character or Character(
        *(_race_by_display(search, outfit.displays) or race_by_skin(search) or ())
    )
    sections = listed_sections(search, character.race, character.sex) if character.race else {}
    guessed = not sections
    sections = sections or guessed_sections(search)
    hair_styles, facial_styles = _hair_geosets(search, character), _facial_geosets(search, character)
    numbers, outfit.appearance_choices = _completed(
        search, sections, character.appearance, choices, hair_styles, facial_styles
    )
    outfit.appearance = numbers
    parts = _parts(sections, **numbers)
    items, unknown = armor.read_items(search, dict(zip(ARMOR_SLOTS, character.items, strict=False), **worn))
    if unknown:
        _warn_of_rows(search, "ItemDisplayInfo", f"its items {listed(unknown)} are left out")
    race = find_table(search, "ChrRaces").get(character.race)
    prefix, flags = (race["prefix"], race["flags"]) if race else ("", 0)

    # A baked texture shows the NPC's own skin, face and clothes, so it cannot serve once they are changed.
    is_repainted = choices._chosen() or worn.keys() - {"head", "shoulders", "cape"}
    body = _supply(search, "" if is_repainted else character.baked)
    if not body.file:
        overlays = _overlays(parts, items, character.sex, bool(flags & BARE_FEET))
        plain = _supply(search, parts[Feature.SKIN].textures[0], overlays)
        body = plain._replace(guessed=guessed, missing=body.missing + plain.missing)
    # A bald style has no hair texture, so a beard takes that of style 1.
    hair = (
        parts[Feature.HAIR].textures[0]
        or _parts(sections, **numbers | {"hair_style": 1})[Feature.HAIR].textures[0]
    )
    cape = items["cape"].textures[0]
    outfit.textures |= {
        supply.BODY: body,
        supply.HAIR: _supply(search, hair)._replace(guessed=guessed),
        supply.FUR: _supply(search, parts[Feature.SKIN].textures[1])._replace(guessed=guessed),
        supply.ITEM: _supply(search, cape and armor.component("Cape", f"{cape}.blp")),
    }

    groups = outfit.geosets
    if character.race or worn:
        groups |= {group: {2 if group == EARS else 1} for group in range(4, 19)} | {19: set()}
        armor.wear_geosets(groups, items)
    if hair_styles:
        groups[0] = {hair_styles.get(numbers["hair_style"]) or 1}
    if facial_styles:
        variants = facial_styles.get(numbers["facial_style"], [1, 1, 1])
        groups |= {group: {variant} for group, variant in zip(FACIAL_GROUPS, variants, strict=False)}
    if parts[Feature.FACE].flags & DEATH_KNIGHT:
        groups[EYE_GLOW] = {3}
    groups |= {group: {1} for group in armor.hidden_by_helm(search, items, character.race, character.sex)}
    outfit.worn += armor.worn_models(items, f"_{prefix}{'MF'[character.sex]}")


def is_baked(search: Search, npc: int) -> bool:
    """Whether an NPC's baked body texture is found."""
    character = _read_npc(search, npc)
    return bool(character and character.baked and search.texture(character.baked))


def _warn_of_rows(search: Search, table: str, effect: str) -> None:
    found = find_table(search, table).file
    code, cause = ("unknown-row", "has no such row") if found else ("missing-table", "is not found")
    warn(code, f"{effect}, since {table}.dbc {cause}", search.file, f"{table}.dbc")


def _read_npc(search: Search, id: int) -> Character | None:
    if not id or not (npc := find_table(search, "CreatureDisplayInfoExtra").get(id)):
        return None
    appearance = Appearance(**{each.name: npc[each.name] for each in fields(Appearance)})
    baked = npc["baked_texture"] and f"Textures/BakedNpcTextures/{npc['baked_texture']}"
    return Character(npc["race"], int(npc["sex"] > 0), appearance, tuple(npc["items"]), baked)


def _race_by_display(search: Search, displays: Iterable[int]) -> tuple[int, int] | None:
    races = find_table(search, "ChrRaces")
    matches = np.argwhere(np.isin(races["displays"], list(displays)))
    return next(((int(races["id"][row]), sex) for row, sex in matches.tolist()), None)


def _hair_geosets(search: Search, character: Character) -> dict[int, int]:
    """By style, the variant of the hair's geoset group. From 5.4 on, some rows are for other groups."""
    rows = find_table(search, "CharHairGeosets").where(race=character.race, sex=character.sex)
    return {row["style"]: row["geoset"] for row in rows if not row.get("geoset_group")}


def _facial_geosets(search: Search, character: Character) -> dict[int, list[int]]:
    """By style, the variants of FACIAL_GROUPS."""
    rows = find_table(search, "CharacterFacialHairStyles").where(race=character.race, sex=character.sex)
    return {row["style"]: row["geosets"] for row in rows}


def _completed(
    search: Search,
    sections: CharSections,
    npc: Appearance,
    choices: Appearance,
    hair_styles: Iterable[int],
    facial_styles: Iterable[int],
) -> tuple[dict[str, int], dict[str, tuple[int, ...]]]:
    """A number for each of the appearance's choices, and all the numbers that each can be.

    The number is the user's, the NPC's, or else the lowest whose file is found.
    """
    possible = {}
    asked, numbers = choices._chosen(), replace(npc, **choices._chosen())._chosen()

    def choose(name: str, offered: dict[int, str]) -> None:
        possible[name] = tuple(sorted(offered))
        if name in asked and asked[name] not in offered:
            known = f"it has {listed(offered)}" if offered else "the tables that list them are not found"
            raise GxError(f"there is no {name.replace('_', ' ')} {asked[name]}; {known}")
        if name not in numbers:
            found = (n for n in sorted(offered) if not offered[n] or search.texture(offered[n]))
            numbers[name] = next(found, min(offered, default=0))

    def of(part: Feature) -> list[tuple[int, int, str]]:
        return [(key[1], key[2], each.textures[0]) for key, each in sections.items() if key[0] is part]

    choose("skin_color", {color: name for _, color, name in of(Feature.SKIN)})
    choose("face", {face: name for face, color, name in of(Feature.FACE) if color == numbers["skin_color"]})
    choose("hair_style", dict.fromkeys([*hair_styles, *(style for style, _, _ in of(Feature.HAIR))], ""))
    colors = [
        (style == numbers["hair_style"] and bool(name), bool(name), color, name)
        for style, color, name in of(Feature.HAIR)
    ]
    choose("hair_color", {color: name for *_, color, name in sorted(colors)})
    choose(
        "facial_style",
        dict.fromkeys([*facial_styles, *(style for style, _, _ in of(Feature.FACIAL_HAIR))], ""),
    )
    return numbers, possible


def _parts(
    sections: CharSections, skin_color: int, face: int, hair_style: int, hair_color: int, facial_style: int
) -> dict[Feature, CharSection]:
    keys = {
        Feature.SKIN: (0, skin_color),
        Feature.FACE: (face, skin_color),
        Feature.FACIAL_HAIR: (facial_style, hair_color),
        Feature.HAIR: (hair_style, hair_color),
        Feature.UNDERWEAR: (0, skin_color),
    }
    parts = {part: sections.get((part, *key), CharSection()) for part, key in keys.items()}
    if parts[Feature.SKIN].flags & NPC_SKIN:
        parts[Feature.FACE] = parts[Feature.UNDERWEAR] = CharSection()
    return parts


def _overlays(
    parts: dict[Feature, CharSection], items: Items, sex: int, bare_feet: bool
) -> Iterator[tuple[BodyArea, list[str]]]:
    """From the bottom up, each picture's region and the names that its file may have."""
    for part, first in (Feature.FACE, 0), (Feature.FACIAL_HAIR, 0), (Feature.HAIR, 1):
        yield supply.LOWER_FACE, [parts[part].textures[first]]
        yield supply.UPPER_FACE, [parts[part].textures[first + 1]]
    covers = {supply.UPPER_LEG: ("legs", "chest"), supply.UPPER_TORSO: ("shirt", "chest")}
    for (region, slots), name in zip(covers.items(), parts[Feature.UNDERWEAR].textures, strict=False):
        if not any(items[slot].overlay(region) for slot in slots):
            yield region, [name]
    for region, name in armor.item_overlays(items, bare_feet):
        yield region, [f"{name}_U.blp", f"{name}_{'MF'[sex]}.blp"]


def _supply(search: Search, name: str, overlays: Iterable[tuple[BodyArea, list[str]]] = ()) -> Supply:
    missing = []

    def find(names: list[str]) -> File | None:
        file = next(filter(None, map(search.texture, filter(None, names))), None)
        if names[0] and not file:
            missing.append(base_name(names[0]))
        return file

    base = find([name])
    found = [(region, file) for region, names in overlays if base and (file := find(names))]
    return Supply(base, tuple(found), missing=tuple(missing))
