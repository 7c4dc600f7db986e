"""One group of a building: its chunks, its mesh, and what it takes from its root."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from renderer.arrays import Array, box_of, rows_in_spans
from renderer.errors import GxError, UnsupportedError
from renderer.formats.chunks import Chunks, records
from renderer.formats.wmo.group import LIQUID_VERTEX, MLIQ, GroupFile, read_group
from renderer.formats.wmo.root import VECTOR, Root
from renderer.gx.wmo import WmoGroupFlag, WmoRootFlag
from renderer.limits import MAX_BUILDING_INDICES
from renderer.lint.building.collision import check_tree
from renderer.lint.chunk_order import check_order, check_sizes
from renderer.lint.inspection import Inspection
from renderer.lint.records import check_normals, overhang
from renderer.lint.rows import check_liquid_types

FIRST_CHUNKS = ("MOPY", "MOVI", "MOVT", "MONR", "MOTV", "MOBA")
# The chunks that follow those, in this order, each if the group has its flag.
FLAGGED_CHUNKS = {
    0x200: ("MOLR",),
    0x800: ("MODR",),
    0x1: ("MOBN", "MOBR"),
    0x400: ("MPBV", "MPBP", "MPBI", "MPBG"),
    0x4: ("MOCV",),
    0x1000: ("MLIQ",),
    0x20000: ("MORI", "MORB"),
    0x2000000: ("MOTV",),
    0x1000000: ("MOCV",),
}
RECORD_BYTES = {"MOPY": 2, "MOVI": 6, "MOVT": 12, "MONR": 12, "MOTV": 8, "MOBA": 24, "MOBN": 16}
LAST_LIQUID_CLASS = 20  # a liquid field up to this stands for water, ocean, magma or slime
OVERRUN = 4  # some of the game's own groups lack their last vertex colour


class GroupUse(NamedTuple):
    """The records of its root that a group uses."""

    materials: Array
    doodads: Array
    portals: slice  # of the references to portals


def check_group(
    inspection: Inspection, by_position: bool, root: Root | None = None, number: int = 0
) -> GroupUse:
    """`by_position` says whether the client takes its chunks by position. A group can be checked alone."""
    chunks = GroupFile(data := inspection.read())
    header = chunks.mogp
    flagged = [tag for flag, tags in FLAGGED_CHUNKS.items() if header["flags"] & flag for tag in tags]
    chunks.check_whole(OVERRUN)
    if chunks.ends_early and (lost := [tag for tag in flagged if tag not in chunks]):
        raise GxError(f"cut short: it ends at byte {len(data):,}, before its {lost[0]} chunk")
    if by_position and check_order(inspection, chunks, [*FIRST_CHUNKS, *flagged]):
        for flag, (tag, *_) in FLAGGED_CHUNKS.items():
            if tag not in (*FIRST_CHUNKS, *flagged) and len(chunks[tag]):
                inspection.report(
                    "never-drawn", f"the group lacks flag {flag:#x}, which announces it", where=tag
                )
    check_sizes(inspection, chunks, RECORD_BYTES)
    is_sound = _check_mesh(inspection, chunks)
    if _check_batches(inspection, chunks) and is_sound:
        _check_batch_contents(inspection, chunks, by_position)
    if is_sound:
        _check_box(inspection, chunks)
    check_tree(inspection, chunks, len(chunks.indices) // 3)
    if root:
        _check_header(inspection, np.array([header]), root, root.groups[number])
        _check_references(inspection, chunks, root)
    inspection.confirm(partial(read_group, data))
    first, count = int(header["first_portal"]), int(header["portals"])
    return GroupUse(chunks.batch_materials, chunks.array("MODR", "<u2"), slice(first, first + count))


def _check_mesh(inspection: Inspection, chunks: GroupFile) -> bool:
    """Say whether its triangles can be measured."""
    vertices, positions, indices = inspection.records("vertex"), chunks.positions, chunks.indices
    faults = [
        vertices.finite(positions, "position"),
        inspection.records("MOVI index").index(indices, len(positions), "vertex"),
    ]
    check_normals(vertices, chunks.array("MONR", VECTOR))
    for chunk in chunks.every("MOTV"):
        vertices.finite(records(chunk, ("<f4", 2)), "texture coordinate", "odd-value")
    # A group that is only for collision needs none of these.
    for tag, size in (("MONR", 12), ("MOTV", 8), ("MOCV", 4)) if len(chunks["MOBA"]) else ():
        for chunk in chunks.every(tag):
            if len(chunk) + OVERRUN < size * len(positions):
                message = f"it has {len(chunk) // size:,} entries for {len(positions):,} vertices"
                inspection.report("wrong-count", message, where=tag)
    if "MOPY" in chunks and (faces := len(chunks["MOPY"]) // 2) != len(indices) // 3:
        inspection.report(
            "wrong-count", f"it has {faces:,} entries for {len(indices) // 3:,} triangles", where="MOPY"
        )
    return not any(faults)


def _check_batches(inspection: Inspection, chunks: GroupFile) -> bool:
    """Say whether their ranges are all inside the mesh."""
    rows, counted = chunks.batches, chunks.counted_batches
    if counted != len(rows):
        inspection.report(
            "wrong-count", f"it counts {counted:,} batches, but MOBA has {len(rows):,}", where="MOGP"
        )
    batches = inspection.records("batch")
    message = "it has {} indices, which is not a whole number of triangles"
    batches.forbid("odd-value", rows["length"] % 3 != 0, message, rows["length"])
    faults = [
        batches.span(rows["first"], rows["length"], len(chunks.indices), "indices"),
        batches.index(rows["highest"], len(chunks.positions), "vertex", rows["length"] > 0),
    ]
    if (total := rows["length"].sum()) > MAX_BUILDING_INDICES:  # their ranges can overlap
        raise UnsupportedError(f"its batches draw {total:,} indices; the limit is {MAX_BUILDING_INDICES:,}")
    return not any(faults)


def _check_batch_contents(inspection: Inspection, chunks: GroupFile, has_boxes: bool) -> None:
    """A batch states the range of its vertices and, until Legion, their box."""
    numbers = np.flatnonzero(chunks.batches["length"])
    if not len(rows := chunks.batches[numbers]):
        return
    batches, lengths = inspection.records("batch").picked(numbers), rows["length"].astype(np.int64)
    used, starts = chunks.indices[rows_in_spans(rows["first"], lengths)], np.cumsum(lengths) - lengths
    lowest, highest = np.minimum.reduceat(used, starts), np.maximum.reduceat(used, starts)
    outside = (lowest < rows["lowest"]) | (highest > rows["highest"])
    message = "it uses vertices {} to {}, but states {} to {}"
    batches.forbid("stray-vertex", outside, message, lowest, highest, rows["lowest"], rows["highest"])
    if has_boxes:
        boxes = np.frombuffer(rows.tobytes(), "<i2").reshape(len(rows), -1)[:, :6].reshape(-1, 2, 3)
        points = chunks.positions.T.take(used, axis=1)
        actual = np.stack([each.reduceat(points, starts, axis=1).T for each in (np.minimum, np.maximum)], 1)
        beyond, zero = overhang(actual, boxes), ~boxes.any(axis=(1, 2))
        batches.forbid("zero-box", zero & (beyond > 1), "its box is all zeros, as in files from Legion on")
        message = "its triangles reach {:.3g} yards out of its box"
        batches.forbid("wrong-bounds", ~zero & (beyond > 2), message, beyond)


def _check_box(inspection: Inspection, chunks: GroupFile) -> None:
    if not np.isfinite(box := chunks.mogp["box"]).all():
        inspection.report("not-finite", "its box holds a number that is not finite", where="MOGP")
    elif len(chunks.indices) and (beyond := overhang(box_of(chunks.positions), box)) > 1:
        inspection.report(
            "wrong-bounds", f"the vertices reach {beyond:.3g} yards out of its box", where="MOGP"
        )


def _check_references(inspection: Inspection, chunks: GroupFile, root: Root) -> None:
    """The lists in which a group refers to its root's records."""
    inspection.records("batch").index(chunks.batch_materials, len(root.materials), "material")
    faces, lights = chunks.array("MOPY", ("u1", 2))[:, 1], chunks.array("MOLR", "<u2")
    inspection.records("triangle").optional_index(faces, len(root.materials), "material", "stale-index")
    inspection.records("MODR entry").index(chunks.array("MODR", "<u2"), len(root.doodads), "doodad")
    inspection.records("MOLR entry").index(lights, len(root.lights), "light", name="stale-index")
    if len(chunks["MLIQ"]):
        _check_liquid(inspection, chunks, root)


