"""The specification's table of WDB files."""

from typing import NamedTuple


class CacheKind(NamedTuple):
    file_name: str
    signature: str
    clients: str = "all"


KINDS = {
    kind.signature: kind
    for kind in (
        CacheKind("ArenaTeamCache.wdb", "WATM", "Wrath to Cata"),
        CacheKind("BattlePetNameCache.wdb", "WBPN", "Mists to WoD; not seen after 6.2.4 (unverified)"),
        CacheKind("CreatureCache.wdb", "WMOB"),
        CacheKind("DanceCache.wdb", "WDAN", "Wrath to Cata"),
        CacheKind("GameObjectCache.wdb", "WGOB"),
        CacheKind("GuildStatsCache.wdb", "WGLD"),
        CacheKind("ItemCache.wdb", "WIDB", "up to Wrath"),
        CacheKind("ItemNameCache.wdb", "WNDB", "up to Wrath"),
        CacheKind("ItemTextCache.wdb", "WITX"),
        CacheKind("NameCache.wdb", "WNAM"),
        CacheKind("NPCCache.wdb", "WNPC"),
        CacheKind("PageTextCache.wdb", "WPTX"),
        CacheKind("PetitionCache.wdb", "WPTN"),
        CacheKind("PetNameCache.wdb", "WPNM"),
        CacheKind("QuestCache.wdb", "WQST"),
        CacheKind("RealmCache.wdb", "WRLM", "Mists to WoD (6.0.1.18179); not seen from 6.2.3 (unverified)"),
        CacheKind("WOWCache.wdb", "WRDN"),
    )
}
