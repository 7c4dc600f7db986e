"""The textures that the ground is painted with: their versions with gloss and heights, and stand-ins."""

import zlib
from functools import lru_cache
from typing import NamedTuple

import numpy as np

import renderer as gx
from renderer.files.file import base_name
from renderer.formats.adt.tile import Tileset
from renderer.game.assets import Assets

_PLAIN = 0x1  # the flag of a tileset that has no version with gloss and no heights

# A plain colour, chosen by a word in its name, replaces a missing texture, so that the layers still show.
_STAND_INS = {
    "lava": (200, 80, 25),
    "snow": (215, 220, 228),
    "ice": (170, 195, 215),
    "grass": (90, 120, 60),
    "moss": (80, 105, 65),
    "sand": (190, 170, 120),
    "rock": (125, 120, 115),
    "stone": (135, 130, 125),
    "road": (150, 130, 105),
    "": (130, 110, 85),
}


@lru_cache(maxsize=256)
def _plain(*color: int) -> gx.Texture:
    return gx.Texture.from_array(np.full((1, 1, 3), color, np.uint8))


class OpenTileset(NamedTuple):
    """A tileset with its textures."""

    texture: gx.Texture
    glossy: bool = False  # whether its alpha is gloss
    repeats: float = 1.0  # in a cell
    heights: gx.Texture = _plain(255, 255, 255)  # in alpha
    height_scale: float = 0.0
    height_offset: float = 1.0


BARE = OpenTileset(_plain(160, 160, 160))  # of a chunk with no layers


def open_tileset(tileset: Tileset, assets: Assets, *, specular: bool, by_height: bool) -> OpenTileset:
    """With `specular` the client reads NAME_s.blp in place of NAME.blp. A file id names that one already."""
    name, plain = tileset.name, bool(tileset.flags & _PLAIN)
    shiny = name if isinstance(name, int) else _suffixed(name, "_s")
    has_shiny = not plain and assets.file(shiny, ".blp") is not None
    use_shiny = has_shiny and (specular or assets.file(name, ".blp") is None)
    texture = assets.texture(shiny if use_shiny else name)
    opened = OpenTileset(
        texture or _stand_in(str(name)),
        glossy=specular and use_shiny and texture is not None and not texture.opaque,
        repeats=0.5 ** (tileset.flags >> 4 & 0xF),
        height_scale=tileset.height_scale,
        height_offset=tileset.height_offset,
    )
    if by_height and tileset.height_scale and not plain:
        heights = assets.texture(tileset.height_name if isinstance(name, int) else _suffixed(name, "_h"))
        return opened._replace(heights=heights or opened.heights)
    return opened


def _suffixed(name: str, suffix: str) -> str:
    stem = name[:-4] if name[-4:-3] == "." else name
    return f"{stem[:-2] if stem.lower().endswith('_s') else stem}{suffix}.blp"


def _stand_in(name: str) -> gx.Texture:
    name = base_name(name).lower()
    color = next(color for word, color in _STAND_INS.items() if word in name)
    shade = zlib.crc32(name.encode()) % 9 * 5 - 20
    return _plain(*(channel + shade for channel in color))
