"""The payloads whose fields are known, in file order.

A layout holds for the very build that it names. Betas and Classic interleave with the releases, so a
nearby build number says nothing.
"""

from typing import NamedTuple

from renderer.wdb.schema import CHAR256, F32, I32, STR, U8, U32, Array, Counted, FieldType, Group, Layout

VANILLA, WRATH, WOD = 5875, 12340, 18179


class Line(NamedTuple):
    names: str  # one field of the type for each word
    type: FieldType
    only: int | None = None  # the build that has them, if not both


_NAMES = Array(STR, 4)
_STAT = Group(type=U32, value=I32)
_DAMAGE = Group(min=F32, max=F32, school=U32)
_SPELL = Group(id=I32, trigger=I32, charges=I32, cooldown=I32, category=I32, category_cooldown=I32)
_STACK = Group(id=U32, count=U32)

_CREATURE = [
    Line("names", _NAMES),
    Line("subtitle", STR),
    Line("cursor_icon", STR, WRATH),
    Line("type_flags type family rank", U32),
    Line("unknown pet_spell_list", U32, VANILLA),
    Line("kill_credits", Array(U32, 2), WRATH),
    Line("display_ids", Array(U32, 1), VANILLA),
    Line("display_ids", Array(U32, 4), WRATH),
    Line("health_multiplier power_multiplier", F32, WRATH),
    Line("civilian", U8, VANILLA),
    Line("racial_leader", U8),
    Line("quest_items", Array(U32, 6), WRATH),
    Line("movement_id", U32, WRATH),
]

_GAMEOBJECT = [
    Line("type display_id", U32),
    Line("names", _NAMES),
    Line("icon", STR),
    Line("cast_bar_text extra_text", STR, WRATH),
    Line("values", Array(I32, 24)),
    Line("scale", F32, WRATH),
    Line("quest_items", Array(U32, 6), WRATH),
]

_ITEM = [
    Line("class subclass", U32),
    Line("sound_subclass", I32, WRATH),
    Line("names", _NAMES),
    Line("display_id quality flags", U32),
    Line("flags2", U32, WRATH),
    Line("buy_price sell_price inventory_type", U32),
    Line("allowed_classes allowed_races", I32),
    Line("item_level required_level required_skill required_skill_rank required_spell", U32),
    Line("required_honor_rank required_city_rank required_faction required_faction_rank", U32),
    Line("max_owned stack_size bag_slots", I32),
    Line("stats", Array(_STAT, 10), VANILLA),
    Line("stats", Counted(_STAT, most=10), WRATH),
    Line("scaling_distribution scaling_flags", U32, WRATH),
    Line("damage", Array(_DAMAGE, 5), VANILLA),
    Line("damage", Array(_DAMAGE, 2), WRATH),
    Line("armor", I32),
    Line("resistances", Group(holy=I32, fire=I32, nature=I32, frost=I32, shadow=I32, arcane=I32)),
    Line("swing_time ammo_type", U32),
    Line("range_modifier", F32),
    Line("spells", Array(_SPELL, 5)),
    Line("binding", U32),
    Line("description", STR),
    Line("page_id page_language page_material starts_quest lock_id", U32),
    Line("material sheath random_property", I32),
    Line("random_suffix", U32, WRATH),
    Line("block item_set durability area map bag_family", U32),
    Line("totem_category", U32, WRATH),
    Line("sockets", Array(Group(color=U32, content=U32), 3), WRATH),
    Line("socket_bonus gem_properties", U32, WRATH),
    Line("disenchant_skill", I32, WRATH),
    Line("armor_damage_modifier", F32, WRATH),
    Line("duration", I32, WRATH),
    Line("limit_category holiday_id", U32, WRATH),
]

_EMOTES = Array(Group(delay=U32, emote=U32), 3)
_GREETING = Group(probability=F32, male_text=STR, female_text=STR, language=U32, emotes=_EMOTES)

_QUEST = [
    Line("id method", U32),
    Line("level", I32),
    Line("min_level", U32, WRATH),
    Line("zone_or_sort", I32),
    Line("type", U32),
    Line("suggested_players", U32, WRATH),
    Line("reputation_goals", Array(Group(faction=U32, value=I32), 2)),
    Line("next_quest", U32),
    Line("xp_column", U32, WRATH),
    Line("money", I32),
    Line("money_at_max_level reward_spell", U32),
    Line("reward_spell_cast honor", U32, WRATH),
    Line("honor_multiplier", F32, WRATH),
    Line("start_item flags", U32),
    Line("title_id player_kills bonus_talents arena_points reputation_mask", U32, WRATH),
    Line("reward_items", Array(_STACK, 4)),
    Line("choice_items", Array(_STACK, 6)),
    Line("reward_factions reward_value_indexes reward_overrides", Array(I32, 5), WRATH),
    Line("marker", Group(map=U32, x=F32, y=F32, option=U32)),
    Line("title objectives_text story end_text", STR),
    Line("completion_text", STR, WRATH),
    Line("objectives", Array(Group(target=U32, target_count=U32, item=U32, item_count=U32), 4)),
    Line("required_items", Array(_STACK, 6), WRATH),
    Line("objective_texts", Array(STR, 4)),
]

_VANILLA_AND_WRATH = {
    "WMOB": _CREATURE,
    "WGOB": _GAMEOBJECT,
    "WIDB": _ITEM,
    "WNDB": [Line("name", STR), Line("inventory_type", U32, WRATH)],
    "WITX": [Line("text", STR)],
    "WPTX": [Line("text", STR), Line("next_page", U32)],
    "WNPC": [Line("texts", Array(_GREETING, 8))],
    "WQST": _QUEST,
}
_REALM = [Line("exists", U8), Line("id", U32), Line("name normalized_name", CHAR256)]

_UNCONFIRMED = {("WIDB", WRATH), ("WRLM", WOD)}


def _layout(signature: str, build: int, lines: list[Line]) -> Layout:
    fields = {name: line.type for line in lines if line.only in (None, build) for name in line.names.split()}
    return Layout(Group(**fields), confirmed=(signature, build) not in _UNCONFIRMED)


LAYOUTS = {
    (signature, build): _layout(signature, build, lines)
    for build, caches in {
        VANILLA: _VANILLA_AND_WRATH,
        WRATH: _VANILLA_AND_WRATH,
        WOD: {"WRLM": _REALM},
    }.items()
    for signature, lines in caches.items()
}
