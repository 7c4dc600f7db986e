"""Choosing a model's outfit: from the tables, from an export's manifest, and last by guessing."""

from collections.abc import Iterable
from operator import itemgetter

from renderer import validate
from renderer.errors import GxError
from renderer.files.search import Search
from renderer.formats.m2.model import M2
from renderer.game.model.dressing import displays
from renderer.game.model.dressing.appearance import Appearance
from renderer.game.model.dressing.characters import dress_character, is_baked
from renderer.game.model.dressing.displays import SKIN_TYPES, Display
from renderer.game.model.dressing.guesses import guess
from renderer.game.model.dressing.items import item_skin
from renderer.game.model.dressing.outfit import Outfit, listed
from renderer.game.model.dressing.supply import BODY, ITEM, Supply

EXPORTED_TYPES = (2, 3, 4, *SKIN_TYPES)  # those that wow.export writes for the skin chosen in its viewer


def dress(m2: M2, search: Search, display: int | None = None, appearance: Appearance | None = None) -> Outfit:
    """`display` is a display id; None takes the default one, and 0 none."""
    choices = validate.instance("appearance", appearance or Appearance(), Appearance)
    types = {slot.type for slot in m2.textures} - {0}
    outfit = Outfit()
    # The creature tables also name some doodads and spells, which must not take a creature's size unasked.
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
        dress_character(outfit, search, chosen.npc if chosen else 0, choices)
    elif choices.chosen():
        outfit.notes.append(
            f"it is no character, so it has no {', '.join(choices.chosen()).replace('_', ' ')}"
        )
    if ITEM in types and not is_creature and (skin := item_skin(search)):
        outfit.textures[ITEM] = Supply(skin)
    if types and not display:
        outfit.textures |= _exported(m2, search)
        if not (BODY in types and choices.chosen()):  # another skin is not the one that was asked for
            _fill_by_guessing(outfit, m2, search)
    return outfit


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
        ranked.append(((not display.npc, found + is_baked(search, display.npc)), display))
    return max(ranked, key=itemgetter(0))[1] if ranked else None


def _take_display(outfit: Outfit, search: Search, display: Display) -> None:
    outfit.display, outfit.scale, outfit.opacity = display.id, display.scale, display.opacity
    outfit.geosets = dict(display.geosets)
    outfit.particle_colors = displays.particle_colors(search, display.particle_color)
    for type, name in display.skins.items():
        file = displays.skin_file(search, display, type)
        outfit.textures[type] = Supply(file, missing=() if file else (f"{name}.blp",))


def _exported(m2: M2, search: Search) -> dict[int, Supply]:
    """The manifest's textures that the model does not name are the chosen skin's, in the model's order."""
    own = m2.numbers.textures if m2.numbers else []
    named = {file for slot in m2.textures if slot.name and (file := search.texture(slot.name))}
    types = iter(dict.fromkeys(slot.type for slot in m2.textures if slot.type in EXPORTED_TYPES))
    supplies = {}
    for number, path in search.manifest.get("textures", {}).items():
        if number in own or (file := search.from_manifest(path)) in named:
            continue
        # One that was composed in the viewer is called after its type: data-1 is a character's body.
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
