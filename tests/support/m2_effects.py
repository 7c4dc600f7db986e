"""Builders of emitter and ribbon records, for `M2File`. They share no code with the reader."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tests.support.blp_files import bgra_blp
from tests.support.m2_files import M2File, Track, busy, constant

LifeKeys = Sequence[tuple[float, Any]]  # a share of life, and a value

UNLIT, SORTED, ALONG_VELOCITY, UNFOGGED, LOCAL, SCALED, INHERITS, DIES_LEAVING = (1 << n for n in range(8))
RISES, BOTH_WAYS, GROWING_TAIL, FLAT, FOLLOWS, BURSTS = 0x100, 0x200, 0x400, 0x1000, 0x4000, 0x8000
RANDOM_CELL, HEAD, TAIL, VARIES_X_AND_Y, REFRACTS = 0x10000, 0x20000, 0x40000, 0x80000, 0x100000
COMPRESSED, ABOUT_EDGE, MULTI_TEXTURE = 0x800000, 0x8000000, 0x10000000
PLANE, SPHERE, SPLINE = 1, 2, 3


class _Record:
    def __init__(self, file: M2File, old_size: int, size: int) -> None:
        self.file, self.old = file, file.version < 264
        self.data = bytearray(old_size if self.old else size)

    def put(self, old_at: int | None, new_at: int | None, body: bytes) -> None:
        if (at := old_at if self.old else new_at) is not None:
            self.data[at : at + len(body)] = body

    def pack(self, old_at: int | None, new_at: int | None, code: str, *values: Any) -> None:
        self.put(old_at, new_at, struct.pack(f"<{code}", *values))

    def track(self, old_at: int, new_at: int, value: Any, code: str = "f") -> None:
        track = value if value is None or isinstance(value, Track) else constant(value)
        self.put(old_at, new_at, self.file._track(track, code))

    def life(self, at: int, keys: LifeKeys, code: str, unit: float = 1) -> None:
        heap, values = self.file._heap, [np.multiply(value, unit) for _, value in keys]
        values = values if "f" in code else [round(value) for value in values]
        self.put(None, at, heap.of("h", [round(time * 32767) for time, _ in keys]) + heap.of(code, values))


@dataclass
class Emitter:
    """A track is a Track or a constant. Before Wrath, colour, alpha and size need three keys or one."""

    flags: int = UNLIT | HEAD
    shape: int = PLANE
    blend: int = 4
    bone: int = 0
    position: Sequence[float] = (0, 0, 0)
    texture: int = 0
    priority: int = 0
    rows: int = 1
    columns: int = 1
    speed: Any = 0.0
    speed_variation: Any = 0.0
    vertical: Any = 0.0
    horizontal: Any = 0.0
    gravity: Any = 0.0  # compressed, it is (x, y, z) as stored
    life: Any = 1.0
    life_variation: float = 0.0
    rate: Any = 10.0
    a: Any = 0.0
    b: Any = 0.0
    z_source: Any = 0.0
    enabled: Track | None = None
    color: LifeKeys = ((0, (1, 1, 1)),)
    alpha: LifeKeys = ((0, 1),)
    size: LifeKeys = ((0, (0.1, 0.1)),)
    size_variation: Sequence[float] = (0, 0)
    head_cell: LifeKeys = ()
    tail_cell: LifeKeys = ()
    old_head_cells: Sequence[int] = (0, 0, 1, 0, 0, 1)
    old_tail_cells: Sequence[int] = (0, 0, 0, 0)
    tail_length: float = 0.0
    twinkle: Sequence[float] = (0, 1, 1, 1)
    inheritance: float = 0.0
    drag: float = 0.0
    angle: Sequence[float] = (0, 0)  # and its variation
    spin: Sequence[float] = (0, 0)
    tumble: Sequence[float] = (0,) * 6
    wind: Sequence[float] = (0, 0, 0, 0)  # and the age at which it stops
    follow: Sequence[float] = (0, 0, 0, 0)
    spline: Sequence[Sequence[float]] = ()
    color_index: int = 0
    texture_scales: Sequence[int] = (32, 32)
    scroll: Sequence[int] = (0,) * 8
    model: str = ""
    child_model: str = ""

    def record(self, file: M2File) -> bytes:
        late, heap = file.version >= 272, file._heap
        out = _Record(file, 504, 492 if late else 476)
        flags = self.flags & ~(HEAD | TAIL) if out.old else self.flags
        out.pack(0, 0, "iI3f2H", -1, flags, *self.position, self.bone, self.texture)
        out.put(0x18, 0x18, heap.text(self.model) + heap.text(self.child_model))
        out.pack(0x28, None, "3H", self.blend, self.shape, max((self.flags >> 17 & 3) - 1, 0))
        out.pack(None, 0x28, "2BH2B", self.blend, self.shape, self.color_index, *self.texture_scales)
        out.pack(0x2E, 0x2E, "h2H", self.priority, self.rows, self.columns)
        for n, value in enumerate([self.speed, self.speed_variation, self.vertical, self.horizontal]):
            out.track(0x34 + 28 * n, 0x34 + 20 * n, value)
        out.track(0xA4, 0x84, self.gravity, "2bh" if late and self.flags & COMPRESSED else "f")
        out.track(0xC0, 0x98, self.life)
        out.pack(None, 0xAC, "f", self.life_variation)
        out.track(0xDC, 0xB0, self.rate)
        for n, value in enumerate([self.a, self.b, self.z_source]):
            out.track(0xF8 + 28 * n, 0xC8 + 20 * n, value)
        self._old_look(out) if out.old else self._look(out)
        out.pack(0x17C, 0x15C, "7f", self.tail_length, *self.twinkle, self.inheritance, self.drag)
        out.pack(0x198, None, "f", self.spin[0])
        out.pack(None, 0x178, "4f", *self.angle, *self.spin)
        out.pack(0x19C, 0x188, "14f", *self.tumble, *self.wind, *self.follow)
        out.put(0x1D4, 0x1C0, heap.of("3f", self.spline))
        out.track(0x1DC, 0x1C8, self.enabled, "B")
        out.pack(None, 0x1DC if late else None, "8H", *self.scroll)
        return bytes(out.data)

    def _look(self, out: _Record) -> None:
        out.life(0x104, self.color, "3f", 255)
        out.life(0x114, self.alpha, "h", 32767)
        out.life(0x124, self.size, "2f")
        out.pack(None, 0x134, "2f", *self.size_variation)
        out.life(0x13C, self.head_cell, "H")
        out.life(0x14C, self.tail_cell, "H")

    def _old_look(self, out: _Record) -> None:
        colors, alphas, sizes = ([*keys, *keys, *keys][:3] for keys in (self.color, self.alpha, self.size))
        out.pack(0x14C, None, "f", max(colors[1][0], alphas[1][0], sizes[1][0]) or 0.5)
        for n in range(3):
            bgra = [round(255 * part) for part in (*colors[n][1][::-1], alphas[n][1])]
            out.pack(0x150 + 4 * n, None, "4B", *bgra)
            out.pack(0x15C + 4 * n, None, "f", sizes[n][1][0])
        out.pack(0x168, None, "10H", *self.old_head_cells, *self.old_tail_cells)


@dataclass
class Ribbon:
    """`materials` index those of the model's layers."""

    bone: int = 0
    position: Sequence[float] = (0, 0, 0)
    textures: Sequence[int] = (0,)
    materials: Sequence[int] = (0,)
    color: Any = None
    alpha: Any = None
    above: Any = 0.25
    below: Any = 0.25
    rate: float = 20.0
    life: float = 0.5
    gravity: float = 0.0
    rows: int = 1
    columns: int = 1
    cell: Any = None
    enabled: Track | None = None
    priority: int = 0
    transform: int = -1  # a place in the model's lookup

    def record(self, file: M2File) -> bytes:
        out = _Record(file, 220, 176)
        out.pack(0, 0, "iI3f", -1, self.bone, *self.position)
        out.put(0x14, 0x14, file._heap.of("H", self.textures) + file._heap.of("H", self.materials))
        out.track(0x24, 0x24, self.color, "3f")
        out.track(0x40, 0x38, self.alpha, "h")
        out.track(0x5C, 0x4C, self.above)
        out.track(0x78, 0x60, self.below)
        out.pack(0x94, 0x74, "3f2H", self.rate, self.life, self.gravity, self.rows, self.columns)
        out.track(0xA4, 0x84, self.cell, "H")
        out.track(0xC0, 0x98, self.enabled, "B")
        out.pack(None, 0xAC, "hbb", self.priority, 0, self.transform)
        return bytes(out.data)


