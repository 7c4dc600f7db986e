"""Builders of M2, skin and anim files. They share no code with the reader, and a benchmark uses them too."""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from tests.support.blp_files import bgra_blp

VERSIONS = (256, 260, 264, 272, 274)
NONE = 0xFFFF
GAP = 5000  # between sequences on the shared timeline of the old versions

Keys = Sequence[tuple[int, Any]]


@dataclass
class Track:
    """`keys` is (milliseconds, value) pairs for the first sequence, or such lists by sequence number."""

    keys: Keys | dict[int, Keys] = ()
    smooth: bool = True
    loop: int = -1


def constant(value: Any) -> Track:
    return Track([(0, value)])


@dataclass
class Bone:
    parent: int = -1
    pivot: Sequence[float] = (0, 0, 0)
    flags: int = 0x200
    translation: Track | None = None
    rotation: Track | None = None
    scale: Track | None = None
    key_bone: int = -1


@dataclass
class Clip:
    id: int = 0
    duration: int = 1000
    variation: int = 0
    external: bool = False
    alias: int | None = None
    own_keys: bool = False  # of an alias


@dataclass
class Point:
    """An attachment point."""

    id: int
    bone: int = 0
    position: Sequence[float] = (0, 0, 0)
    shown: Track | None = None


@dataclass
class Layer:
    """One batch, with a material and lookup entries of its own."""

    textures: Sequence[int] = (0,)
    blend: int = 0
    flags: int = 0x1  # unlit
    shader: int = 0
    coords: Sequence[int] = (0, 0, 0)
    transforms: Sequence[int] = (NONE,) * 4
    color: int = NONE
    weight: int = NONE
    priority: int = 0
    layer: int = 0
    later_weights: Sequence[int] = ()  # of the textures after the first
    batch_flags: int = 0x10
    material: int | None = None  # that of an earlier batch, in place of its own

    @property
    def weights(self) -> Sequence[int]:
        return [self.weight, *self.later_weights, NONE, NONE, NONE]


@dataclass
class Quad:
    """One section: a square that faces +X. Seen from there, u runs to the right and v down."""

    layers: Sequence[Layer] = field(default_factory=lambda: [Layer()])
    centre: Sequence[float] = (0, 0, 0)
    half: float = 1.0
    bone: int = 0
    geoset: int = 0
    normal: Sequence[float] = (1, 0, 0)
    uv_scale: float = 1.0
    second_uv: Sequence[float] = (0, 0)  # of every corner
    copies: int = 1  # of its two triangles


class _Heap:
    def __init__(self, reserved: int) -> None:
        self.data = bytearray(reserved)

    def array(self, items: Sequence[bytes]) -> bytes:
        offset = len(self.data) if items else 0
        self.data += b"".join(items)
        self.data += bytes(-len(self.data) % 16)
        return struct.pack("<2I", len(items), offset)

    def of(self, code: str, values: Sequence[Any]) -> bytes:
        return self.array([struct.pack(f"<{code}", *np.ravel(value).tolist()) for value in values])

    def text(self, text: str) -> bytes:
        return self.of("B", list(text.encode() + b"\0")) if text else bytes(8)


