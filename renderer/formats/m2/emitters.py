"""A model's particle emitters and ribbons, in one form for every version."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import IntEnum, IntFlag
from typing import Any, NamedTuple

import numpy as np

from renderer.arrays import Array
from renderer.errors import GxError
from renderer.formats.m2 import layouts
from renderer.formats.m2.arrays import check_indexes, record, table, tamed, text
from renderer.formats.m2.life_tracks import LifeTrack, old_cells, old_track, read_life_track
from renderer.formats.m2.model import M2
from renderer.gx.m2_materials import M2Blend
from renderer.limits import MAX_RIBBON_TEXTURES

Tell = Callable[[str], None]  # takes what the user should hear of
RIBBON_TRANSFORMS = 0x20000  # of the model's flags
WRATH_FLAGS = 0xFFFFF  # a converted file keeps the higher ones, which no longer describe its record
SPECK = 0.06  # a particle with a smaller half-size than this, in yards, can hardly be seen
_EXPT = np.dtype([("z_source", "<f4"), ("color", "<f4"), ("alpha", "<f4")])
_EXP2 = np.dtype([*_EXPT.descr, ("cutoff", layouts.LIFE_TRACK)])


class Flag(IntFlag):
    """The flags of an emitter that change the picture."""

    UNLIT = 0x1
    SORTED = 0x2
    ALONG_VELOCITY = 0x4
    UNFOGGED = 0x8
    LOCAL = 0x10
    SCALED = 0x20
    INHERITS_VELOCITY = 0x40
    DIES_LEAVING = 0x80
    RISES = 0x100
    SPINS_BOTH_WAYS = 0x200
    GROWING_TAIL = 0x400
    FLAT = 0x1000
    FOLLOWS = 0x4000
    BURSTS = 0x8000
    RANDOM_CELL = 0x10000
    HEAD = 0x20000
    TAIL = 0x40000
    VARIES_X_AND_Y = 0x80000
    REFRACTS = 0x100000
    CELL_OFFSET = 0x200000
    COMPRESSED_GRAVITY = 0x800000
    SPINS_ABOUT_EDGE = 0x8000000
    MULTI_TEXTURE = 0x10000000
    ALPHA_TIMES_4 = 0x20000000
    THREE_COLORS = 0x40000000


class EmitterType(IntEnum):
    """Where particles are born. How a client emits from bones is not known."""

    PLANE = 1
    SPHERE = 2
    SPLINE = 3
    BONE = 4


class LifeTracks(NamedTuple):
    """What changes over a particle's life. Colours run to 1, and a cell is its value rounded down."""

    color: LifeTrack
    alpha: LifeTrack
    size: LifeTrack  # half the width and half the height
    head_cell: LifeTrack
    tail_cell: LifeTrack


@dataclass(frozen=True, eq=False)
class Emitter:
    """One source of particles. `fields` is its record, for what needs no decoding."""

    number: int
    fields: Any  # as `layouts` names them; those that its version lacks are 0
    tracks: Array  # the record as a table of one row, whose tracks `read_keys` takes
    late: bool  # whether the record is of the kind that Cataclysm brought
    flags: Flag
    type: int
    textures: list[int]
    grid: tuple[int, int]  # the texture's columns and rows of cells
    life_tracks: LifeTracks
    twinkle: tuple[float, ...]  # speed, share of the time shown, least scale and greatest scale
    spline: Array
    scroll: Array  # (mean or range, second or third texture, u or v), in textures a second
    model: str  # the name of the model that each particle is, if any
    child_model: str  # the name of the model whose emitters each particle carries
    z_source: float | None  # in place of the track
    multipliers: tuple[float, float]  # of the fragment's colour and alpha
    cutoff: LifeTrack  # the least alpha that a texel needs to be drawn
    geoset: int  # it is shown only with this geoset, or always for 0
    constants: Mapping[str, float] = field(default_factory=dict)  # values that take the place of some tracks


