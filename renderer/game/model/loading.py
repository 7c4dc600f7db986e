"""Reading a model with its skeleton and its view."""

from functools import partial

import renderer as gx
from renderer.errors import MissingFileError, naming, warn
from renderer.files.search import Search
from renderer.formats.m2.layouts import CATACLYSM, WRATH
from renderer.formats.m2.model import M2, read_m2, with_skeleton
from renderer.formats.m2.rig import read_skeleton
from renderer.formats.m2.view import View, inner_view, read_skin
from renderer.game.model.search import find_skeleton, find_skin


def open_m2(search: Search) -> M2:
    """The model, with the bones and animations of its .skel file if it has one."""
    m2 = search.file.parse(read_m2)
    if not (m2.numbers and (id := m2.numbers.skeleton)):
        return m2
    if not (file := find_skeleton(id, search)):
        text = f"its skeleton, {id}.skel or {search.file.stem}.skel, is not found, so it is drawn at rest"
        warn("missing-skeleton", text, search.file, f"{id}.skel")
        return m2
    with naming(search.file):
        rig = search.note(file).parse(read_skeleton)
        parent = search.by_id(rig.parent, ".skel")
        inherited = search.note(parent).parse(read_skeleton) if parent else None
        with naming(file):
            m2 = with_skeleton(m2, rig, inherited)
    if rig.parent and not parent:
        text = f"its skeleton's parent, {rig.parent}.skel, is not found, so it lacks the parent's animations"
        warn("missing-skeleton", text, search.file, f"{rig.parent}.skel")
    return m2


def open_view(m2: M2, search: Search) -> View | None:
    """The model's triangles and batches, or None if they are in a skin file that is not found."""
    with naming(search.file):
        if m2.version < WRATH or not len(m2.vertices):
            return inner_view(m2)
        skin = find_skin(m2, search)
        return search.note(skin).parse(partial(read_skin, m2)) if skin else None


def missing_skin(m2: M2, search: Search) -> MissingFileError:
    """The error for a model whose view is not found."""
    if search.file.file_id and m2.numbers and m2.numbers.skins:
        return MissingFileError(
            f"its triangles are in file id {m2.numbers.skins[0]}, which is not in this build"
        )
    hint = "; wow.export writes it only with its switch for skin files turned on" if m2.numbers else ""
    return MissingFileError(f"its triangles are in {search.file.stem}00.skin, which is not beside it{hint}")


def client_of(m2: M2) -> gx.Client:
    if m2.numbers or m2.version > CATACLYSM:
        return gx.Client.LEGION
    return gx.Client.CATACLYSM if m2.version > WRATH else gx.Client.WRATH
