"""A group's collision tree: the BSP nodes of MOBN, whose leaves own runs of the triangles in MOBR."""

import numpy as np

from renderer.formats.chunks import Chunks
from renderer.lint.inspection import Inspection

MOBN = np.dtype(
    [("flags", "<u2"), ("children", "<i2", 2), ("faces", "<u2"), ("first", "<u4"), ("split", "<f4")]
)
AXIS, LEAF = 0x3, 0x4  # of a node's flags


def check_tree(inspection: Inspection, chunks: Chunks, triangles: int) -> None:
    """Report a tree that the client cannot walk."""
    rows, faces = chunks.array("MOBN", MOBN), chunks.array("MOBR", "<u2")
    inspection.records("MOBR entry").index(faces, triangles, "triangle")
    nodes, is_leaf = inspection.records("collision node"), rows["flags"] & LEAF > 0
    nodes.span(rows["first"], rows["faces"] * is_leaf, len(faces), "MOBR entries")
    nodes.finite(np.where(is_leaf, 0, rows["split"]), "plane")
    nodes.forbid(
        "bad-index", ~is_leaf & (rows["flags"] & AXIS == 3), "it splits along axis 3; the axes are 0 to 2"
    )
    nodes.span(rows["first"], rows["faces"] * ~is_leaf, len(faces), "MOBR entries", "stale-index")
    nodes.optional_index(np.where(is_leaf[:, None], rows["children"], -1), len(rows), "node", "stale-index")
    children = np.where(is_leaf[:, None], -1, rows["children"])
    if not len(rows) or nodes.optional_index(children, len(rows), "node"):
        return
    parents = np.bincount(children[children >= 0], minlength=len(rows))
    parents[0] += 1  # the walk starts there
    nodes.forbid(
        "endless-loop", parents > 1, "the walk reaches it in {} ways, so this is not a tree", parents
    )
    nodes.forbid("odd-value", parents == 0, "no node leads to it, so nothing collides with its triangles")
