"""Where weapons and shields hang, in hand or sheathed, and how they glow."""

from collections.abc import Iterator, Mapping

from renderer.errors import GxError, MissingFileError
from renderer.files.file import bare_name
from renderer.files.search import Search
from renderer.files.tables import find_table
from renderer.game.model.dressing.equipment import MAIN_HAND, OFF_HAND, QUIVER, RANGED, Equipped
from renderer.game.model.dressing.items import ItemDisplay, Worn, component, read_item_display
from renderer.game.model.dressing.outfit import nearest

SHIELD, BOW = 14, 15  # inventory types
SHIELD_ARM, RIGHT_HAND, LEFT_HAND, ON_THE_BACK = 0, 1, 2, 26  # attachment points
# By sheath type, the points for the main hand's item and the off hand's. Other types hide a sheathed item.
SHEATHS = {1: (26, 27), 2: (30, 31), 3: (32, 33), 4: (28, 28)}


def held_models(search: Search, equipped: Mapping[str, Equipped], sheathed: bool) -> Iterator[Worn]:
    """The models of the weapon slots. A ranged weapon is in hand only if the hands hold nothing else."""
    displays = {slot: read_item_display(search, item.display) for slot, item in equipped.items()}
    shown = {slot: display for slot, display in displays.items() if display and display.models[0]}
    hands_are_full = MAIN_HAND in shown or OFF_HAND in shown
    for slot in filter(shown.__contains__, (QUIVER, RANGED, MAIN_HAND, OFF_HAND)):
        item, display = equipped[slot], shown[slot]
        point = _point(slot, item, sheathed or (slot == RANGED and hands_are_full))
        glows = _glows(search, display, item.enchantment)
        if point is not None:
            folder = "Quiver" if slot == QUIVER else "Shield" if item.inventory_type == SHIELD else "Weapon"
            model = component(folder, f"{bare_name(display.models[0])}.m2")
            texture = display.textures[0] and component(folder, f"{display.textures[0]}.blp")
            yield Worn(point, model, texture, display.particle_color, glows)


def _point(slot: str, item: Equipped, sheathed: bool) -> int | None:
    if slot == QUIVER:
        return ON_THE_BACK
    if sheathed:
        return SHEATHS[item.sheath_type][slot == OFF_HAND] if item.sheath_type in SHEATHS else None
    if item.inventory_type == SHIELD:
        return SHIELD_ARM
    return LEFT_HAND if slot == OFF_HAND or item.inventory_type == BOW else RIGHT_HAND


def _glows(search: Search, display: ItemDisplay, enchantment: int) -> tuple[str, ...]:
    """The model for each of the weapon's points from 0, or "". A display's own glow outranks any other."""
    ids = [id for id in (display.visual, _visual_of(search, enchantment)) if id > 0]
    if not ids:
        return ()
    visuals, effects = (find_table(search, name) for name in ("ItemVisuals", "ItemVisualEffects"))
    if enchantment and not (visuals.file and effects.file):
        raise MissingFileError("a glow needs ItemVisuals.dbc and ItemVisualEffects.dbc in the data")
    visual = next(filter(None, map(visuals.get, ids)), None)
    # Real rows hold -1 and other junk for "none".
    return (
        tuple(row["model"] if (row := effects.get(id)) else "" for id in visual["effects"]) if visual else ()
    )


def _visual_of(search: Search, enchantment: int) -> int:
    if not enchantment:
        return 0
    table = find_table(search, "SpellItemEnchantment")
    if not table.file:
        raise MissingFileError(f"enchantment {enchantment} needs SpellItemEnchantment.dbc in the data")
    if not (row := table.get(enchantment)):
        raise GxError(f"there is no enchantment {enchantment}; {nearest(table['id'].tolist(), enchantment)}")
    return int(row["visual"])
