"""Reading a model and its view from disk."""

from pathlib import Path

import renderer as gx
from renderer.errors import naming
from renderer.files.disk import read_file
from renderer.formats.m2.layouts import CATACLYSM, WRATH
from renderer.formats.m2.model import M2, read_m2
from renderer.formats.m2.view import View, first_view, read_skin
from renderer.model.search import Search, skin_names


def open_m2(path: Path) -> M2:
    with naming(path):
        return read_m2(read_file(path))


def open_view(m2: M2, search: Search) -> View | None:
    """None where the model needs a skin file and has none."""
    with naming(search.model):
        if m2.version < WRATH or not len(m2.vertices):
            return first_view(m2)
        if (path := search.companion(skin_names(m2, search.model))) is None:
            return None
        search.note(path)
        with naming(path.name):
            return read_skin(m2, read_file(path))


def client_of(m2: M2) -> gx.Client:
    if m2.numbers or m2.version > CATACLYSM:
        return gx.Client.LEGION
    return gx.Client.CATACLYSM if m2.version > WRATH else gx.Client.WRATH
