"""Which of a client's archives are loaded, and in what order. This works on names alone."""

import re
from collections.abc import Collection

# Each order runs from the weakest to the strongest. An entry is a pattern for a lower-case path from the
# Data folder, without ".mpq", in which LL is the locale. Those that match one entry are sorted by build
# number if it has one, and else by path. Unedited clients load a patch-X only if X is one character.
_PATCHES = ("LL/patch-LL", "patch", "LL/patch-LL-.+|patch-.+")
UP_TO_WRATH = (
    *("dbc", "speech", "fonts", "interface", "misc", "sound", "wmo", "terrain", "texture", "model"),
    *("LL/lichking-speech-LL", "LL/expansion-speech-LL", "LL/lichking-locale-LL", "LL/expansion-locale-LL"),
    *("LL/speech-LL", "LL/locale-LL"),
    *("common-2", "common", "lichking", "expansion"),
    *_PATCHES,
    "speech2",
    "alternate",
)
FROM_CATACLYSM = (
    *("base-win|base-osx", "art", "interface", "itemtexture", "misc", "model", "sound", "texture"),
    *("world", "world2", r"expansion\d", "alternate"),
    *("LL/locale-LL", "LL/speech-LL", r"LL/expansion\d-(?:locale|speech)-LL"),
    r"(?:wow-update|wow-update-base|LL/wow-update-LL)-(\d{1,9})",
    *_PATCHES,
)
CATACLYSM_SIGNS = r"base-win|base-osx|art|world2?|itemtexture|expansion\d|(.*/)?wow-update-.*"
# Installers' and updaters' archives, which lie among a client's own.
NEVER_LOADED = r"base|backup|LL/(base|backup)-LL|wow-patch|(.*/)?oldworld(-LL)?|wow-update-oldworld-\d+"


def load_order(paths: Collection[str], locale: str) -> list[str]:
    """The paths of archives from the strongest to the weakest. Those with unknown names are the weakest."""
    stems = {path: path.lower().removesuffix(".mpq") for path in paths}
    newer = any(re.fullmatch(CATACLYSM_SIGNS, stem) for stem in stems.values())
    order = FROM_CATACLYSM if newer else UP_TO_WRATH

    def match(pattern: str, path: str) -> re.Match[str] | None:
        return re.fullmatch(pattern.replace("LL", locale), stems[path])

    def rank(path: str) -> tuple[int, int, bool, str]:
        for position, pattern in enumerate(order):
            if found := match(pattern, path):
                build = int(found[1]) if found.lastindex else 0
                return position, build, bool(build) and "/" in path, path.lower()
        return -1, 0, False, path.lower()

    ranks = {path: rank(path) for path in paths}
    installed = any(0 <= position < order.index(_PATCHES[0]) for position, *_ in ranks.values())
    loaded = [path for path in paths if not (installed and match(NEVER_LOADED, path))]
    return sorted(loaded, key=ranks.__getitem__, reverse=True)
