"""The pictures that a character is made of: those in CharSections, or else those that their names suggest."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from renderer.files.file import base_name
from renderer.files.search import Search
from renderer.files.tables import find_table

DEATH_KNIGHT, NPC_SKIN = 0x4, 0x8  # flags, from Wrath on. An NPC's skin has its face and underwear on it.


class Feature(IntEnum):
    SKIN = 0
    FACE = 1
    FACIAL_HAIR = 2
    HAIR = 3
    UNDERWEAR = 4


class CharSection(NamedTuple):
    textures: tuple[str, ...] = ("", "", "")
    flags: int = 0


CharSections = dict[tuple[Feature, int, int], CharSection]  # by part, variation and colour

# A file's name after the model's: the part that it shows, and which of the section's textures it is.
NAME_PATTERNS = {
    r"skin(00)_(\d+)": (Feature.SKIN, 0),
    r"skin(00)_(\d+)_extra": (Feature.SKIN, 1),
    r"facelower(\d+)_(\d+)": (Feature.FACE, 0),
    r"faceupper(\d+)_(\d+)": (Feature.FACE, 1),
    r"nakedpelvisskin(00)_(\d+)": (Feature.UNDERWEAR, 0),
    r"nakedtorsoskin(00)_(\d+)": (Feature.UNDERWEAR, 1),
}
HAIR_COLORS = 16  # more than any race has


def listed_sections(search: Search, race: int, sex: int) -> CharSections:
    """The table's sections for one race and sex. Where a choice has two rows, a player's is preferred."""
    sections: CharSections = {}
    table = find_table(search, "CharSections")
    for row in table.where(race=race, sex=sex):
        if row["feature"] < len(Feature):
            # Before Wrath there is one flag, which marks an NPC's skin.
            flags = NPC_SKIN * (row["flags"] & 1) if "1.12" in table.versions else row["flags"]
            flags &= DEATH_KNIGHT | NPC_SKIN
            key = Feature(row["feature"]), row["variation"], row["color"]
            if key not in sections or flags < sections[key].flags:
                sections[key] = CharSection(tuple(row["textures"]), flags)
    return sections


def race_by_skin(search: Search) -> tuple[int, int] | None:
    """The race and sex whose skins are named after the model."""
    start = f"{search.file.stem}skin".lower()
    table = find_table(search, "CharSections")
    skins = table["feature"] == Feature.SKIN
    columns = table["textures"][skins, 0], table["race"][skins], table["sex"][skins]
    for offset, race, sex in zip(*(column.tolist() for column in columns), strict=True):
        if base_name(table.string(offset)).lower().startswith(start):
            return race, int(sex > 0)
    return None


def guessed_sections(search: Search) -> CharSections:
    """The sections that can be told from the names of the files beside the model."""
    sections: CharSections = {}
    for key, place, name in _named_by_pattern(search):
        textures = list(sections.get(key, CharSection()).textures)
        textures[place] = name
        sections[key] = CharSection(tuple(textures))
    return sections


def _named_by_pattern(search: Search) -> Iterator[tuple[tuple[Feature, int, int], int, str]]:
    stem = search.file.stem.lower()
    for name in search.names_beside(stem):
        for pattern, (part, place) in NAME_PATTERNS.items():
            if match := re.fullmatch(rf"{pattern}\.blp", name[len(stem) :]):
                yield (part, int(match[1]), int(match[2])), place, name
    race = re.sub("(fe)?male(_hd)?$", "", stem)
    for color in range(HAIR_COLORS):
        if search.find(name := f"Character/{race}/Hair00_{color:02}.blp"):
            yield (Feature.HAIR, 0, color), 0, name
