"""A model's vertices, its bounds and its collision mesh."""

from typing import Any

import numpy as np

from renderer.arrays import Array, box_of
from renderer.formats.m2.model import M2
from renderer.lint.inspection import Inspection
from renderer.lint.records import check_normals, overhang

MAX_VERTICES = 65_535
FULL_WEIGHT = 255
SLACK = 0.3  # the share of its size by which a mesh may exceed its bounds, which are those of its animations


def check_vertices(inspection: Inspection, m2: M2, bones: int) -> bool:
    """Say whether their positions can be measured."""
    rows, vertices = m2.vertices, inspection.records("vertex")
    if len(rows) > MAX_VERTICES and not m2.numbers:
        inspection.report("too-many", f"it has {len(rows):,} vertices; the most is {MAX_VERTICES:,}")
    broken = vertices.finite(rows["position"], "position")
    vertices.finite(rows["tc"], "texture coordinate")
    vertices.finite(rows["tc1"], "second texture coordinate", "odd-value")
    if not vertices.finite(rows["normal"], "normal"):
        check_normals(vertices, rows["normal"])
    weights = rows["blend_weight"]
    vertices.index(rows["blend_indices"], bones, "bone", weights > 0)
    vertices.index(rows["blend_indices"], max(bones, 1), "bone", weights == 0, "stale-index")
    sums = weights @ np.ones(4, np.int16)
    message = f"its bone weights add up to {{}}, not {FULL_WEIGHT}"
    vertices.forbid("bad-weights", abs(sums - FULL_WEIGHT) > 4, message, sums)
    return not broken


def check_bounds(inspection: Inspection, bounds: Any, points: Array, where: str) -> None:
    """The client culls a model, and looks for collisions with it, by a box and a sphere alone."""
    box, radius = bounds["box"], float(bounds["radius"])
    if not np.isfinite([*box.flat, radius]).all():
        inspection.report(
            "not-finite" if len(points) else "odd-value", "they hold a number that is not finite", where=where
        )
        return
    if not len(points):
        return
    mesh = box_of(points)
    size = float((mesh[1] - mesh[0]).max())
    if size and (radius <= 0 or (box[0] >= box[1]).all() or (box[0] > box[1]).any()):
        inspection.report("wrong-bounds", "they are empty, but there are vertices", where=where)
    elif (beyond := overhang(mesh, box)) > size * SLACK:
        inspection.report("wrong-bounds", f"the vertices reach {beyond:.3g} yards beyond them", where=where)
    elif radius < size / 2 * (1 - SLACK):
        message = f"their radius is {radius:.3g} yards, but the vertices span {size:.3g}"
        inspection.report("wrong-bounds", message, where=where)


def check_collision(inspection: Inspection, m2: M2) -> None:
    """The mesh that players bump into. Released creatures have junk here, so its faults are only warnings."""
    indices = m2.table("collision_indices", "<u2", np.inf)
    positions = m2.table("collision_positions", ("<f4", 3), np.inf)
    normals = m2.table("collision_normals", ("<f4", 3), np.inf)
    faults = [
        inspection.records("collision index").index(
            indices, len(positions), "collision vertex", name="stale-index"
        ),
        inspection.records("collision vertex").finite(positions, "position", "odd-value"),
    ]
    inspection.records("collision triangle").finite(normals, "normal", "odd-value")
    if len(indices) != 3 * len(normals):
        message = (
            f"it has {len(indices):,} indices and {len(normals):,} normals; a triangle has three and one"
        )
        inspection.report("stale-count", message, where="the collision mesh")
    if not any(faults):
        check_bounds(inspection, m2.header["collision_bounds"], positions, "the collision bounds")
