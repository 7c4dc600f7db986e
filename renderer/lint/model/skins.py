"""A model's skins: for each level of detail, which triangles are drawn and with what."""

from typing import Any

import numpy as np

from renderer.arrays import Array, rows_in_spans
from renderer.errors import UnsupportedError
from renderer.formats.m2 import layouts
from renderer.formats.m2.arrays import record, table
from renderer.formats.m2.model import HAS_COMBINERS, M2
from renderer.formats.m2.view import ViewTables, checked_view, refuse_foreign, skin_header
from renderer.gx import m2_ids
from renderer.limits import MAX_MODEL_INDICES
from renderer.lint.inspection import Inspection
from renderer.lint.model.rig import NONE
from renderer.lint.model.versions import check_blends, made_for
from renderer.lint.records import owners

MAX_LEVELS = 4
MAX_SECTION_BONES = 75  # the vertex shader has constants for no more
MAX_INDICES = 65_535
MAX_BATCH_TEXTURES = 4


def check_skins(inspection: Inspection, m2: M2, bones: int) -> set[int]:
    """Check every level of detail, and give the textures that they draw with."""
    if not 0 < m2.view_count <= MAX_LEVELS:  # a converter has left 8 in a released model
        message = f"it has {m2.view_count:,} levels of detail; there must be 1 to {MAX_LEVELS}"
        inspection.report("stale-count" if m2.view_count else "wrong-count", message, where="the header")
    count, ids = min(m2.view_count, MAX_LEVELS), m2.numbers.skins if m2.numbers else []
    stem = inspection.search.file.stem
    names = [f"{stem}{level:02}.skin" for level in range(count)]
    names += [f"{stem}_lod{n:02}.skin" for n, id in enumerate(ids[count:][:MAX_LEVELS], 1) if id]
    drawn: list[set[int]] = []
    for level, name in enumerate(names):
        id = ids[level] if level < len(ids) else 0
        if m2.version < layouts.WRATH:
            with inspection.reading():
                drawn.append(_Skin(inspection, m2, level, m2.data, m2.views[level]).check(bones))
        elif file := inspection.needs_part(name, id, "missing-skin", f"level of detail {level}"):
            with (skin := inspection.at(file)).reading():
                header = _header(m2, data := file.read())
                drawn.append(_Skin(skin, m2, level, data, header, inspection).check(bones))
    if not drawn and len(m2.vertices):  # with no skin to tell, any texture may be drawn with
        return set(range(len(m2.textures)))
    return set().union(*drawn)


def _header(m2: M2, data: bytes) -> Any:
    header, end = skin_header(data), 4 + layouts.VIEW.itemsize
    # Cataclysm added one array. A skin that was converted from Wrath's can have its vertices in that place.
    if m2.version > layouts.WRATH and header["vertices"]["offset"] > end:
        table(data, record(data, end, layouts.ARRAY, "header's fields"), "V12", "shadow batches")
    return header


