"""Choosing a model's outfit: from the tables, from an export's manifest, and last by guessing."""

from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import NamedTuple

from renderer import validate
from renderer.errors import GxError, warn
from renderer.files.file import bare_name
from renderer.files.search import Search
from renderer.formats.m2.layouts import WRATH
from renderer.formats.m2.model import M2
from renderer.formats.m2.names import attachment_name
from renderer.game.model.dressing import displays
from renderer.game.model.dressing.appearance import Appearance
from renderer.game.model.dressing.characters import dress_character, is_baked
from renderer.game.model.dressing.displays import SKIN_TYPES, Display
from renderer.game.model.dressing.equipment import Item, equip
from renderer.game.model.dressing.guesses import guess
from renderer.game.model.dressing.items import ARMOR_SLOTS, Worn, default_look
from renderer.game.model.dressing.outfit import Outfit, listed
from renderer.game.model.dressing.supply import BODY, ITEM, Supply
from renderer.game.model.dressing.weapons import held_models

EXPORTED_TYPES = (2, 3, 4, *SKIN_TYPES)  # those that wow.export writes for the skin chosen in its viewer


class Dressing(NamedTuple):
    """What the user has chosen from the game's tables."""

    display: int | None = None  # None takes the default one, and 0 none
    appearance: Appearance | None = None
    items: tuple[Item, ...] = ()
    sheathed: bool = False
    # For the model of an item, its row of ParticleColor. None takes that of the item's default look.
    item_particle_color: int | None = None


def dress(m2: M2, search: Search, dressing: Dressing) -> Outfit:
    """All that the tables add to a model."""
    display, appearance, items, sheathed, item_particle_color = dressing
    choices = validate.instance("appearance", appearance or Appearance(), Appearance)
    equipped = equip(search, items)
    armor = {slot: item.display for slot, item in equipped.items() if slot in ARMOR_SLOTS}
    types = {slot.type for slot in m2.textures} - {0}
    outfit = Outfit()
    # The creature tables also name some doodads and spells, which by default must not take their scale.
    is_creature = types & {BODY, *SKIN_TYPES} or "/creature/" in f"/{search.full_name.lower()}"
    if display != 0 and (display or is_creature):
        outfit.displays = tuple(displays.display_ids(search))
    if display:
        chosen: Display | None = _asked_for(search, validate.integer("display", display, 0), outfit.displays)
    else:
        chosen = _default_display(search, outfit.displays, types)
    if chosen:
        _take_display(outfit, search, chosen)
    if BODY in types:
        npc = chosen.npc if chosen else 0
        if search.file.file_id or (chosen and chosen.model_id):
            text = "it is a character, and the tables that dress those of clients from 6.0 on are not read"
            warn("unsupported-character", text, search.file)
            npc = 0
        dress_character(outfit, search, npc, choices, armor)
    elif unused := ", ".join([*choices._chosen(), *(f"{slot} slot" for slot in armor)]).replace("_", " "):
        warn("unused-choice", f"it is not a character, so it has no {unused}", search.file, unused)
    outfit.worn += _with_points(m2, search, held_models(search, equipped, sheathed))
    if not is_creature and (ITEM in types or _has_colored_particles(m2)):
        skin, color = default_look(search)
        outfit.textures |= {ITEM: Supply(skin)} if skin else {}
        color = color if item_particle_color is None else item_particle_color
        outfit.particle_colors = outfit.particle_colors or displays.particle_colors(search, color)
    if types and not display:
        outfit.textures |= _exported(m2, search)
        if not (BODY in types and choices._chosen()):  # a guess would show another skin than the chosen one
            _fill_by_guessing(outfit, m2, search)
    return outfit


def _with_points(m2: M2, search: Search, held: Iterable[Worn]) -> Iterator[Worn]:
    """Those whose attachment point the model has."""
    for each in held:
        if each.point in m2.attachments["id"]:
            yield each
        else:
            text = f"it has no point {attachment_name(each.point)}, so {bare_name(each.model)} is left out"
            warn("item-not-shown", text, search.file, each.model)


def _has_colored_particles(m2: M2) -> bool:
    """Whether a row of ParticleColor would change any of its emitters."""
    return m2.version >= WRATH and any(index in SKIN_TYPES for index in m2.particles["color_index"].tolist())


def _asked_for(search: Search, id: int, own: tuple[int, ...]) -> Display:
    display = displays.read_display(search, id)
    if not displays.is_of(display, search):
        raise GxError(f"display {id} is of {display.model}; this model's displays are {listed(own)}")
    return display


def _default_display(search: Search, ids: Iterable[int], types: set[int]) -> Display | None:
    """The first whose skins are all found; failing that, the one with the most. NPCs come last."""
    needed, ranked = types.intersection(SKIN_TYPES), []
    for id in ids:
        display = displays.read_display(search, id)
        named = needed & display.skins.keys()
        found = sum(displays.skin_file(search, display, type) is not None for type in named)
        if not display.npc and found == len(named) and (named or not needed):
            return display
        ranked.append(
            ((not display.npc, found + (not display.model_id and is_baked(search, display.npc))), display)
        )
    return max(ranked, key=itemgetter(0))[1] if ranked else None


def _take_display(outfit: Outfit, search: Search, display: Display) -> None:
    outfit.display, outfit.scale, outfit.opacity = display.id, display.scale, display.opacity
    outfit.geosets = dict(display.geosets)
    outfit.particle_colors = displays.particle_colors(search, display.particle_color)
    for type, name in display.skins.items():
        file = displays.skin_file(search, display, type)
        outfit.textures[type] = Supply(file, missing=() if file else (f"{name}.blp",))


def _exported(m2: M2, search: Search) -> dict[int, Supply]:
    """The skin that was chosen in wow.export: the textures of the manifest that the model does not name."""
    own = m2.numbers.textures if m2.numbers else []
    named = {file for slot in m2.textures if slot.name and (file := search.texture(slot.name))}
    types = iter(dict.fromkeys(slot.type for slot in m2.textures if slot.type in EXPORTED_TYPES))
    supplies = {}
    for number, path in search.manifest.get("textures", {}).items():
        if number in own or (file := search.from_manifest(path)) in named:
            continue
        # A texture that wow.export composed is named after its type: data-1 is a character's body.
        made = isinstance(number, str) and number.removeprefix("data-")
        type = int(made) if made and made.isdecimal() and len(made) < 9 else next(types, 0)
        if type and file:
            supplies[type] = Supply(file)
    return supplies


def _fill_by_guessing(outfit: Outfit, m2: M2, search: Search) -> None:
    found = {type: each.file.base_name for type, each in outfit.textures.items() if each.file}
    if {slot.type for slot in m2.textures} - {0} <= found.keys():
        return
    for type, name in guess(m2, search, found.values()).items():
        if type not in found and (file := search.beside([name])):
            outfit.textures[type] = outfit.textures.get(type, Supply(None))._replace(file=file, guessed=True)
