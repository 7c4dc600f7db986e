"""Saving a texture as the BLP file that the client needs in its place, or as an ordinary picture."""

import os
import re
from contextlib import suppress

from renderer.errors import GxError, naming
from renderer.files.disk import StrPath, checked_suffix, read_file, replacing
from renderer.files.exports import GAME_FOLDERS
from renderer.files.file import folded
from renderer.files.pictures import SAVE_OPTIONS, write_image
from renderer.formats.blp import MAX_PALETTED_PIXELS
from renderer.formats.blp_writing import is_own_blp, write_blp
from renderer.formats.picture import Picture

SUFFIXES = (*SAVE_OPTIONS, ".blp")
# The client paints these onto a character's body, and can do that only from a palette.
_BODY_PIECE = re.compile(
    r"""/item/texturecomponents/
    | _(au|al|ha|tu|tl|lu|ll|fo)_[umf]\.\w+$
    | (male(nakedpelvis|nakedtorso)?skin | face(upper|lower) | (facial|scalp)(upper|lower)hair)
      \d\d_\d+\.\w+$""",
    re.VERBOSE,
)


def encoding_for(picture: Picture, *names: StrPath) -> str | None:
    """The encoding that a texture's names call for: a palette for a part of a character, or else none."""
    paths = [folded(os.path.abspath(name)) for name in names]
    if any(map(_BODY_PIECE.search, paths)):
        return "palette"
    # Tables can name any file of that folder as a piece, and a palette does no harm to the others.
    fits = picture.width * picture.height <= MAX_PALETTED_PIXELS
    return "palette" if fits and "character" in map(_game_folder, paths) else None


def _game_folder(path: str) -> str | None:
    """The innermost of the game's top folders in a path. One further out may be the user's own."""
    return next((part for part in reversed(path.split("/")[:-1]) if part in GAME_FOLDERS), None)


def check_texture_path(path: StrPath) -> str:
    """The suffix of a texture's name, which is refused if `write_texture` has no such format."""
    return checked_suffix(path, SUFFIXES, "a texture")


def write_texture(
    path: StrPath, picture: Picture, *, source: str = "", encoding: str | None = None, resize: bool = False
) -> None:
    """Save it in the format of the suffix, whole or not at all. `source` is where the picture came from."""
    if check_texture_path(path) != ".blp":
        if encoding or resize:
            raise GxError("only a BLP file has an encoding to choose, or sides to fit", path)
        write_image(path, picture.pixels())
        return
    with naming(source or path):
        data = write_blp(picture, encoding or encoding_for(picture, path, source or path), resize=resize)
    with replacing(path) as file:
        file.write(data)


def is_own_texture(path: StrPath) -> bool:
    """Whether this is a BLP file that we wrote, and that nobody has edited since."""
    with suppress(GxError, OSError):
        return is_own_blp(read_file(path))
    return False