@dataclass(frozen=True, eq=False)
class Ribbon:
    """A strip that a bone leaves behind. `fields` and `tracks` are as an emitter's."""

    number: int
    fields: Any
    tracks: Array
    layers: list[tuple[int, int]]  # a texture and its material, for each time that the strip is drawn
    grid: tuple[int, int]
    transform: int | None  # of the model's texture transforms


def read_emitters(m2: M2, tell: Tell | None = None) -> list[Emitter]:
    """The model's emitters. A damaged one is an error, or with `tell` it is left out and told of."""
    emitters = []
    for number, fields in enumerate(_numbers(m2.particles, layouts.layouts(layouts.NEWEST).late_emitter)):
        with reading(f"emitter {number}", tell):
            emitters.append(_emitter(m2, number, fields))
    return emitters


def read_ribbons(m2: M2, tell: Tell | None = None) -> list[Ribbon]:
    """The model's ribbons. A damaged one is treated as in `read_emitters`."""
    ribbons = []
    for number, fields in enumerate(_numbers(m2.ribbons, layouts.layouts(layouts.NEWEST).ribbon)):
        with reading(f"ribbon {number}", tell):
            ribbons.append(_ribbon(m2, number, fields))
    return ribbons


@contextmanager
def reading(effect: str, tell: Tell | None) -> Iterator[None]:
    """Name the effect in a GxError raised inside. With `tell`, the rest of the model can still be drawn."""
    try:
        yield
    except GxError as error:
        if not tell:
            raise type(error)(f"{effect}: {error.text}", error.file) from None
        tell(f"{effect} is not drawn: {error.text}")


def _numbers(records: Array, newest: layouts.Record) -> Array:
    """The plain numbers of the records in the newest layout, with no float infinite or absurd."""
    fields = np.zeros(len(records), newest)
    if not len(records):  # as in most models
        return fields
    for name in set(newest.names or ()) & set(records.dtype.names or ()):
        if newest[name].names is None:
            is_float = newest[name].base.kind == "f"
            fields[name] = tamed(records[name]) if is_float else records[name]
    return fields


def _ribbon(m2: M2, number: int, fields: Any) -> Ribbon:
    textures, materials = (
        table(m2.data, m2.ribbons[number][name], "<u2", name, MAX_RIBBON_TEXTURES)
        for name in ("textures", "materials")
    )
    check_indexes(materials, len(m2.materials), "it has material", "materials")
    place, transform = int(fields["transform"]), None
    if m2.flags & RIBBON_TRANSFORMS and m2.numbers and 0 <= place < len(m2.transform_lookup):
        transform = found if (found := int(m2.transform_lookup[place])) < len(m2.transforms) else None
    layers = list(zip(textures.tolist(), materials.tolist(), strict=False))
    grid = max(int(fields["columns"]), 1), max(int(fields["rows"]), 1)
    return Ribbon(number, fields, m2.ribbons[number : number + 1], layers, grid, transform)