def samples() -> list[dict[str, bytes]]:
    """Small valid models with some of every effect. Each is its files by name, with `model.m2` first."""
    pulse = Track([(0, 5.0), (300, 20.0), (1000, 5.0)])
    switch = Track([(0, 1), (200, 0)], smooth=False, loop=0)
    common: dict[str, Any] = {
        "speed": 1,
        "a": 0.5,
        "b": 1,
        "vertical": 1,
        "horizontal": 3,
        "gravity": 1,
        "drag": 1,
    }
    emitters = [
        Emitter(HEAD | TAIL | SORTED | FOLLOWS, blend=2, bone=1, rate=pulse, follow=(0, 0, 2, 1), **common),
        Emitter(
            HEAD | DIES_LEAVING | BURSTS, SPHERE, bone=2, enabled=switch, child_model="spark.m2", **common
        ),
        Emitter(HEAD | LOCAL | MULTI_TEXTURE, SPLINE, spline=[(n, 0, 0) for n in range(4)], **common),
        Emitter(model="spark.m2", rate=3, tumble=(0, 0, 0, 1, 1, 1), **common),
    ]
    spark = M2File(emitters=[Emitter()]).files("spark")
    picture = bgra_blp(np.full((2, 2, 4), 200, np.uint8))
    textures = dict.fromkeys(["A.blp", "Glow.blp", "modelSkin.blp"], picture)
    ribbons = [Ribbon(bone=1, above=pulse, enabled=switch)]
    models = (replace(busy(version), emitters=emitters, ribbons=ribbons) for version in (256, 264, 272))
    return [model.files() | spark | textures for model in models]
