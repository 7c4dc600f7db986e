"""Checking a model, with its skeleton, its skins and its .anim files."""

from collections import defaultdict
from collections.abc import Iterator

from renderer.errors import GxError, collecting_warnings
from renderer.files.file import File
from renderer.formats.m2.emitters import read_emitters, read_ribbons
from renderer.formats.m2.extents import check_shadow_batches, check_undrawn, key_extents
from renderer.formats.m2.layouts import WRATH
from renderer.formats.m2.model import M2
from renderer.formats.m2.tracks import read_anim
from renderer.formats.m2.view import View, inner_view, read_skin
from renderer.formats.signatures import HEAD_BYTES, LFS_POINTER, refuse_not_drawn
from renderer.game.model.loading import client_of, open_m2
from renderer.game.model.search import anim_name, find_anim
from renderer.game.model.shader_ids import shadings
from renderer.gx.client import Client
from renderer.gx.m2_materials import M2Blend
from renderer.lint.displays import check_displays_of
from renderer.lint.inspection import Inspection, title

MAX_LEVELS = 4  # of detail, each a view


def check_model(inspection: Inspection) -> None:
    """Report what is wrong with the model."""
    search = inspection.search
    refuse_not_drawn(search.file.read(HEAD_BYTES))
    with collecting_warnings(lambda _: None):  # a missing skeleton becomes a finding below
        m2 = open_m2(search)
    _check_version(inspection, m2)
    if _has_skeleton(inspection, m2):
        with inspection.reading():
            _check_keys(inspection, m2)
    with inspection.reading():
        check_undrawn(m2)
    views = list(_views(inspection, m2))
    drawn = set().union(*(_check_batches(inspection, m2, view) for view in views))
    with inspection.reading():
        drawn |= _check_effects(inspection, m2)
    if not views and len(m2.vertices):  # with no skin to tell, any texture may be drawn with
        drawn |= set(range(len(m2.textures)))
    _check_textures(inspection, m2, drawn)
    check_displays_of(inspection, {m2.textures[slot].type for slot in drawn if slot < len(m2.textures)})


def _check_version(inspection: Inspection, m2: M2) -> None:
    own, client = client_of(m2), inspection.target.client
    what = f"it is of version {m2.version}" + (", in chunks (MD21)" if m2.numbers else "")
    inspection.needs_client(own, what)
    if client is not None and m2.version < WRATH:
        inspection.report("version", f"{what}, from before Wrath; {title(client)} cannot read that")
    elif client is not None and client is not own and m2.version == WRATH:
        inspection.report("old-version", f"{what}, which is Wrath's and not {title(client)}'s")


def _has_skeleton(inspection: Inspection, m2: M2) -> bool:
    """Whether its bones were found. Those that are inside the model have the model's own bytes."""
    if m2.numbers and m2.numbers.skeleton and m2.rig.bone_timeline.data is m2.data:
        name = f"{inspection.search.file.stem}.skel"
        inspection.lacks_part("missing-skeleton", name, "its skeleton", m2.numbers.skeleton)
        return False
    if m2.rig.parent and not m2.parent:
        inspection.lacks_part(
            "missing-skeleton", f"{m2.rig.parent}.skel", "its skeleton's parent", m2.rig.parent
        )
    return True


def _check_keys(inspection: Inspection, m2: M2) -> None:
    needed: defaultdict[File, dict[bytes, int]] = defaultdict(dict)  # bytes, by the chunk that has them
    for timeline, inside, outside in key_extents(m2):
        _check_length(inside, timeline.data)
        for number, end in outside.items():
            if file := find_anim(timeline, inspection.search, number):
                needed[file][timeline.anim_chunk] = max(end, needed[file].get(timeline.anim_chunk, 0))
            else:
                id = timeline.anim_files.get(timeline.sequences[number][:2], 0)
                name = anim_name(timeline, inspection.search, number)
                inspection.lacks_part("missing-anim", name, "the file of an animation", id)
    for file, ends in needed.items():
        with inspection.at(file).reading():
            data = file.read()
            _refuse_pointer(data)
            for chunk, end in ends.items():
                _check_length(end, read_anim(data, chunk))