def _emitter(m2: M2, number: int, fields: Any) -> Emitter:
    stored, old = m2.particles[number], m2.version < layouts.WRATH
    late = "scroll" in stored.dtype.names
    flags = Flag(int(fields["flags"]) if late else int(fields["flags"]) & WRATH_FLAGS)
    if fields["blend"] >= len(M2Blend):
        raise GxError(f"it has blend mode {fields['blend']}; the modes are 0 to 7")
    twinkle = fields["twinkle"].tolist()
    if old:
        quads = {1: Flag.TAIL, 2: Flag.HEAD | Flag.TAIL}.get(int(stored["quads"]), Flag.HEAD)
        flags = Flag(int(flags) & ~int(Flag.HEAD | Flag.TAIL)) | quads
        # These clients scale only where there is a range to choose from. But a file that was converted from a
        # later client can have specks that rely on the scale.
        if twinkle[2] == twinkle[3] and not (twinkle[2] > 1 and stored["sizes"].max() < SPECK):
            twinkle[2:] = 1.0, 1.0
        if m2.version < layouts.BURNING_CRUSADE and fields["spin"] < 0:
            flags |= Flag.SPINS_BOTH_WAYS
    texture, grid = int(fields["texture"]), (int(fields["columns"]), int(fields["rows"]))
    scroll = np.array([fields["scroll"], fields["scroll_range"]])
    extra = _extra(m2, number)
    textures = [texture >> shift & 31 for shift in (0, 5, 10)] if Flag.MULTI_TEXTURE in flags else [texture]
    color, alpha = (1.0 if extra is None else float(tamed(extra[name])) for name in ("color", "alpha"))
    return Emitter(
        number,
        fields,
        m2.particles[number : number + 1],
        late,
        flags,
        type=int(stored["shape"] or (old and stored["wide_shape"])),
        textures=textures,
        grid=grid if all(count.bit_count() == 1 for count in grid) else (1, 1),
        life_tracks=_old_life_tracks(stored) if old else _life_tracks(m2.data, stored),
        twinkle=tuple(twinkle),
        spline=tamed(table(m2.data, stored["spline"], ("<f4", 3), "spline points")),
        scroll=np.where(scroll & 0x8000, -1, 1) * (scroll & 0x7FFF) / 512,
        model=_name(m2, stored["model"], b"GPID", number),
        child_model=_name(m2, stored["child_model"], b"RPID", number),
        z_source=None if extra is None else float(tamed(extra["z_source"])),
        multipliers=(color, alpha),
        cutoff=_cutoff(m2, extra),
        geoset=int(_entry(m2, b"PGD1", "<u2", number, listed=True) or 0),
    )


def _life_tracks(data: bytes, stored: Any) -> LifeTracks:
    color, alpha, size, head, tail = (read_life_track(data, stored, name) for name in LifeTracks._fields)
    return LifeTracks(color, alpha, size, head.raised(0.5), tail.raised(0.5))


def _old_life_tracks(stored: Any) -> LifeTracks:
    midpoint, bgra = float(tamed(stored["midpoint"]).clip(0, 1)), stored["colors"] / 255
    return LifeTracks(
        old_track(midpoint, bgra[:, 2::-1]),
        old_track(midpoint, bgra[:, 3:]),
        old_track(midpoint, tamed(stored["sizes"])[:, None].repeat(2, axis=1)),
        old_cells(midpoint, stored["head_cells"].tolist()),
        old_cells(midpoint, [(first, last, 1) for first, last in stored["tail_cells"].tolist()]),
    )


def _entry(m2: M2, tag: bytes, dtype: Any, number: int, listed: bool = False) -> Any:
    """An emitter's entry in a chunk, or None. A `listed` chunk starts with their count and offset."""
    if not (body := m2.chunks.get(tag)):
        return None
    what = f"entries of chunk {tag.decode()}"
    where = record(body, 0, layouts.ARRAY, what) if listed else (len(body) // np.dtype(dtype).itemsize, 0)
    entries = table(body, where, dtype, what)
    return entries[number] if number < len(entries) else None


def _extra(m2: M2, number: int) -> Any:
    newer = _entry(m2, b"EXP2", _EXP2, number, listed=True)
    return _entry(m2, b"EXPT", _EXPT, number) if newer is None else newer


def _cutoff(m2: M2, extra: Any) -> LifeTrack:
    if extra is None or extra.dtype != _EXP2:
        extra = np.zeros(1, _EXP2)[0]  # a track without keys
    return read_life_track(m2.chunks.get(b"EXP2", b""), extra, "cutoff")


def _name(m2: M2, where: Any, tag: bytes, number: int) -> str:
    file = _entry(m2, tag, "<u4", number)
    return f"{file}.m2" if file else text(m2.data, where, "letters of a particle model's name")
