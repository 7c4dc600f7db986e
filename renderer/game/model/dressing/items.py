"""What a character wears: rows of ItemDisplayInfo, and the geosets, overlays and models that they bring."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from renderer.files.file import File, bare_name
from renderer.files.search import Search
from renderer.files.tables import find_table
from renderer.formats.table import Table
from renderer.game.model.dressing import supply
from renderer.game.model.dressing.supply import BodyArea

# In the order of CreatureDisplayInfoExtra's fields. 1.12 has no cape there.
ARMOR_SLOTS = (
    "head",
    "shoulders",
    "shirt",
    "chest",
    "belt",
    "legs",
    "boots",
    "wrists",
    "gloves",
    "tabard",
    "cape",
)
HELM, RIGHT_SHOULDER, LEFT_SHOULDER = 11, 5, 6  # attachment points
RACE_SUFFIX = re.compile(r"_[a-z]{2}_?[mf]$")  # of a helm's model, in lower case
HELMET_GROUPS = 0, 1, 2, 3, 7, 16, 17  # the geoset groups of HelmetGeosetVisData's masks

# In ItemDisplayInfo's order: each region's folder, and the slots that paint it, lowest layer first.
PAINTED = {
    supply.UPPER_ARM: ("ArmUpperTexture", ("shirt", "chest")),
    supply.LOWER_ARM: ("ArmLowerTexture", ("shirt", "chest", "wrists", "gloves")),
    supply.HAND: ("HandTexture", ("gloves",)),
    supply.UPPER_TORSO: ("TorsoUpperTexture", ("shirt", "chest", "tabard")),
    supply.LOWER_TORSO: ("TorsoLowerTexture", ("shirt", "chest", "tabard", "belt")),
    supply.UPPER_LEG: ("LegUpperTexture", ("legs", "chest", "belt")),
    supply.LOWER_LEG: ("LegLowerTexture", ("legs", "chest", "boots")),
    supply.FOOT: ("FootTexture", ("boots",)),
}


@dataclass(frozen=True)
class ItemDisplay:
    """A row of ItemDisplayInfo. The default values are those of an empty slot."""

    models: tuple[str, ...] = ("", "")
    textures: tuple[str, ...] = ("", "")
    geosets: tuple[int, ...] = (0, 0, 0)
    helmet_rules: tuple[int, ...] = (0, 0)  # by sex
    overlays: tuple[str, ...] = ("",) * len(PAINTED)
    particle_color: int = 0  # a row of ParticleColor
    visual: int = 0  # a row of ItemVisuals

    def overlay(self, region: BodyArea) -> str:
        return self.overlays[list(PAINTED).index(region)]


class Worn(NamedTuple):
    """A model that hangs on a character."""

    point: int
    model: str
    texture: str
    particle_color: int
    glows: tuple[str, ...] = ()  # the model that hangs on each of its own points, from 0, or ""


Items = Mapping[str, ItemDisplay]  # every slot


def read_item_display(search: Search, id: int) -> ItemDisplay | None:
    """The row with this id, if the table has one."""
    if not id or not (row := find_table(search, "ItemDisplayInfo").get(id)):
        return None
    return ItemDisplay(
        tuple(row["models"]),
        tuple(row["textures"]),
        tuple(row["geosets"]),
        tuple(row["helmet_rules"]),
        tuple(row["body_textures"]),
        row.get("particle_color", 0),
        row["visual"],
    )


def read_items(search: Search, ids: Mapping[str, int]) -> tuple[Items, list[int]]:
    """The displays in all armour slots, and the ids that the table lacks."""
    found = {slot: read_item_display(search, id) for slot, id in ids.items() if id}
    items = {slot: found.get(slot) or ItemDisplay() for slot in ARMOR_SLOTS}
    return items, [ids[slot] for slot, display in found.items() if display is None]


def item_overlays(items: Items, bare_feet: bool) -> Iterator[tuple[BodyArea, str]]:
    """Each picture's region and name, from the bottom up. The caller adds the suffix for the sex."""
    # Sleeves and gloves with a shape of their own lie over the rest of the arm, and a robe over the boots.
    on_top = {
        supply.LOWER_ARM: [slot for slot in ("chest", "gloves") if items[slot].geosets[0]],
        supply.LOWER_LEG: [slot for slot in ("legs", "chest") if items[slot].geosets[2]],
    }
    for region, (folder, slots) in PAINTED.items():
        last = on_top.get(region, [])
        for slot in [*(slot for slot in slots if slot not in last), *last]:
            if (name := items[slot].overlay(region)) and not (bare_feet and region == supply.FOOT):
                yield region, f"Item/TextureComponents/{folder}/{name}"


