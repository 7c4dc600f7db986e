"""Builds WMO files field by field, without the reader's record types."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from tests.support import blp_files
from tests.support.chunk_files import chunk

INTERIOR, EXTERIOR = 0x2000, 0x8
NO_FOG = ((444.44, 0.25, (255, 255, 255)), (222.22, -0.5, (255, 0, 0)))
UPRIGHT = ((0, 1), (1, 1), (1, 0), (0, 0))


def bgra(color):
    red, green, blue, alpha = (*color, 255)[:4]
    return bytes([blue, green, red, alpha])


@dataclass
class Material:
    textures: Sequence[str | int] = ("A.blp",)  # numbers are file ids
    shader: int = 0
    blend: int = 0
    flags: int = 0
    sidn: Sequence[int] = (0, 0, 0)
    diffuse: Sequence[int] = (255, 255, 255)


@dataclass
class Face:
    """A batch of one quad, whose corners run counter-clockwise. A value is for all corners, or for each."""

    corners: Any
    material: int = 0
    kind: str = ""  # "A", "B" or "C"; by default B in an interior group and C in any other
    color: Any = (255, 255, 255, 0)
    layer: int = 255  # the alpha of colour set 1
    weights: Sequence[int] = (0, 0, 0, 0)  # MOC2
    coordinates: Sequence[Any] = (UPRIGHT,)
    normal: Any = None
    flags: int = 0x20


@dataclass
class Group:
    faces: Sequence[Face]
    flags: int = INTERIOR | 0x4
    name: str = ""
    doodads: Sequence[int] = ()
    fogs: Sequence[int] = (0, 0, 0, 0)
    liquid_type: int = 15
    parent: int | None = None
    chunks: bytes = b""  # further ones, such as MLIQ

    def box(self):
        points = np.array([face.corners for face in self.faces] or [[(0, 0, 0)]], "<f4").reshape(-1, 3)
        return points.min(axis=0).tobytes() + points.max(axis=0).tobytes()


@dataclass
class Portal:
    """Its corners run counter-clockwise when seen from the group `front`."""

    corners: Any
    front: int
    back: int
    plane: Any = None


@dataclass
class Doodad:
    name: str | int
    position: Sequence[float] = (0, 0, 0)
    rotation: Sequence[float] = (0, 0, 0, 1)
    scale: float = 1.0
    color: Sequence[int] = (255, 255, 255, 255)
    flags: int = 0


@dataclass
class Fog:
    halves: Any = NO_FOG  # end, start fraction and colour, in air and under water
    position: Sequence[float] = (0, 0, 0)
    radii: Sequence[float] = (0, 0)
    flags: int = 0


@dataclass
class WmoFile:
    groups: Sequence[Group]
    materials: Sequence[Material] = field(default_factory=lambda: [Material()])
    flags: int = 0
    ambient: Sequence[int] = (0, 0, 0)
    portals: Sequence[Portal] = ()
    doodads: Sequence[Doodad] = ()
    sets: Sequence[tuple[str, int, int]] = ()  # name, first, count; by default one set has every doodad
    fogs: Sequence[Fog] = field(default_factory=lambda: [Fog()])
    skybox: str = ""
    modern: bool = False  # group n then has the file id 500 + n
    version: int = 17
    chunks: bytes = b""

    def write(self, folder: Path, stem: str = "house", textures=None) -> Path:
        """`textures` gives pixels, or one colour, by name. A.blp is white unless it says otherwise."""
        for name, data in (self.files(stem) | texture_files(textures or {})).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
        return folder / f"{stem}.wmo"

    def files(self, stem: str = "house") -> dict[str, bytes]:
        """By name, the root first."""
        references = [[] for _ in self.groups]
        for number, portal in enumerate(self.portals):
            references[portal.front].append(struct.pack("<HHh2x", number, portal.back, 1))
            references[portal.back].append(struct.pack("<HHh2x", number, portal.front, -1))
        names, offsets = _names(group.name for group in self.groups)
        files, first = {f"{stem}.wmo": self._root(references, names, offsets)}, 0
        for number, (group, own) in enumerate(zip(self.groups, references, strict=True)):
            body = _group(group, offsets[group.name], first, len(own))
            files[f"{stem}_{number:03}.wmo"] = self._version() + chunk("MOGP", body)
            first += len(own)
        return files

    def _version(self):
        return chunk("MVER", struct.pack("<I", self.version))

    def _root(self, references, group_names, name_offsets):
        wanted = [name for material in self.materials for name in material.textures]
        by_id = any(isinstance(name, int) for name in wanted)
        texture_names, offsets = _names(name for name in wanted if not by_id)
        materials = []
        for m in self.materials:
            t = [name if by_id else offsets[name] for name in m.textures] + [0] * (9 - len(m.textures))
            fields = m.flags, m.shader, m.blend, t[0], bgra(m.sidn), t[1], bgra(m.diffuse), *t[2:]
            materials.append(struct.pack("<4I4s4xI4s4x7I", *fields))
        infos = [struct.pack("<I24si", g.flags, g.box(), name_offsets[g.name]) for g in self.groups]
        header = struct.pack("<7I4s28xH2x", *[9999] * 7, bgra(self.ambient), self.flags)  # stale counts
        fogs = [
            struct.pack("<I5f", fog.flags, *fog.position, *fog.radii)
            + b"".join(struct.pack("<2f4s", end, start, bgra(color)) for end, start, color in fog.halves)
            for fog in self.fogs
        ]
        return b"".join(
            [
                self._version(),
                chunk("MOHD", header),
                b"" if by_id else chunk("MOTX", texture_names),
                chunk("MOMT", *materials),
                chunk("MOGN", group_names),
                chunk("MOGI", *infos),
                chunk("MOSB", self.skybox.encode() + bytes(4)),
                self._portals(),
                chunk("MOPR", *(reference for own in references for reference in own)),
                self._doodads(),
                chunk("MFOG", *fogs),
                chunk("GFID", np.arange(len(self.groups), dtype="<u4") + 500) if self.modern else b"",
                self.chunks,
            ]
        )

    def _portals(self):
        corners, records = [], []
        for portal in self.portals:
            normal = _normal(portal.corners)
            plane = portal.plane or (*normal, -normal @ portal.corners[0])
            records.append(struct.pack("<2H4f", len(corners), len(portal.corners), *plane))
            corners += list(portal.corners)
        return chunk("MOPV", np.array(corners, "<f4")) + chunk("MOPT", *records)

    def _doodads(self):
        if ids := [doodad.name for doodad in self.doodads if isinstance(doodad.name, int)]:
            names, offsets = chunk("MODI", np.array(ids, "<u4")), {id: ids.index(id) for id in ids}
        else:
            text, offsets = _names(doodad.name for doodad in self.doodads)
            names = chunk("MODN", text)
        records = [
            struct.pack("<I8f", offsets[d.name] | d.flags << 24, *d.position, *d.rotation, d.scale)
            + bgra(d.color)
            for d in self.doodads
        ]
        sets = self.sets or [("Set_$DefaultGlobal", 0, len(self.doodads))]
        packed = [struct.pack("<20s2I4x", name.encode(), first, count) for name, first, count in sets]
        return chunk("MODS", *packed) + names + chunk("MODD", *records)


def _names(names):
    """A chunk of names that starts with an empty one, and the offset of each."""
    data, offsets = bytes(4), {"": 0}
    for name in names:
        if name not in offsets:
            offsets[name] = len(data)
            data += name.encode() + bytes(4 - len(name.encode()) % 4)
    return data, offsets


def _normal(corners):
    normal = np.cross(np.subtract(corners[1], corners[0]), np.subtract(corners[2], corners[0]))
    return normal / np.linalg.norm(normal)


def _group(group, name, first_portal, portals):
    def kind(face):
        return face.kind or ("B" if group.flags & INTERIOR else "C")

    def column(values, dtype, width):
        return np.array([np.broadcast_to(value, (4, width)) for value in values], dtype).reshape(-1, width)

    def colors(values):
        return column(values, "u1", 4)[:, [2, 1, 0, 3]]

    faces = sorted(group.faces, key=kind)
    counts = [sum(kind(face) == one for face in faces) for one in "ABC"]
    split = (0, -1) if group.parent is None else (0x80, group.parent)
    header = struct.pack("<2iI24s5H2x", name, 0, group.flags, group.box(), first_portal, portals, *counts)
    header += struct.pack("<4BI4xIh2x", *group.fogs, group.liquid_type, *split)
    batches = [
        struct.pack(
            "<10xHI3H2B", f.material, 6 * n, 6, 4 * n, 4 * n + 3, 2 * (f.material > 255), f.material & 255
        )
        for n, f in enumerate(faces)
    ]
    sets = range(max((len(face.coordinates) for face in faces), default=0))
    parts = [
        chunk("MOPY", *(bytes([face.flags, face.material & 255] * 2) for face in faces)),
        chunk("MOVI", (np.arange(len(faces))[:, None] * 4 + [0, 1, 2, 0, 2, 3]).astype("<u2")),
        chunk("MOVT", column((face.corners for face in faces), "<f4", 3)),
        chunk("MONR", column((f.normal or _normal(f.corners) for f in faces), "<f4", 3)),
        *(chunk("MOTV", column(((*f.coordinates, 0, 0, 0)[n] for f in faces), "<f4", 2)) for n in sets),
        chunk("MOBA", *batches) if batches else b"",
        chunk("MODR", np.array(group.doodads, "<u2")),
        chunk("MOBN", struct.pack("<H2hHIf", 0, 0, 0, 0, 0, 0.0)),  # a node that is its own child
        group.chunks,
    ]
    if any(any(face.weights) for face in faces):
        parts.append(chunk("MOC2", colors(face.weights for face in faces)))
    if group.flags & 0x4:
        parts.append(chunk("MOCV", colors(face.color for face in faces)))
    if group.flags & 0x1000000:
        parts.append(chunk("MOCV", colors((0, 0, 0, face.layer) for face in faces)))
    return header + b"".join(parts)


def liquid(corner, tiles, *, material=0, first_bytes=(255, 0, 0, 0)):
    """An MLIQ chunk of level liquid. `tiles` is rows of bytes, and 15 is dry."""
    rows, columns = np.shape(tiles)
    header = struct.pack("<4I3fH", columns + 1, rows + 1, columns, rows, *corner, material)
    vertex = struct.pack("<4Bf", *first_bytes, corner[2])
    return chunk("MLIQ", header, vertex * ((rows + 1) * (columns + 1)), np.array(tiles, "u1"))


def texture_files(textures):
    def pixels(value):
        return np.full((2, 2, 4), (*value, 255)[:4], np.uint8) if np.ndim(value) == 1 else value

    named = {"A.blp": (255, 255, 255)} | textures
    return {name: blp_files.bgra_blp(pixels(value)) for name, value in named.items()}


def rectangle(low, high, axis, facing=1):
    """The corners of a flat box, counter-clockwise when seen from the `facing` end of the axis."""
    u, v = (axis + 1) % 3, (axis + 2) % 3
    corners = np.tile(np.array(low, float), (4, 1))
    corners[[1, 2], u], corners[[2, 3], v] = high[u], high[v]
    return corners[::facing]


def walls(low, high, holes=(), *, inward=True, **options):
    """The six sides of a box. A hole is the two corners of a flat box that lies in one of the sides."""
    faces = []
    for axis in range(3):
        for level, facing in ((low[axis], 1), (high[axis], -1)):
            start, end = np.array([low, high], float)
            start[axis] = end[axis] = level
            pieces = [(start, end)]
            for hole in holes:
                if hole[0][axis] == hole[1][axis] == level:
                    pieces = [part for piece in pieces for part in _around(*piece, hole, axis)]
            faces += [
                Face(rectangle(*piece, axis, facing if inward else -facing), **options) for piece in pieces
            ]
    return faces


def _around(start, end, hole, axis):
    """What is left of a rectangle when a hole is cut out of it."""
    start, end = start.copy(), end.copy()
    for along in {0, 1, 2} - {axis}:
        before, after = np.clip([hole[0][along], hole[1][along]], start[along], end[along])
        only = np.arange(3) == along
        for piece in (
            (start.copy(), np.where(only, before, end)),
            (np.where(only, after, start), end.copy()),
        ):
            if np.count_nonzero(piece[1] - piece[0]) == 2:
                yield piece
        start[along], end[along] = before, after


def maze(
    shape: Any = (3, 2, 1),
    seed: int = 0,
    *,
    side: float = 8.0,
    doors: float = 0.7,
    materials: int = 1,
    **options: Any,
) -> WmoFile:
    """A block of rooms in a shell, which is the last group. Doors join rooms, and lead out through walls."""
    rng = np.random.default_rng(seed)
    cells = {cell: number for number, cell in enumerate(np.ndindex(*shape))}
    shell, holes, portals = len(cells), [[] for _ in range(len(cells) + 1)], []
    for cell in np.ndindex(*np.add(shape, 1)):
        for axis in range(3):
            front = cells.get(cell, shell)
            back = cells.get(tuple(np.subtract(cell, np.arange(3) == axis)), shell)
            is_front_door = not any(cell) and not axis
            chance = doors if shell not in (front, back) else doors / 3 * (axis < 2)
            if is_front_door or (front != back and rng.random() < chance):
                low = (cell + (np.arange(3) != axis) * rng.integers(1, 5, 3) / 8) * side
                high = low + (np.arange(3) != axis) * side * 3 / 8
                portals.append(Portal(rectangle(low, high, axis), front, back))
                holes[front].append((low, high))
                holes[back].append((low, high))
    groups = [
        Group(walls(np.multiply(cell, side), np.add(cell, 1) * side, holes[number]), name=f"room {number}")
        for cell, number in cells.items()
    ]
    outside = walls((0, 0, 0), np.multiply(shape, side), holes[shell], inward=False)
    groups.append(Group(outside, EXTERIOR | 0x4, "shell"))
    for face in (face for group in groups for face in group.faces):
        face.color, face.material = (*rng.integers(40, 256, 3), 0), int(rng.integers(materials))
    return WmoFile(groups, [Material()] * materials, portals=portals, **options)


def samples():
    """Buildings with a little of everything, each with all the files that it needs."""
    built = []
    for modern in (False, True):
        house = maze((2, 1, 1), doors=1, materials=3, modern=modern, fogs=[Fog(), Fog(radii=(5, 30))])
        house.materials = [Material(), Material(["A.blp"] * 2, 6, 1), Material(blend=3, flags=0x14)]
        house.doodads = [Doodad("model.mdx", (4, 4, 1)), Doodad("model.mdx", (12, 4, 1))]
        house.sets = [("Set_$DefaultGlobal", 0, 1), ("Set_A", 1, 1)]
        room = house.groups[0]
        room.faces[0].kind, room.doodads, room.fogs = "A", [0, 1], (1, 0, 0, 0)
        room.flags, room.chunks = room.flags | 0x1000000, liquid((0, 0, 1), [[0, 15], [0, 0]])
        built.append(house.files() | texture_files({}))
    return built
