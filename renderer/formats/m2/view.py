"""A view: which triangles are drawn, and with what. From Wrath on, each is a .skin file."""

import math
from typing import Any, NamedTuple

import numpy as np

from renderer.arrays import Array
from renderer.errors import GxError, UnsupportedError
from renderer.formats.m2 import layouts
from renderer.formats.m2.arrays import check_indexes, record, table
from renderer.formats.m2.model import M2
from renderer.formats.signatures import refuse_lfs_pointer
from renderer.limits import MAX_MODEL_BATCHES, MAX_MODEL_INDICES

MISFIT = "damaged, or made for another model"


class Section(NamedTuple):
    id: int  # its geoset
    first: int  # of the view's indices
    length: int
    first_bone: int  # of the model's bone lookup
    centre: Array


class Batch(NamedTuple):
    """The last four are the places of its first entries in the model's lookups."""

    flags: int
    priority: int
    shader: int
    section: int
    color: int
    material: int
    layer: int
    textures: int
    texture: int
    coord: int
    weight: int
    transform: int


class View(NamedTuple):
    vertices: Array  # indexes of the model's
    indices: Array  # indexes of `vertices`
    bones: Array  # four for each of `vertices`, counted from its section's first bone
    sections: list[Section]
    batches: list[Batch]

    def corners(self, section: Section) -> Array:
        """The section's triangles, as (n, 3) indexes of `vertices`."""
        return self.indices[section.first : section.first + section.length].reshape(-1, 3)


class ViewTables:
    """A view's arrays as they are stored. Their indexes have not been checked."""

    def __init__(self, model: M2, data: bytes, header: Any) -> None:
        self.vertices = table(data, header["vertices"], "<u2", "view's vertices", math.inf)
        self.indices = table(data, header["indices"], "<u2", "view's indices", MAX_MODEL_INDICES)
        self.bones = table(data, header["bones"], ("u1", 4), "view's bone indices", math.inf)
        self.sections = table(data, header["sections"], model.layout.section, "sections")
        self.batches = table(data, header["batches"], layouts.BATCH, "batches", MAX_MODEL_BATCHES)
        # Where each section starts among the indices. Its `level` holds the high bits of that.
        self.first_indices = self.sections["first"] + (self.sections["level"].astype(np.int64) << 16)


def skin_header(data: bytes) -> Any:
    """The header of a .skin file, which is refused if it is something else."""
    refuse_lfs_pointer(data)
    if not data.startswith(b"SKIN"):
        raise GxError(f"not a skin file: it starts with {ascii(data[:4])[1:]}, not 'SKIN'")
    return record(data, 4, layouts.VIEW, "header's fields")


def read_skin(model: M2, data: bytes) -> View:
    """The view in a .skin file."""
    view = checked_view(model, ViewTables(model, data, skin_header(data)))
    refuse_foreign(model, view)
    return view


def inner_view(model: M2, level: int = 0) -> View:
    """One of the views inside a model; 0 is the most detailed. A model with none has a view of nothing."""
    header = model.views[level] if len(model.views) else np.zeros(1, layouts.VIEW)[0]
    return checked_view(model, ViewTables(model, model.data, header))


def checked_view(model: M2, stored: ViewTables) -> View:
    """The view that these arrays make, unless an index that drawing follows is out of range."""
    vertices, indices, sections, batches = stored.vertices, stored.indices, stored.sections, stored.batches
    check_indexes(vertices, len(model.vertices), f"{MISFIT}: the view uses vertex", "vertices in the model")
    check_indexes(indices, len(vertices), "damaged: a triangle uses vertex", "vertices in the view")
    _check_batches(model, batches, len(sections))
    firsts, lengths = stored.first_indices, sections["length"].astype(np.int64) // 3 * 3
    drawn = batches["section"]
    check_indexes((firsts + lengths - 1)[drawn], len(indices), "damaged: a section ends at index", "indices")
    if (total := lengths[drawn].sum()) > MAX_MODEL_INDICES:
        raise UnsupportedError(f"the batches draw {total:,} indices; the limit is {MAX_MODEL_INDICES:,}")

    columns = sections["id"], firsts, lengths, sections["first_bone"]
    rows = zip(*(column.tolist() for column in columns), sections["centre"], strict=True)
    listed = [Batch(*row) for row in batches[list(Batch._fields)].tolist()]
    return View(vertices, indices, stored.bones, [Section(*row) for row in rows], listed)


def _check_batches(model: M2, batches: Array, sections: int) -> None:
    """The other lookups are often too short in real files, where an absent entry means none."""
    check_indexes(batches["section"], sections, "damaged: a batch draws section", "sections")
    uses = f"{MISFIT}: a batch uses"
    check_indexes(batches["material"], len(model.materials), f"{uses} material", "materials in the model")
    firsts = batches["texture"][batches["textures"] > 0]
    check_indexes(firsts, len(model.texture_lookup), f"{uses} texture lookup", "of them in the model")
    check_indexes(
        model.texture_lookup[firsts], len(model.textures), f"{uses} texture", "textures in the model"
    )


@np.errstate(all="ignore")
def refuse_foreign(model: M2, view: View) -> None:
    """Refuse a skin whose indexes are all in range, but which is that of a smaller model.

    Nothing in a skin names its model. Each of these three signs is seen alone in sound files.
    """
    if not view.batches or view.vertices.max(initial=0) == len(model.vertices) - 1:
        return
    section = max((view.sections[batch.section] for batch in view.batches), key=lambda each: each.length)
    if section.length < 48:
        return
    used = view.vertices[view.corners(section)]
    corners, normals = model.vertices["position"][used], model.vertices["normal"][used]
    points = model.vertices["position"][np.unique(used)]
    displaced = np.linalg.norm(points.mean(axis=0) - section.centre) > np.ptp(points, axis=0).max() / 50
    faces = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    against_normals = (np.einsum("tci,ti->tc", normals, faces) < 0).any(axis=1)
    if displaced and against_normals.mean() > 0.45:
        raise GxError(f"{MISFIT}: its triangles do not fit the model's {len(model.vertices)} vertices")
