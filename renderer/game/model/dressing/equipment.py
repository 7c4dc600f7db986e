"""The items that a user gives a character: which display each has, and which slot it goes into."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

from renderer import validate
from renderer.errors import GxError, MissingFileError, warn
from renderer.files.file import bare_name
from renderer.files.search import Search
from renderer.files.tables import find_table
from renderer.game.model.dressing.item_rows import ItemRow, item_row, row_with_display
from renderer.game.model.dressing.items import ARMOR_SLOTS, component
from renderer.game.model.dressing.outfit import nearest

MAIN_HAND, OFF_HAND, RANGED, QUIVER = WEAPON_SLOTS = "main_hand", "off_hand", "ranged", "quiver"
SLOTS = (*ARMOR_SLOTS, *WEAPON_SLOTS)
ONE_HANDED, BAG = 13, 18  # inventory types

# By inventory type, the slots that an item can go into. It usually goes into the first.
_SLOTS_BY_TYPE = {
    1: ("head",), 3: ("shoulders",), 4: ("shirt",), 5: ("chest",), 20: ("chest",), 6: ("belt",), 7: ("legs",),
    8: ("boots",), 9: ("wrists",), 10: ("gloves",), 19: ("tabard",), 16: ("cape",), BAG: (QUIVER,),
    **dict.fromkeys([ONE_HANDED, 17, 21], (MAIN_HAND, OFF_HAND)), 22: (OFF_HAND, MAIN_HAND),
    **dict.fromkeys([14, 23], (OFF_HAND,)), **dict.fromkeys([15, 25, 26], (RANGED,)),
}  # fmt: skip
# For a display that no known item has: the inventory type and sheath type that its model's name suggests.
_TYPES_BY_NAME = {
    "helm": (1, 0), "lshoulder_": (3, 0), "shield_": (14, 4), "buckler_": (14, 4), "bow_crossbow": (26, 0),
    "bow_": (15, 0), "firearm_": (26, 0), "wand_": (26, 0), "thrown_": (25, 0), "quiver_": (BAG, 0),
    "stave_": (17, 2), "polearm_": (17, 1), "_2h_": (17, 1), "_1h_": (ONE_HANDED, 3),
}  # fmt: skip
_TYPES_BY_FOLDER = {"Head": (1, 0), "Shoulder": (3, 0), "Shield": (14, 4), "Weapon": (ONE_HANDED, 3)}


@dataclass(frozen=True)
class Item:
    """Something to wear or hold, by its item `id` or by its `display` in ItemDisplayInfo.

    `slot` is needed for a display that nothing else places, and puts a weapon in the other hand. A display
    of 0 leaves the slot empty. `enchantment` is a row of SpellItemEnchantment, which can make a weapon glow.
    """

    id: int | None = None
    _: KW_ONLY
    display: int | None = None
    slot: str | None = None
    enchantment: int | None = None

    def __post_init__(self) -> None:
        if (self.id is None) == (self.display is None):
            raise GxError("an Item takes either an id or a display")
        for name in "id", "display", "enchantment":
            if (value := getattr(self, name)) is not None:
                validate.set_fields(self, **{name: validate.integer(f"an item's {name}", value, 0)})
        if self.slot is not None:
            validate.set_fields(self, slot=slot_named(self.slot))


class Equipped(NamedTuple):
    """An item in its slot."""

    display: int
    inventory_type: int
    sheath_type: int
    enchantment: int


def slot_named(name: object) -> str:
    """The slot with this name, in any letter case, and with or without its underscore."""
    wanted = "".join(filter(str.isalpha, str(name).lower()))
    if slot := next((slot for slot in SLOTS if slot.replace("_", "") == wanted), None):
        return slot
    raise GxError(f"there is no slot {name!r}; the slots are {', '.join(SLOTS)}")


def as_items(items: Iterable[Item | int]) -> tuple[Item, ...]:
    """A plain number is an item id."""
    if isinstance(items, str | Mapping) or not isinstance(items, Iterable):
        raise validate.wrong("items", "a list of item ids or Items", items)
    return tuple(each if isinstance(each, Item) else Item(each) for each in items)


def equip(search: Search, items: Iterable[Item]) -> dict[str, Equipped]:
    """The items by slot. A later item replaces an earlier, but a second one-hander takes the off hand."""
    equipped: dict[str, Equipped] = {}
    for item in items:
        row = item_row(search, item.id) if item.id is not None else _row_for_display(search, item)
        name = f"item {item.id}" if item.id is not None else f"item display {item.display}"
        slots = _SLOTS_BY_TYPE.get(row.inventory_type, ())
        if item.id is not None and not slots:
            text = f"{name} has inventory type {row.inventory_type}, which the game does not show"
            warn("item-not-shown", text, search.file, item.id)
            continue
        if item.id is not None and item.slot not in (None, *slots):
            raise GxError(f"{name} cannot go into the slot {item.slot}, only into {' or '.join(slots)}")
        if not (item.slot or slots):
            raise GxError(f"nothing tells which slot {name} is for; give one of {', '.join(SLOTS)}")
        _check_display(search, item, row.display)
        is_second = row.inventory_type == ONE_HANDED and MAIN_HAND in equipped
        equipped[item.slot or slots[is_second]] = Equipped(*row, item.enchantment or 0)
    return equipped


def _check_display(search: Search, item: Item, display: int) -> None:
    table = find_table(search, "ItemDisplayInfo")
    if display and not table.file:
        raise MissingFileError("items need ItemDisplayInfo.dbc, which is not in the data")
    if display and table.row(display) is None:
        whose = "" if item.id is None else f", which item {item.id} has"
        raise GxError(f"there is no item display {display}{whose}; {nearest(table['id'].tolist(), display)}")


def _row_for_display(search: Search, item: Item) -> ItemRow:
    """That of an item with this display, or else one that suits its model. Inventory type 0 is unknown."""
    display = item.display or 0
    _check_display(search, item, display)
    types = [type for type, slots in _SLOTS_BY_TYPE.items() if item.slot in (None, *slots)]
    if display and (row := row_with_display(search, display, types)):
        return row
    record = find_table(search, "ItemDisplayInfo").get(display) if display else None
    if not record or not (model := bare_name(record["models"][0]).lower()):
        return ItemRow(display, 0, 0)
    named = [
        each
        for part, each in _TYPES_BY_NAME.items()
        if model.startswith(part) or (part[0] == "_" and part in model)
    ]
    found = [
        each
        for folder, each in _TYPES_BY_FOLDER.items()
        if search.as_stored(component(folder, f"{model}.m2"))
    ]
    return ItemRow(display, *next((each for each in (*named, *found) if each[0] in types), (0, 3)))
