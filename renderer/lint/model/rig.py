"""A model's sequences, and the records that hang on its bones."""

import numpy as np

from renderer.arrays import Array
from renderer.formats.m2 import layouts
from renderer.formats.m2.model import M2
from renderer.formats.m2.rig import ALIAS, OWN_KEYS, chain_ends
from renderer.lint.inspection import Inspection
from renderer.lint.records import Records

NONE = 0xFFFF  # in a lookup
POINT_LIGHT = 1  # the other type is 0, directional


def check_sequences(inspection: Inspection, m2: M2) -> None:
    """The sequences inside the model, and the table that finds one by its animation id."""
    if m2.numbers and m2.numbers.skeleton:
        return
    rows = m2.table("sequences", m2.layout.sequence)
    if not len(rows):
        inspection.report("no-sequence", "it has no sequence; a model that stands still needs one too")
        return
    sequences = inspection.records("sequence")
    sequences.finite(rows["speed"], "speed", "odd-value")
    sequences.finite_fields(rows["bounds"], "box radius", "odd-value")
    if not sequences.optional_index(rows["next"], len(rows), "sequence"):
        sequences.forbid("odd-value", _never_end(rows["next"]), "its chain of variations has no end")
    if m2.version < layouts.WRATH:
        message = "it starts at {} ms and ends at {} ms"
        sequences.forbid("bad-keys", rows["start"] > rows["end"], message, rows["start"], rows["end"])
    else:
        _check_aliases(sequences, rows)
        sequences.forbid("odd-value", (rows["end"] == 0) & (rows["flags"] & ALIAS == 0), "it lasts 0 ms")
    lookup = m2.table("sequence_lookup", "<u2")
    if len(lookup):
        _check_sequence_lookup(inspection, lookup, rows["id"], is_hashed=m2.version >= layouts.WRATH)
    if m2.version < layouts.WRATH:
        m2.table("playable_lookup", "V4")  # which is refused if it lies outside the file


def _check_sequence_lookup(inspection: Inspection, lookup: Array, ids: Array, is_hashed: bool) -> None:
    if not inspection.records("sequence lookup entry").optional_index(lookup, len(ids), "sequence"):
        unlisted = ~np.isin(ids, ids[lookup[lookup != NONE]])
        message = "the sequence lookup does not lead to its animation, {}"
        inspection.records("sequence").forbid("never-drawn", unlisted, message, ids)
    if is_hashed and NONE not in lookup:
        message = "it has no empty slot, so the search for an animation that the model lacks has no end"
        inspection.report("endless-loop", message, where="the sequence lookup")


def _check_aliases(sequences: Records, rows: Array) -> None:
    """Sources differ on whether the client follows an alias that has keys of its own."""
    is_alias, follows = rows["flags"] & ALIAS > 0, rows["flags"] & (ALIAS | OWN_KEYS) == ALIAS
    aliases, message = rows["alias"].astype(np.int64), "its chain of aliases has no end"
    faults = [
        sequences.index(aliases, len(rows), "sequence", follows),
        sequences.index(aliases, len(rows), "sequence", ~follows & (aliases != NONE), "stale-index"),
    ]
    links = np.where(aliases < len(rows), aliases, -1)
    if any(faults) or sequences.forbid("endless-loop", _never_end(np.where(follows, links, -1)), message):
        return
    sequences.forbid("odd-value", _never_end(np.where(is_alias, links, -1)), message)


def _never_end(links: Array) -> Array:
    """For records that each link to another, or to -1: whether following the links goes on for ever."""
    return chain_ends(np.append(links, -1))[:-1] >= 0  # the added one makes -1 link to itself


def check_placed_records(inspection: Inspection, m2: M2, bones: int) -> None:
    """Bones, attachment points, events, lights and cameras."""
    records, parents = inspection.records("bone"), m2.bones["parent"]
    if not records.optional_index(parents, bones, "bone"):
        later = parents > np.arange(len(parents))
        records.forbid("bone-order", later, "its parent, bone {}, comes after it", parents)
    records.finite(m2.bones["pivot"], "pivot")
    attachments = m2.table("attachments", m2.layout.attachment)
    events = m2.table("events", m2.layout.event)
    for label, rows in ("attachment", attachments), ("event", events), ("light", m2.lights):
        if len(rows):
            inspection.records(label).optional_index(rows["bone"], bones, "bone")
            inspection.records(label).finite(rows["position"], "position")
    lookup = m2.table("attachment_lookup", "<u2")
    ids = np.append(attachments["id"], 0).take(lookup, mode="clip")
    mismatched = (lookup < len(attachments)) & (ids != np.arange(len(lookup)))
    message = "it leads to an attachment whose id is {}"
    inspection.records("attachment lookup entry").forbid("odd-value", mismatched, message, ids)
    types = m2.lights["type"]
    inspection.records("light").forbid("odd-value", types > POINT_LIGHT, "it has type {}, not 0 or 1", types)
    if len(m2.cameras):
        _check_cameras(inspection.records("camera"), m2.cameras)


def _check_cameras(cameras: Records, rows: Array) -> None:
    if cameras.finite_fields(rows, "fov far near eye target"):
        return
    near, far = rows["near"], rows["far"]
    cameras.forbid("odd-value", (rows["eye"] == rows["target"]).all(axis=1), "it stands on its target")
    cameras.forbid("damaged", (near <= 0) | (far <= near), "it sees from {} to {} yards", near, far)
    if "fov" in (rows.dtype.names or ()):  # later models have a track for it
        fov = rows["fov"]
        cameras.forbid("damaged", (fov <= 0) | (fov > 2 * np.pi), "its field of view is {} radians", fov)
