"""A model's sequences, and the records that hang on its bones."""

from typing import Any

import numpy as np

from renderer.formats.m2 import layouts
from renderer.formats.m2.arrays import table
from renderer.formats.m2.model import M2
from renderer.formats.m2.rig import ALIAS, OWN_KEYS
from renderer.lint.inspection import Inspection
from renderer.lint.records import Array

NONE = 0xFFFF  # in a lookup
POINT_LIGHT = 1  # the other type is 0, directional


def check_sequences(inspection: Inspection, m2: M2, header: Any) -> None:
    """The sequences inside the model, and the table that finds one by its animation id."""
    if m2.numbers and m2.numbers.skeleton:
        return
    rows = table(m2.data, header["sequences"], layouts.layouts(m2.version).sequence, "sequences")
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
        is_alias = rows["flags"] & (ALIAS | OWN_KEYS) == ALIAS
        if not sequences.index(rows["alias"], len(rows), "sequence", is_alias):
            links = np.where(is_alias, rows["alias"].astype(np.int64), -1)
            sequences.forbid("endless-loop", _never_end(links), "its chain of aliases has no end")
    lookup = table(m2.data, header["sequence_lookup"], "<u2", "entries of the sequence lookup")
    inspection.records("sequence lookup entry").optional_index(lookup, len(rows), "sequence")
    if m2.version >= layouts.WRATH and len(lookup) and NONE not in lookup:
        message = "it has no empty slot, so the search for an animation that the model lacks has no end"
        inspection.report("endless-loop", message, where="the sequence lookup")
    if m2.version < layouts.WRATH:
        table(m2.data, header["playable"], "V4", "entries of the playable animation lookup")


def _never_end(links: Array) -> Array:
    """For records that each link to another, or to -1: whether following the links goes on for ever."""
    reached = np.append(links, -1)  # so that -1 links to itself
    for _ in range(len(links).bit_length()):  # each round doubles the number of links followed
        reached = reached[reached]
    endless: Array = reached[:-1] >= 0
    return endless


def check_placed_records(inspection: Inspection, m2: M2, header: Any, bones: int) -> None:
    """Bones, attachment points, events, lights and cameras."""
    layout, records = layouts.layouts(m2.version), inspection.records("bone")
    parents = m2.bones["parent"]
    if not records.optional_index(parents, bones, "bone"):
        later = parents > np.arange(len(parents))
        records.forbid("bone-order", later, "its parent, bone {}, comes after it", parents)
    records.finite(m2.bones["pivot"], "pivot")
    attachments = table(m2.data, header["attachments"], layout.attachment, "attachments")
    events = table(m2.data, header["events"], layout.event, "events")
    for label, rows in ("attachment", attachments), ("event", events), ("light", m2.lights):
        if len(rows):
            inspection.records(label).optional_index(rows["bone"], bones, "bone")
            inspection.records(label).finite(rows["position"], "position")
    types = m2.lights["type"]
    inspection.records("light").forbid("odd-value", types > POINT_LIGHT, "it has type {}, not 0 or 1", types)
    if len(rows := m2.cameras):
        cameras, near, far = inspection.records("camera"), rows["near"], rows["far"]
        if not cameras.finite_fields(rows, "fov far near eye target"):
            cameras.forbid(
                "odd-value", (rows["eye"] == rows["target"]).all(axis=1), "it stands on its target"
            )
            cameras.forbid("odd-value", (near <= 0) | (far <= near), "it sees from {} to {} yards", near, far)
            if m2.version <= layouts.WRATH:
                fov = rows["fov"]
                cameras.forbid("odd-value", (fov <= 0) | (fov > 4), "its field of view is {} radians", fov)
