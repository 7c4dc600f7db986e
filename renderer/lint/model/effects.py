"""A model's particle emitters and ribbons."""

import numpy as np

from renderer.formats.m2 import layouts
from renderer.formats.m2.arrays import table
from renderer.formats.m2.emitters import Emitter, EmitterType, Flag, LifeTracks, read_emitters, read_ribbons
from renderer.formats.m2.life_tracks import stored_keys
from renderer.formats.m2.model import M2
from renderer.gx.m2_materials import M2Blend
from renderer.limits import MAX_RIBBON_TEXTURES
from renderer.lint.inspection import Inspection
from renderer.lint.model.versions import check_blends

_EMITTER_FLOATS = (
    "position life_variation _rate_variation midpoint sizes size_variation tail_length twinkle inheritance "
    "drag angle angle_variation spin spin_variation tumble wind wind_time follow"
)
_REQUIRED_TRACKS = ("color", "alpha", "size")


def check_effects(inspection: Inspection, m2: M2, bones: int) -> set[int]:
    """Check the emitters and ribbons, and give the textures that they draw with."""
    drawn: set[int] = set()
    if len(m2.particles):
        drawn |= _check_emitters(inspection, m2, bones)
    if len(m2.ribbons):
        drawn |= _check_ribbons(inspection, m2, bones)
    return drawn


def _check_emitters(inspection: Inspection, m2: M2, bones: int) -> set[int]:
    rows, records = m2.particles, inspection.records("emitter")
    records.index(rows["bone"], bones, "bone")
    records.finite_fields(rows, _EMITTER_FLOATS, "odd-value")
    check_blends(inspection, m2, records, rows["blend"])
    if rows["blend"].max() >= len(M2Blend):  # which the reader refuses
        return set(range(len(m2.textures)))
    for field in "model", "child_model":
        records.span(
            rows[field]["offset"], rows[field]["count"], len(m2.data), "model's name's bytes", "damaged"
        )
    emitters = read_emitters(m2)
    types = np.array([each.type for each in emitters])
    last = EmitterType.BONE if emitters[0].late else EmitterType.SPLINE
    message = f"it has type {{}}; the types are 1 to {last}"
    records.forbid("bad-emitter", (types < EmitterType.PLANE) | (types > last), message, types)
    shapeless = np.array([not each.flags & (Flag.HEAD | Flag.TAIL) for each in emitters])
    records.forbid("bad-emitter", shapeless, "it draws neither heads (flag 0x20000) nor tails (0x40000)")
    points = np.array([len(each.spline) for each in emitters])
    message = "its spline has {} points; a curve takes 4"
    records.forbid("bad-emitter", (types == EmitterType.SPLINE) & (points < 4), message, points)
    records.index(np.array([max(each.textures) for each in emitters]), len(m2.textures), "texture")
    across, down = rows["columns"], rows["rows"]
    uneven = np.array([each.grid for each in emitters]) != np.column_stack([across, down])
    message = "its texture has {} by {} cells; each number must be a power of two"
    records.forbid("odd-value", uneven.any(axis=1), message, across, down)
    for emitter in emitters:
        if m2.version >= layouts.WRATH:
            _check_life_tracks(inspection, m2, emitter)
        for name in filter(None, (emitter.model, emitter.child_model)):
            id = name.removesuffix(".m2")
            reference = int(id) if id.isdecimal() else name
            inspection.needs(reference, ".m2", "missing-model", f"emitter {emitter.number}")
    return {texture for emitter in emitters for texture in emitter.textures}


def _check_life_tracks(inspection: Inspection, m2: M2, emitter: Emitter) -> None:
    for field in LifeTracks._fields:
        where = f"emitter {emitter.number}, {field.replace('_', ' ')}"
        times, values = stored_keys(m2.data, m2.particles[emitter.number], field)
        counts = f"it has {len(times)} times, but {len(values)} values"
        if not len(values) and field in _REQUIRED_TRACKS:
            inspection.report("bad-emitter", "it has no values", where=where)
        elif len(values) < len(times):
            inspection.report("wrong-count", counts, where=where)
        elif len(values) > max(len(times), 1):
            inspection.report("stale-count", counts, where=where)
        elif not np.isfinite(values).all():
            inspection.report("bad-keys", "a key holds a number that is not finite", where=where)
        elif times.tolist() != sorted(times.tolist()):
            inspection.report("bad-keys", "the times of its keys go backwards", where=where)


def _check_ribbons(inspection: Inspection, m2: M2, bones: int) -> set[int]:
    drawn: set[int] = set()
    rows, records = m2.ribbons, inspection.records("ribbon")
    records.index(rows["bone"], bones, "bone")
    records.finite_fields(rows, "position rate life gravity", "odd-value")
    empty = (rows["rows"] == 0) | (rows["columns"] == 0)
    records.forbid("odd-value", empty, "its texture has {} by {} cells", rows["columns"], rows["rows"])
    textures, materials = rows["textures"]["count"], rows["materials"]["count"]
    message = "it has {} textures and {} materials; it needs one of each"
    records.forbid("bad-emitter", (textures == 0) | (materials == 0), message, textures, materials)
    for number, where in enumerate(rows["textures"]):  # the reader pairs them, and drops any that are over
        own = table(m2.data, where, "<u2", "textures of a ribbon", MAX_RIBBON_TEXTURES)
        records.picked(np.full(len(own), number)).index(own, len(m2.textures), "texture")
        drawn.update(own.tolist())
    used = np.unique([material for ribbon in read_ribbons(m2) for _, material in ribbon.layers]).astype(int)
    check_blends(inspection, m2, inspection.records("material").picked(used), m2.materials["blend"][used])
    return drawn