@dataclass
class M2File:
    version: int = 264
    quads: Sequence[Quad] = field(default_factory=lambda: [Quad()])
    textures: Sequence[tuple[int, int, str]] = ((0, 0, "Textures\\A.blp"),)  # type, flags, name
    bones: Sequence[Bone] = field(default_factory=lambda: [Bone()])
    clips: Sequence[Clip] = field(default_factory=lambda: [Clip()])
    loops: Sequence[int] = ()
    colors: Sequence[tuple[Track | None, Track | None]] = ()  # colour, alpha
    weights: Sequence[Track] = ()
    transforms: Sequence[Bone] = ()  # their three tracks
    combiners: Sequence[int] | None = None
    cameras: Sequence[tuple[int, float, Sequence[float], Sequence[float]]] = ()  # type, fov, eye, target
    lights: Sequence[tuple[int, int, Sequence[float], Sequence[float], Sequence[float]]] = ()
    # A light is type, bone, position, ambient, diffuse. Emitters and ribbons are those of m2_effects.py.
    emitters: Sequence[Any] = ()
    ribbons: Sequence[Any] = ()
    attachments: Sequence[Point] = ()
    key_bones: Sequence[int] = ()  # the lookup: a bone for each id
    box: Sequence[float] = (0,) * 6  # the header's low and high corner
    chunked: bool = False  # texture n is then 100 + n, the skin 200 and the anim of sequence n 300 + n

    def write(self, folder: Path, stem: str = "model") -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        for name, data in self.files(stem).items():
            (folder / name).write_bytes(data)
        return folder / f"{stem}.m2"

    def files(self, stem: str = "model") -> dict[str, bytes]:
        """By name, the .m2 first."""
        self._old, self._heap = self.version < 264, _Heap(352)
        self._anims = {n: _Heap(16) for n, clip in enumerate(self.clips) if clip.external and not self._old}
        header = self._header()
        self._heap.data[: len(header)] = header
        model, skin = bytes(self._heap.data), _Heap(64)
        skin.data[:48] = b"SKIN" + self._view(skin)
        if self.chunked:
            return self._chunked(stem, model, bytes(skin.data))
        files = {f"{stem}.m2": model} | ({} if self._old else {f"{stem}00.skin": bytes(skin.data)})
        for n, heap in self._anims.items():
            files[f"{stem}{self.clips[n].id:04}-{self.clips[n].variation:02}.anim"] = bytes(heap.data)
        return files

    def _chunked(self, stem: str, model: bytes, skin: bytes) -> dict[str, bytes]:
        def chunk(tag: bytes, body: bytes) -> bytes:
            return tag + struct.pack("<I", len(body)) + body

        numbers = [struct.pack("<I", 0 if slot[0] else 100 + n) for n, slot in enumerate(self.textures)]
        anims = [struct.pack("<2HI", self.clips[n].id, self.clips[n].variation, 300 + n) for n in self._anims]
        model = chunk(b"MD21", model) + chunk(b"SFID", struct.pack("<I", 200))
        model += chunk(b"AFID", b"".join(anims)) + chunk(b"TXID", b"".join(numbers))
        outside = {f"{300 + n}.anim": chunk(b"AFM2", bytes(heap.data)) for n, heap in self._anims.items()}
        return {f"{stem}.m2": model, "200.skin": skin, **outside}

    def _header(self) -> bytes:
        heap, nothing, old = self._heap, bytes(8), self._old
        layers = [layer for quad in self.quads for layer in quad.layers]

        def lookup(name: str) -> bytes:
            return heap.of("H", [n for layer in layers for n in [*getattr(layer, name), 0, 0, 0, 0][:4]])

        slots = [struct.pack("<2I", *t[:2]) + heap.text("" if self.chunked else t[2]) for t in self.textures]
        return b"".join([
            b"MD20" + struct.pack("<I", self.version) + heap.text("Built"),
            struct.pack("<I", 0 if self.combiners is None else 8),
            heap.of("I", self.loops),
            heap.array([self._sequence(n, clip) for n, clip in enumerate(self.clips)]),
            nothing * (1 + old),
            heap.array([self._bone(bone) for bone in self.bones]) + heap.of("h", self.key_bones),
            heap.array([vertex for quad in self.quads for vertex in _vertices(quad)]),
            heap.array([self._view(heap)]) if old else struct.pack("<I", 1),
            heap.array([self._track(rgb, "3f") + self._track(alpha, "h") for rgb, alpha in self.colors]),
            heap.array(slots),
            heap.array([self._track(weight, "h") for weight in self.weights]) + nothing * old,
            heap.array([self._movement(each, "4f") for each in self.transforms]) + nothing,
            heap.of("2H", [(layer.flags, layer.blend) for layer in layers]),
            heap.of("H", [quad.bone for quad in self.quads]),
            lookup("textures") + lookup("coords"),
            lookup("weights") + lookup("transforms"),
            struct.pack("<6f32x", *self.box) + nothing * 3 + self._attachments() + nothing,
            heap.array([self._light(*light) for light in self.lights]),
            heap.array([self._camera(*camera) for camera in self.cameras]) + nothing,
            heap.array([ribbon.record(self) for ribbon in self.ribbons]),
            heap.array([emitter.record(self) for emitter in self.emitters]),
            heap.of("H", self.combiners or ()),
        ])  # fmt: skip

    def _start(self, number: int) -> int:
        return sum(clip.duration + GAP for clip in self.clips[:number]) + GAP

    def _sequence(self, number: int, clip: Clip) -> bytes:
        times = (self._start(number), self._start(number) + clip.duration) if self._old else (clip.duration,)
        flags = 0x40 | 0x20 * clip.own_keys if clip.alias is not None else 0 if clip.external else 0x20
        head = struct.pack(f"<2H{len(times)}IfI", clip.id, clip.variation, *times, 0, flags)
        return head + bytes(44) + struct.pack("<hH", -1, number if clip.alias is None else clip.alias)

    def _bone(self, bone: Bone) -> bytes:
        head = struct.pack("<iIhH", bone.key_bone, bone.flags, bone.parent, 0) + bytes(
            4 * (self.version >= 260)
        )
        return head + self._movement(bone, "4h" if self.version >= 260 else "4f") + _floats(bone.pivot)

    def _attachments(self) -> bytes:
        """The records and their lookup."""
        points, places = self.attachments, {point.id: n for n, point in enumerate(self.attachments)}
        heads = [struct.pack("<I2H", point.id, point.bone, 0) + _floats(point.position) for point in points]
        records = [head + self._track(point.shown, "B") for head, point in zip(heads, points, strict=True)]
        lookup = [places.get(id, -1) for id in range(max(places, default=-1) + 1)]
        return self._heap.array(records) + self._heap.of("h", lookup)

    def _movement(self, bone: Bone, rotation: str) -> bytes:
        tracks = (bone.translation, "3f"), (bone.rotation, rotation), (bone.scale, "3f")
        return b"".join(self._track(*each) for each in tracks)

    def _light(self, type: int, bone: int, position: Any, ambient: Any, diffuse: Any) -> bytes:
        tracks = (ambient, "3f"), (1, "f"), (diffuse, "3f"), (1, "f"), (0, "f"), (0, "f"), (1, "B")
        head = struct.pack("<Hh", type, bone) + _floats(position)
        return head + b"".join(self._track(constant(value), code) for value, code in tracks)

    def _camera(self, type: int, fov: float, eye: Any, target: Any) -> bytes:
        still, early = self._track(constant([0] * 9), "9f"), self.version <= 264
        record = struct.pack("<i", type) + _floats([fov] * early + [100, 0.1])
        record += still + _floats(eye) + still + _floats(target) + self._track(None, "3f")
        return record if early else record + self._track(constant((fov, 0, 0)), "3f")

    def _track(self, track: Track | None, code: str) -> bytes:
        track, heap = track or Track(), self._heap
        given = track.keys if isinstance(track.keys, dict) else {0: track.keys} if track.keys else {}
        lists = [
            given.get(n, ()) for n in range(len(self.clips) if isinstance(track.keys, dict) else len(given))
        ]
        head = struct.pack("<Hh", track.smooth, track.loop)
        if self._old:
            starts = [0 if track.loop >= 0 else self._start(n) for n in range(len(lists))]
            times = [start + time for start, keys in zip(starts, lists, strict=True) for time, _ in keys]
            ends = np.cumsum([len(keys) for keys in lists]).tolist()
            ranges = [(end - len(keys), max(end - 1, 0)) for end, keys in zip(ends, lists, strict=True)]
            values = [_stored(value, code) for keys in lists for _, value in keys]
            head += heap.of("2I", ranges if len(lists) > 1 else ())
            return head + heap.of("I", times) + heap.of(code, values)
        homes = [
            (heap if track.loop >= 0 else self._anims.get(n, heap), keys) for n, keys in enumerate(lists)
        ]
        head += heap.array([home.of("I", [time for time, _ in keys]) for home, keys in homes])
        return head + heap.array([home.of(code, [_stored(v, code) for _, v in keys]) for home, keys in homes])

    def _view(self, heap: _Heap) -> bytes:
        """It lists each quad's vertices backwards, so that a reader cannot do without the lookup."""
        count = len(self.quads)
        indices: list[int] = []
        sections: list[bytes] = []
        batches: list[bytes] = []
        for n, quad in enumerate(self.quads):
            first = len(indices)
            indices += [4 * n + corner for corner in (3, 2, 1, 3, 1, 0)] * quad.copies
            numbers = quad.geoset, first >> 16, 4 * n, 4, first & 0xFFFF, 6 * quad.copies, 1, n, 1, quad.bone
            sphere = _floats([*quad.centre, quad.half]) * (self.version >= 260)
            sections.append(struct.pack("<10H", *numbers) + _floats(quad.centre) + sphere)
            for layer in quad.layers:
                k = len(batches)
                material = k if layer.material is None else layer.material
                places = layer.color, material, layer.layer, len(layer.textures), *[4 * k] * 4
                head = layer.batch_flags, layer.priority, layer.shader, n, n
                batches.append(struct.pack("<Bb11H", *head, *places))
        lookup = heap.of("H", [4 * n + 3 - corner for n in range(count) for corner in range(4)])
        triangles = heap.array([struct.pack("<H", index) for index in indices])
        bones = heap.array([bytes(4)] * 4 * count)
        return lookup + triangles + bones + heap.array(sections) + heap.array(batches) + bytes(4)