def wear_geosets(groups: dict[int, set[int]], items: Items) -> None:
    """Change the variants that each geoset group shows. An item's value n stands for variant n + 1."""
    shirt, chest, belt, legs, boots, _, gloves, tabard, cape = (
        items[slot].geosets for slot in ARMOR_SLOTS[2:]
    )
    has_tabard, robe = items["tabard"] != ItemDisplay(), chest[2] or legs[2]

    def show(group: int, value: int, alone: bool = False) -> bool:
        if value:
            groups[group] = {1 + value} if alone else groups[group] | {1 + value}
        return bool(value)

    if not show(4, gloves[0], alone=True):
        show(8, chest[0])
    if not any(items[slot].overlay(supply.LOWER_ARM) for slot in ("chest", "wrists", "gloves")):
        show(8, shirt[0])
    if not (has_tabard or chest[2]):
        show(10, shirt[1])
    if show(13, robe, alone=True):
        groups[5], groups[11] = set(), set()
    else:
        if not show(5, boots[0], alone=True):
            show(9, legs[1])
        show(12, tabard[0])
    if not chest[2] and (legs[0] > 2 or not has_tabard):
        show(11, legs[0])
        if legs[0] > 2:
            groups[13] = set()
    show(15, cape[0], alone=True)
    show(18, belt[0], alone=True)


def hidden_by_helm(search: Search, items: Items, race: int, sex: int) -> list[int]:
    """The geoset groups that the helm puts back to variant 1, such as the hair and the ears."""
    if not (rule := items["head"].helmet_rules[sex]):
        return []
    row = find_table(search, "HelmetGeosetVisData").get(rule)
    masks = row["race_masks"] if row else []
    return [group for group, mask in zip(HELMET_GROUPS, masks, strict=False) if mask >> race % 32 & 1]


def worn_models(items: Items, helm_suffix: str) -> Iterator[Worn]:
    """The helm and the shoulders. A helm has a model for each race and sex, such as `_HuM`."""
    for slot, folder, n, point in (
        ("head", "Head", 0, HELM),
        ("shoulders", "Shoulder", 0, LEFT_SHOULDER),
        ("shoulders", "Shoulder", 1, RIGHT_SHOULDER),
    ):
        if model := items[slot].models[n]:
            stem = bare_name(model) + helm_suffix * (point == HELM)
            texture = items[slot].textures[n] and component(folder, f"{items[slot].textures[n]}.blp")
            yield Worn(point, component(folder, f"{stem}.m2"), texture, items[slot].particle_color)


def component(folder: str, name: str) -> str:
    """The name in the game of an item's model or of its texture."""
    return f"Item/ObjectComponents/{folder}/{name}"


def default_look(search: Search) -> tuple[File | None, int]:
    """The texture and the particle colour of an item's model.

    They are those of the lowest row that names the model and whose texture is found, or else of the lowest.
    """
    stem = search.file.stem.lower()
    table = find_table(search, "ItemDisplayInfo")
    by_stem = _model_offsets(table)
    offsets = by_stem.get(stem) or by_stem.get(RACE_SUFFIX.sub("", stem), [])
    uses = sorted(
        np.argwhere(np.isin(table["models"], offsets)).tolist(), key=lambda use: table["id"][use[0]]
    )
    colors: dict[str, int] = {}  # by the texture's name
    for row, n in uses:
        colors.setdefault(table.string(table["textures"][row, n]), table.record(row).get("particle_color", 0))
    for name, color in colors.items():
        if name and (file := search.beside([f"{name}.blp"])):
            return file, color
    return None, next(iter(colors.values()), 0)


@lru_cache(maxsize=4)
def _model_offsets(table: Table) -> dict[str, list[int]]:
    """The string offsets of each model's name. Thousands of rows share a few hundred names."""
    found: dict[str, list[int]] = {}
    for offset in np.unique(table["models"]).tolist():
        found.setdefault(bare_name(table.string(offset)).lower(), []).append(offset)
    return found
