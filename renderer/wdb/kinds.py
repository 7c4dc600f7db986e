"""The specification's table of WDB files."""

from typing import NamedTuple


class Kind(NamedTuple):
    file_name: str
    signature: str
    clients: str = "all"


KINDS = {
    kind.signature: kind
    for kind in (
        Kind("ArenaTeamCache.wdb", "WATM", "Wrath to Cata"),
        Kind("BattlePetNameCache.wdb", "WBPN", "Mists to WoD; not seen after 6.2.4 (unverified)"),
        Kind("CreatureCache.wdb", "WMOB"),
        Kind("DanceCache.wdb", "WDAN", "Wrath to Cata"),
        Kind("GameObjectCache.wdb", "WGOB"),
        Kind("GuildStatsCache.wdb", "WGLD"),
        Kind("ItemCache.wdb", "WIDB", "up to Wrath"),
        Kind("ItemNameCache.wdb", "WNDB", "up to Wrath"),
        Kind("ItemTextCache.wdb", "WITX"),
        Kind("NameCache.wdb", "WNAM"),
        Kind("NPCCache.wdb", "WNPC"),
        Kind("PageTextCache.wdb", "WPTX"),
        Kind("PetitionCache.wdb", "WPTN"),
        Kind("PetNameCache.wdb", "WPNM"),
        Kind("QuestCache.wdb", "WQST"),
        Kind("RealmCache.wdb", "WRLM", "Mists to WoD (6.0.1.18179); not seen from 6.2.3 (unverified)"),
        Kind("WOWCache.wdb", "WRDN"),
    )
}