class _Skin(ViewTables):
    """One level of detail. `model` is the inspection of its model, where that is another file."""

    def __init__(
        self,
        inspection: Inspection,
        m2: M2,
        level: int,
        data: bytes,
        header: Any,
        model: Inspection | None = None,
    ) -> None:
        super().__init__(m2, data, header)
        self.inspection, self.model, self.m2, self.level = inspection, model or inspection, m2, level
        self.prefix = "" if model else f"view {level}, "
        self.is_up_to_wrath = inspection.is_up_to_wrath(made_for(m2))

    def check(self, bones: int) -> set[int]:
        """Give the textures that it draws with."""
        inspection, prefix = self.inspection, self.prefix
        faults = [
            inspection.records(f"{prefix}vertex").index(self.vertices, len(self.m2.vertices), "model vertex"),
            inspection.records(f"{prefix}index").index(self.indices, len(self.vertices), "vertex"),
            self._check_sections(bones),
        ]
        if len(self.bones) < len(self.vertices):
            message = f"it has {len(self.vertices):,} vertices, but bone indices for {len(self.bones):,}"
            inspection.report("wrong-count", message, where=f"{prefix}the header")
        elif not any(faults) and self.level < self.m2.view_count:
            self._check_section_contents()
        if len(self.indices) > MAX_INDICES and self.is_up_to_wrath:
            message = (
                f"it has {len(self.indices):,} indices, and sections start at no more than {MAX_INDICES:,}"
            )
            inspection.report("over-budget", message, where=f"{prefix}the header")
        if len(self.indices) and not len(self.batches):
            inspection.report("never-drawn", "it has triangles, but no batch", where=f"{prefix}the header")
        drawn = self._check_batches()
        inspection.confirm(self._read_as_drawn)
        return drawn

    def _read_as_drawn(self) -> None:
        view = checked_view(self.m2, self)
        # A skin of a further level of detail counts its vertices from a base that is not applied.
        if self.m2.version >= layouts.WRATH and self.level < min(self.m2.view_count, MAX_LEVELS):
            refuse_foreign(self.m2, view)

    def _check_sections(self, bones: int) -> bool:
        """Say whether any of their ranges is wrong."""
        rows, sections = self.sections, self.inspection.records(f"{self.prefix}section")
        sections.forbid("no-bones", rows["bones"] == 0, "it has 0 bones; it needs at least one")
        # With four levels, the client loads the second. The first is budgeted for more bones than any has.
        is_loaded = self.level == int(self.m2.view_count == MAX_LEVELS)
        if is_loaded and self.is_up_to_wrath:
            message = f"it has {{}} bones; the most is {MAX_SECTION_BONES}"
            sections.forbid("too-many", rows["bones"] > MAX_SECTION_BONES, message, rows["bones"])
        sections.index(rows["bone"], bones, "centre bone")
        sections.finite_fields(rows, "centre sphere", "odd-value")
        message = "it has {} indices, which is not a whole number of triangles"
        sections.forbid("odd-value", rows["length"] % 3 != 0, message, rows["length"])
        message = "its vertices have up to {} bones each; the most is 4"
        sections.forbid("odd-value", rows["influences"] > 4, message, rows["influences"])
        faults = [
            sections.span(rows["first_vertex"], rows["vertices"], len(self.vertices), "vertices"),
            sections.span(self.first_indices, rows["length"], len(self.indices), "indices"),
            sections.span(rows["first_bone"], rows["bones"], len(self.m2.bone_lookup), "bone lookup entries"),
        ]
        return any(faults) or not rows["bones"].all()

    def _check_section_contents(self) -> None:
        """A section's triangles must use its own vertices, and those its own bones."""
        rows, sections = self.sections, self.inspection.records(f"{self.prefix}section")
        if max(rows["length"].sum(), rows["vertices"].sum()) > MAX_MODEL_INDICES:  # their ranges can overlap
            raise UnsupportedError(f"its sections have over {MAX_MODEL_INDICES:,} indices, the limit")
        own = owners(rows["length"])
        used = self.indices[rows_in_spans(self.first_indices, rows["length"])]
        outside = (used - rows["first_vertex"][own]) >= rows["vertices"][own]  # unsigned, so below is above
        message = "a triangle uses vertex {}, which is not among the section's own"
        sections.picked(own).forbid("stray-vertex", outside, message, used)

        own, members = owners(rows["vertices"]), rows_in_spans(rows["first_vertex"], rows["vertices"])
        slots, vertices = self.bones[members], self.vertices[members]
        weighted = self.m2.vertices["blend_weight"][vertices] > 0
        counts = rows["bones"][own, None].repeat(4, axis=1)
        if not sections.picked(own).index(slots, counts, "section bone", weighted):
            found = self.m2.bone_lookup.take(rows["first_bone"][own, None] + slots, mode="clip")
            meant = self.m2.vertices["blend_indices"][vertices]
            message = "a vertex follows bone {} here, but bone {} in the model"
            sections.picked(own).forbid(
                "wrong-bone", weighted & (found & 0xFF != meant), message, found, meant
            )

    def _check_batches(self) -> set[int]:
        m2, rows, batches = self.m2, self.batches, self.inspection.records(f"{self.prefix}batch")
        counts = rows["textures"]
        batches.index(rows["section"], len(self.sections), "section")
        batches.optional_index(rows["color"], len(m2.colors), "colour")
        if not batches.index(rows["material"], len(m2.materials), "material"):
            used = np.unique(rows["material"])
            materials = self.model.records("material").picked(used)
            check_blends(self.model, m2, materials, m2.materials["blend"][used])
        batches.forbid("no-texture", counts == 0, "it has no texture")
        message = f"it has {{}} textures; the most is {MAX_BATCH_TEXTURES}"
        if batches.forbid("too-many", counts > MAX_BATCH_TEXTURES, message, counts):
            return set(range(len(m2.textures)))
        self._check_shaders()
        lookups = {"texture": m2.texture_lookup, "weight": m2.weight_lookup, "transform": m2.transform_lookup}
        if m2.version <= layouts.WRATH:  # later models have none
            lookups["coord"] = m2.coord_lookup
        for field, lookup in lookups.items():
            # Converters leave lookups that are too short for a batch's later textures.
            is_outside = batches.index(rows[field], len(lookup), f"{field} lookup entry", counts > 0)
            if not is_outside and field != "weight":
                batches.span(rows[field], counts, len(lookup), f"{field} lookup entries", "stale-index")
        weights = _entries(m2.weight_lookup, rows["weight"])
        batches.index(weights, len(m2.weights), "weight", (counts > 0) & (weights != NONE))
        places = rows_in_spans(rows["texture"], counts)
        textures = _entries(m2.texture_lookup, places)
        batches.picked(owners(counts)).index(
            textures, len(m2.textures), "texture", places < len(m2.texture_lookup)
        )
        return set(textures.tolist())

    def _check_shaders(self) -> None:
        """Before Wrath the stored id is junk. In Wrath it is a special id, or a place among the combiners."""
        m2, ids, batches = self.m2, self.batches["shader"], self.inspection.records(f"{self.prefix}batch")
        if m2.version < layouts.WRATH:
            return
        special = ids & m2_ids.SPECIAL > 0
        if special.any():
            known = [m2_ids.WRATH_NOT_DRAWN, *m2_ids.CLIENT_SPECIALS[made_for(m2)]]
            unknown = special & ~np.isin(ids, known)
            if m2.version == layouts.WRATH:
                batches.forbid("shader", unknown, "it has shader id {:#06x}, which Wrath lacks", ids)
            else:
                batches.forbid("not-checked", unknown, "it has shader id {:#06x}, which is not known", ids)
        if m2.version == layouts.WRATH and m2.flags & HAS_COMBINERS:
            batches.span(ids, self.batches["textures"] * ~special, len(m2.combiners), "combiners")


def _entries(lookup: Array, places: Array) -> Array:
    """The entries at these places, with NONE for a place past the end."""
    return np.append(lookup, NONE).take(places, mode="clip")
