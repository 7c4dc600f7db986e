"""Checking a model, with its skeleton, its skins and its .anim files."""

import numpy as np

from renderer.formats.m2 import layouts
from renderer.formats.m2.arrays import table
from renderer.formats.m2.model import M2, read_m2, with_skeleton
from renderer.formats.m2.rig import read_skeleton
from renderer.lint.displays import check_displays_of
from renderer.lint.inspection import Inspection
from renderer.lint.model.effects import check_effects
from renderer.lint.model.mesh import check_bounds, check_collision, check_vertices
from renderer.lint.model.rig import NONE, check_placed_records, check_sequences
from renderer.lint.model.skins import check_skins
from renderer.lint.model.tracks import check_tracks
from renderer.lint.model.versions import check_version

LAST_WRATH_TEXTURE_TYPE, LAST_TEXTURE_TYPE = 14, 31


def check_model(inspection: Inspection) -> None:
    """Report what is wrong with the model."""
    m2 = read_m2(inspection.read())
    if not check_version(inspection, m2):
        return
    _check_header(inspection, m2)
    rigged = _with_skeleton(inspection, m2)
    m2 = rigged or m2
    bones = len(m2.bones) if rigged else 1 << 16  # without its skeleton, any bone may exist
    with inspection.reading():
        check_sequences(inspection, m2)
    can_play = rigged and not inspection.has_found("bad-index", "endless-loop")
    with inspection.reading():
        check_placed_records(inspection, m2, bones)
        _check_lookups(inspection, m2, bones)
        check_collision(inspection, m2)
    if can_play:
        with inspection.reading():
            check_tracks(inspection, m2)
    if check_vertices(inspection, m2, bones):
        check_bounds(inspection, m2.bounds, m2.vertices["position"], "the header's bounds")
    drawn = check_skins(inspection, m2, bones)
    with inspection.reading():
        drawn |= check_effects(inspection, m2, bones)
    _check_textures(inspection, m2, drawn)
    check_displays_of(inspection, {slot.type for n, slot in enumerate(m2.textures) if n in drawn})


def _check_header(inspection: Inspection, m2: M2) -> None:
    """Our reader ignores the offset of an empty array. The client refuses one that is past the file."""
    header = m2.header
    stored = zip(header.dtype.names, header.item(), strict=True)
    pairs = {field: value for field, value in stored if header.dtype[field].names == layouts.ARRAY.names}
    fields, (counts, offsets) = list(pairs), np.array(list(pairs.values())).T
    arrays = inspection.records(lambda number: f"the header's {fields[number].replace('_', ' ')}")
    message = f"the array starts at byte {{:,}}, but there are {len(m2.data):,} bytes"
    arrays.forbid("damaged", (counts == 0) & (offsets > len(m2.data)), message, offsets)
    inside = (counts > 0) & (offsets < header.nbytes)
    arrays.forbid("odd-value", inside, "the array starts at byte {}, inside the header", offsets)
    table(m2.data, header["name"], "u1", "name's letters", np.inf)


def _with_skeleton(inspection: Inspection, m2: M2) -> M2 | None:
    """The model with the bones of its .skel file, if it has one. None if that cannot be read."""
    if not (m2.numbers and m2.numbers.skeleton):
        return m2
    name = f"{inspection.search.file.stem}.skel"
    if file := inspection.needs_part(name, m2.numbers.skeleton, "missing-skeleton", "SKID"):
        with inspection.at(file).reading():
            rig = file.parse(read_skeleton)
            parent = None
            if rig.parent:
                parent = inspection.needs_part(f"{rig.parent}.skel", rig.parent, "missing-skeleton", "SKPD")
            return with_skeleton(m2, rig, parent.parse(read_skeleton) if parent else None)
    return None


def _check_lookups(inspection: Inspection, m2: M2, bones: int) -> None:
    """An entry that only a batch could read is a warning here. If one does, its skin has the error."""
    attachments = m2.header["attachments"]["count"]
    lookups = {
        "key_bones": ("key bone lookup", bones, "bone", "bad-index"),
        "bone_lookup": ("bone lookup", bones, "bone", "bad-index"),
        "attachment_lookup": ("attachment lookup", attachments, "attachment", "bad-index"),
        "camera_lookup": ("camera lookup", len(m2.cameras), "camera", "bad-index"),
        "replaceable_lookup": ("replaceable texture lookup", len(m2.textures), "texture", "stale-index"),
        "texture_lookup": ("texture lookup", len(m2.textures), "texture", "stale-index"),
        "weight_lookup": ("weight lookup", len(m2.weights), "weight", "stale-index"),
        "transform_lookup": ("transform lookup", len(m2.transforms), "texture transform", "stale-index"),
    }
    sets = m2.coord_lookup.view("<i2")
    message = "it is {}, which is no set of texture coordinates and no sphere map"
    inspection.records("coordinate lookup entry").forbid("odd-value", (sets < -1) | (sets > 2), message, sets)
    for field, (title, count, what, name) in lookups.items():
        entries = m2.table(field, "<u2")
        is_padding = (entries == 0) & (field == "transform_lookup")  # as converters leave it
        used = (entries != NONE) & ~is_padding
        inspection.records(f"{title} entry").index(entries, count, what, used, name)


def _check_textures(inspection: Inspection, m2: M2, drawn: set[int]) -> None:
    ids = dict(enumerate(m2.numbers.textures if m2.numbers else ()))
    rows = m2.table("textures", layouts.TEXTURE)
    textures = inspection.records("texture")
    types, lengths, starts = rows["type"], rows["name"]["count"], rows["name"]["offset"]
    last = LAST_WRATH_TEXTURE_TYPE if m2.version <= layouts.WRATH else LAST_TEXTURE_TYPE
    textures.forbid("odd-value", types > last, "it has type {}, which the client does not supply", types)
    cut = textures.span(starts, lengths, len(m2.data), "name's bytes", "damaged")
    if not cut and m2.version >= layouts.WRATH:  # many of 1.12's models have this, and it does no harm there
        unended = [
            length > 1 and 0 not in m2.data[start : start + min(length, 512)]
            for length, start in rows["name"].tolist()
        ]
        textures.forbid("odd-value", np.array(unended, bool), "its name is longer than it states")
    for number, slot in enumerate(m2.textures):
        where = f"texture {number}"
        if not slot.type and slot.name:
            inspection.needs_texture(ids.get(number) or slot.name, where, drawn=number in drawn)
        elif not slot.type and number in drawn:
            inspection.report("unnamed", "it has no name, and the game does not supply it", where=where)