def _check_header(inspection: Inspection, rows: Array, root: Root, listed: Any) -> None:
    """`rows` is MOGP as a table of one row, and `listed` is the root's record of the group."""
    own, first, portals = inspection.records(lambda _: "MOGP"), rows["first_portal"], rows["portals"]
    own.index(rows["fogs"], len(root.fogs), "fog", rows["fogs"] > 0)
    references = len(root.portal_references)
    own.span(first, portals, references, "portal references")
    own.index(first, references, "portal reference", (portals == 0) & (first > references), "stale-index")
    for field in "name", "description":
        own.optional_index(rows[field], max(len(root.group_names), 1), "the name at byte", "stale-index")
    differs = (rows["flags"] ^ listed["flags"]) & int(WmoGroupFlag.EXTERIOR | WmoGroupFlag.INTERIOR) > 0
    message = "its flags, {:#x}, and the root's for it, {:#x}, differ on whether it is indoors"
    own.forbid("odd-value", differs, message, rows["flags"], listed["flags"])
    beyond = overhang(rows["box"], listed["box"])
    own.forbid("wrong-bounds", beyond > 1, "its box reaches {:.3g} yards out of the root's for it", beyond)
    liquids = rows["liquid"] + int(not root.flags & WmoRootFlag.LIQUID_TYPE_IDS)
    if liquids[0] > LAST_LIQUID_CLASS:
        check_liquid_types(inspection, own, liquids)


def _check_liquid(inspection: Inspection, chunks: Chunks, root: Root) -> None:
    """The reader refuses a grid that does not fit its chunk."""
    header, own = chunks.header("MLIQ", MLIQ), inspection.records(lambda _: "MLIQ")
    own.index(header["material"][None], len(root.materials), "material", name="stale-index")
    own.finite(header["corner"][None], "corner")
    vertices = records(chunks["MLIQ"][MLIQ.itemsize :], LIQUID_VERTEX)[: header["vertices"].prod()]
    inspection.records("liquid vertex").finite(vertices["height"], "height", "odd-value")
