"""A view: which triangles are drawn, and with what. From Wrath on, each is a .skin file."""

import math
from typing import Any, NamedTuple

import numpy as np

from renderer.arrays import Array
from renderer.errors import GxError, UnsupportedError
from renderer.formats.m2 import layouts
from renderer.formats.m2.arrays import check_indexes, record, table
from renderer.formats.m2.model import M2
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


def read_skin(model: M2, data: bytes, *, lod: bool = False) -> View:
    """A `lod` skin counts its vertices from a base that is not applied, so their fit is not judged."""
    if not data.startswith(b"SKIN"):
        raise GxError(f"not a skin file: it starts with {ascii(data[:4])[1:]}, not 'SKIN'")
    view = _read(model, data, record(data, 4, layouts.VIEW, "header's fields"))
    if not lod and _is_foreign(model, view):
        raise GxError(f"{MISFIT}: its triangles do not fit the model's {len(model.vertices)} vertices")
    return view


def inner_view(model: M2, level: int = 0) -> View:
    """One of the views inside a model; 0 is the most detailed. A model with none has a view of nothing."""
    return _read(model, model.data, model.views[level] if len(model.views) else np.zeros(1, layouts.VIEW)[0])


def _read(model: M2, data: bytes, header: Any) -> View:
    vertices = table(data, header["vertices"], "<u2", "view's vertices", math.inf)
    indices = table(data, header["indices"], "<u2", "view's indices", MAX_MODEL_INDICES)
    bones = table(data, header["bones"], "4u1", "view's bone indices", math.inf)
    sections = table(data, header["sections"], layouts.layouts(model.version).section, "sections")
    batches = table(data, header["batches"], layouts.BATCH, "batches", MAX_MODEL_BATCHES)

    check_indexes(vertices, len(model.vertices), f"{MISFIT}: the view uses vertex", "vertices in the model")
    check_indexes(indices, len(vertices), "damaged: a triangle uses vertex", "vertices in the view")
    _check_batches(model, batches, len(sections))
    firsts = sections["first"] + (sections["level"].astype(np.int64) << 16)
    lengths = sections["length"].astype(np.int64) // 3 * 3
    drawn = batches["section"]
    check_indexes((firsts + lengths - 1)[drawn], len(indices), "damaged: a section ends at index", "indices")
    if (total := lengths[drawn].sum()) > MAX_MODEL_INDICES:
        raise UnsupportedError(f"the batches draw {total:,} indices; the limit is {MAX_MODEL_INDICES:,}")

    columns = sections["id"], firsts, lengths, sections["first_bone"]
    rows = zip(*(column.tolist() for column in columns), sections["centre"], strict=True)
    listed = batches[list(Batch._fields)].tolist()
    return View(vertices, indices, bones, [Section(*row) for row in rows], [Batch(*row) for row in listed])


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
def _is_foreign(model: M2, view: View) -> bool:
    """Whether a skin whose indexes are all in range is that of a smaller model.

    Nothing in a skin names its model. Each of these three signs is seen alone in sound files.
    """
    if not view.batches or view.vertices.max(initial=0) == len(model.vertices) - 1:
        return False
    section = max((view.sections[batch.section] for batch in view.batches), key=lambda each: each.length)
    if section.length < 48:
        return False
    used = view.vertices[view.corners(section)]
    corners, normals = model.vertices["position"][used], model.vertices["normal"][used]
    points = model.vertices["position"][np.unique(used)]
    displaced = np.linalg.norm(points.mean(axis=0) - section.centre) > np.ptp(points, axis=0).max() / 50
    faces = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    against_normals = (np.einsum("tci,ti->tc", normals, faces) < 0).any(axis=1)
    return bool(displaced and against_normals.mean() > 0.45)