def _floats(values: Sequence[float]) -> bytes:
    return struct.pack(f"<{len(values)}f", *values)


def _stored(value: Any, code: str) -> Any:
    if code == "h":
        return round(value * 32767)
    if code == "4h":
        return [n - 32768 if n > 0 else n + 32767 for n in (round(part * 32767) for part in value)]
    return value


def _vertices(quad: Quad) -> list[bytes]:
    x, y, z = quad.centre
    return [
        _floats((x, y + right * quad.half, z + up * quad.half))
        + bytes([255, 0, 0, 0, quad.bone % 256, 0, 0, 0])
        + _floats((*quad.normal, (1 + right) / 2 * quad.uv_scale, (1 - up) / 2 * quad.uv_scale))
        + _floats(quad.second_uv)
        for right, up in ((-1, -1), (1, -1), (1, 1), (-1, 1))
    ]


def turn(axis: Sequence[float], degrees: float) -> tuple[float, ...]:
    """A quaternion, as x, y, z, w."""
    half = math.radians(degrees) / 2
    return *(part * math.sin(half) for part in axis), math.cos(half)


def write_texture(path: Path, pixels: Any) -> Path:
    """From one RGBA colour, or rows of them."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(bgra_blp(np.array(pixels, np.uint8, ndmin=3)))
    return path


def busy(version: int = 264, chunked: bool = False) -> M2File:
    """A model with some of everything. It has Stand, Run and (outside the file from Wrath on) EmoteWave."""
    still = [(0, (0, 0, 0))]
    hop = Track({0: still, 1: [*still, (250, (0, 0, 1)), (500, (0, 0, 0))], 2: still})
    sway = [(0, turn((1, 0, 0), -20)), (500, turn((1, 0, 0), 20)), (1000, turn((1, 0, 0), -20))]
    glow = Layer([1], blend=4, flags=0x15, color=0, weight=0, transforms=[0])
    return M2File(
        version,
        quads=[
            Quad([Layer([0, 1], flags=0, coords=[0, NONE], shader=0x8000 if version >= 272 else 0)]),
            Quad([Layer(blend=1, flags=0x4)], centre=(0.1, 0, 1.5), half=0.5, bone=1),
            Quad([glow], centre=(0.5, 0, 0), half=0.5, bone=2),
        ],
        textures=[(11, 0, ""), (0, 3, "Spells\\Glow.blp")],
        bones=[
            Bone(translation=hop),
            Bone(0, (0, 0, 1), rotation=Track({0: sway, 1: sway[:1], 2: sway})),
            Bone(0, (0.5, 0, 0), 0x208, scale=Track([(0, (1, 1, 1)), (400, (2, 2, 2))], loop=0)),
        ],
        clips=[Clip(0), Clip(5, 500), Clip(67, external=True), Clip(4, alias=1)],
        loops=[400],
        colors=[(constant((1, 0.5, 0.2)), Track([(0, 1), (400, 0.5)], loop=0))],
        weights=[constant(0.9)],
        transforms=[Bone(translation=Track([(0, (0, 0, 0)), (400, (1, 0, 0))], loop=0))],
        combiners=[0, 6],
        cameras=[(0, 0.8, (5, 0, 1), (0, 0, 1))],
        attachments=[Point(1, 0, (0, -1, 0))],
        chunked=chunked,
    )


def samples() -> list[dict[str, bytes]]:
    """Small valid models. Each is its files by name, textures too, with `model.m2` first."""
    picture = bgra_blp(np.full((2, 2, 4), 200, np.uint8))
    textures = dict.fromkeys(["A.blp", "Glow.blp", "modelSkin.blp", "101.blp"], picture)
    stage = M2File(
        cameras=[(-1, 1.0, (4, 0, 0), (0, 0, 0))],
        lights=[(0, 0, (0, 0, 0), (0.5, 0.5, 0.5), (1, 1, 1)), (1, -1, (1, 0, 0), (0, 0, 0), (1, 0, 0))],
    )
    crowd = M2File(272, [Quad(bone=256)], bones=[Bone(flags=0x40 * (n == 256)) for n in range(257)])
    models = [*map(busy, VERSIONS), busy(274, chunked=True), stage, crowd]
    return [model.files() | textures for model in models]


def write_example(folder: Path) -> Path:
    """`model.m2` with all that it needs, so that it opens with no warning."""
    write_texture(folder / "modelSkin.blp", [[(200, 150, 90, 255), (90, 60, 30, 255)]] * 2)
    write_texture(folder / "Spells" / "Glow.blp", [[(255, 255, 255, 255), (0, 0, 0, 0)]] * 2)
    built = busy()
    built.textures = [(11, 0, "modelSkin.blp"), *built.textures[1:]]  # named, or it would be a guess
    return built.write(folder)
