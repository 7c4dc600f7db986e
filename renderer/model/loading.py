"""Reading a model's view."""

from functools import partial

import renderer as gx
from renderer.errors import naming
from renderer.files.search import Search
from renderer.formats.m2.layouts import CATACLYSM, WRATH
from renderer.formats.m2.model import M2
from renderer.formats.m2.view import View, first_view, read_skin
from renderer.model.search import find_skin


def open_view(m2: M2, search: Search) -> View | None:
    """None where the model needs a skin file and has none."""
    with naming(search.file):
        if m2.version < WRATH or not len(m2.vertices):
            return first_view(m2)
        skin = find_skin(m2, search)
        return search.note(skin).parse(partial(read_skin, m2)) if skin else None


def client_of(m2: M2) -> gx.Client:
    if m2.numbers or m2.version > CATACLYSM:
        return gx.Client.LEGION
    return gx.Client.CATACLYSM if m2.version > WRATH else gx.Client.WRATH
