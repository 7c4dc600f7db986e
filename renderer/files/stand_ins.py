"""A PNG that stands in for the BLP of the same name, so that a painter sees each save as the game will."""

import os
from functools import lru_cache
from pathlib import Path

from renderer.files.file import File, Place
from renderer.files.folder import Folder
from renderer.files.stack import Stack


class StandIn(File):
    """Reads as the BLP that `gxr convert` would make of a loose PNG. Messages and the viewer name the PNG."""

    def __init__(self, png: File) -> None:
        self.png, self.holder = png, png.holder
        self.name, self.key = f"{os.path.splitext(png.name)[0]}.blp", (png.key, "as a BLP")

    def _read(self, most: int) -> bytes:
        return _compressed(self.png, self.png.read())[:most]

    def __str__(self) -> str:
        return str(self.png)


class PaintedFolder(Folder):
    """A folder that answers for NAME.blp with NAME.png, if it has that. It need not have the BLP."""

    def find(self, name: str) -> File | None:
        """The file of that name, or its stand-in."""
        png = super().find(f"{name[:-4]}.png") if name.lower().endswith(".blp") else None
        return StandIn(png) if png else super().find(name)


def painted_place(place: Place) -> Place:
    """The place, with stand-ins among its loose files."""
    if isinstance(place, Stack):
        return Stack(map(painted_place, place.places))
    return PaintedFolder(place.path, place.unlisted) if isinstance(place, Folder) else place


def painted_file(path: Path) -> File:
    """The stand-in for the file at a path, or else that file."""
    found = PaintedFolder(str(path.parent)).find(path.name)
    return found if isinstance(found, StandIn) else File.at(path)


@lru_cache(maxsize=2)  # a source is read once to tell its kind, and again for its pixels
def _compressed(png: File, data: bytes) -> bytes:
    from renderer.files.textures import encoding_for
    from renderer.formats.blp_writing import write_blp
    from renderer.formats.images import read_image

    picture = read_image(data)
    return write_blp(picture, encoding_for(picture, str(png)))