def _refuse_pointer(data: bytes) -> None:
    """A checkout without Git LFS is the commonest way for a file to go bad in CI."""
    if data.startswith(LFS_POINTER):
        refuse_not_drawn(data)


def _check_length(end: int, data: bytes) -> None:
    if end > len(data):
        raise GxError(
            f"damaged or cut short: the keys end at byte {end:,}, but there are {len(data):,} bytes"
        )


def _views(inspection: Inspection, m2: M2) -> Iterator[View]:
    """The view of each level of detail that can be read."""
    search, ids = inspection.search, m2.numbers.skins if m2.numbers else []
    if not m2.view_count and len(m2.vertices):
        inspection.report("damaged", "it has vertices, but no level of detail to draw them")
    count = min(m2.view_count, MAX_LEVELS)
    names = [f"{search.file.stem}{level:02}.skin" for level in range(count)]
    names += [f"{search.file.stem}_lod{n:02}.skin" for n, id in enumerate(ids[count:][:MAX_LEVELS], 1) if id]
    for level, name in enumerate(names):
        id = ids[level] if level < len(ids) else 0
        if m2.version < WRATH:
            with inspection.reading():
                yield inner_view(m2, level)
        elif file := search.beside([name]) or search.by_id(id, ".skin"):
            with inspection.at(file).reading():
                _refuse_pointer(data := file.read())
                yield read_skin(m2, data, lod=level >= count)
                check_shadow_batches(m2, data)
        else:
            inspection.lacks_part("missing-skin", name, f"its skin of level {level}", id)


def _check_batches(inspection: Inspection, m2: M2, view: View) -> set[int]:
    """Check their blend modes and shaders, and give the texture slots that they draw with."""
    slots: set[int] = set()
    for material in sorted({batch.material for batch in view.batches}):
        _check_blend(inspection, m2, int(m2.materials["blend"][material]), f"material {material}")
    for shading in shadings(m2, view.batches, client_of(m2)):
        slots.update(shading.slots)
        if shading.drawn and not shading.known:
            if shading.client is Client.WRATH:
                inspection.report("shader", f"a batch has shader id {shading.id:#06x}, which Wrath lacks")
            else:
                inspection.report(
                    "not-checked", f"a batch has shader id {shading.id:#06x}, which is not known"
                )
    return slots


def _check_blend(inspection: Inspection, m2: M2, mode: int, owner: str) -> None:
    client = inspection.client(client_of(m2))
    if mode >= len(M2Blend):
        inspection.report("blend-mode", f"{owner} has blend mode {mode}, which no client has")
    elif M2Blend(mode).row.blend not in client.blends:
        message = f"{owner} has blend mode {mode} ({M2Blend(mode).name}), which {title(client)} lacks"
        inspection.report("blend-mode", message)


def _check_effects(inspection: Inspection, m2: M2) -> set[int]:
    """Check the emitters and ribbons, and give the texture slots that they draw with."""
    slots: set[int] = set()
    for emitter in read_emitters(m2) if len(m2.particles) else ():
        owner = f"emitter {emitter.number}"
        _check_blend(inspection, m2, int(emitter.fields["blend"]), owner)
        slots.update(emitter.textures)
        for name in filter(None, (emitter.model, emitter.child_model)):
            id = name.removesuffix(".m2")
            inspection.needs(
                int(id) if id.isdecimal() else name, ".m2", "missing-model", "a particle's model"
            )
    for ribbon in read_ribbons(m2) if len(m2.ribbons) else ():
        for slot, material in ribbon.layers:
            _check_blend(inspection, m2, int(m2.materials["blend"][material]), f"material {material}")
            slots.add(slot)
    return slots


def _check_textures(inspection: Inspection, m2: M2, drawn: set[int]) -> None:
    ids = dict(enumerate(m2.numbers.textures if m2.numbers else ()))
    if (highest := max(drawn, default=-1)) >= len(m2.textures):
        inspection.report("bad-index", f"it draws with texture {highest}, but has {len(m2.textures)}")
    for number, slot in enumerate(m2.textures):
        if not slot.type and slot.name:
            inspection.needs_texture(ids.get(number) or slot.name, drawn=number in drawn)
        elif not slot.type and number in drawn:
            inspection.report("unnamed", f"texture {number} has no name, and the game does not supply it")
