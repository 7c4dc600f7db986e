"""A C loop over tiles: it culls, and makes one draw for each visible chunk and batch, sorted by state.

A chunk has the client's shader for its number of layers. Everything else is spared work: a batch has one
texture and stands at rest, nothing is sorted by depth, a liquid is one plain draw, and particles are
left out.
"""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from benchmarks.rivals.fixed_function import compiled
from benchmarks.rivals.model_loop import linked, upload
from benchmarks.workloads import Pixels
from renderer.formats.adt.grid import CELL, TileIndex, tile_corner
from renderer.formats.adt.liquid_layers import liquids_of
from renderer.formats.adt.tile import Tile
from renderer.game.sky.daylight import Daylight
from renderer.game.terrain.tilesets import open_tileset
from tests.support.adt_files import VERTEX_CELLS
from tests.support.compatibility_context import GL, CompatibilityContext

SHARED = """
layout(std140, row_major) uniform Frame { mat4 to_clip; vec4 eye, to_sun, ambient, diffuse, sun, fog, span; };
uniform vec4 place[4];
"""
VERTEX = """
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 tc;
layout(location = 3) in vec3 tint;
out vec3 color, highlight;
out vec2 uv;
out float clear;

void main() {
#if LAYERS
    vec3 p = position, n = normalize(normal);
    highlight = sun.rgb * pow(max(dot(n, normalize(to_sun.xyz + normalize(eye.xyz - p))), 1e-6), 20.0);
#else
    mat3x4 transform = mat3x4(place[0], place[1], place[2]);
    vec3 p = vec4(position, 1.0) * transform, n = normalize(vec4(normal, 0.0) * transform);
#endif
    gl_Position = to_clip * vec4(p, 1.0);
    vec3 light = min(ambient.rgb + diffuse.rgb * max(dot(n, to_sun.xyz), 0.0), 1.0);
    color = LAYERS > 0 ? light * tint : place[3].y > 0.0 ? light : vec3(1.0);
    uv = tc;
    clear = clamp((span.y - gl_Position.w) / (span.y - span.x), 0.0, 1.0);
}
"""
FRAGMENT = """
uniform sampler2D pictures[5];
in vec3 color, highlight;
in vec2 uv;
in float clear;
out vec4 result;

void main() {
    result = texture(pictures[0], uv);
#if LAYERS
    vec4 maps = texture(pictures[4], uv / 8.0);
    if (WEIGHTS == 1) result *= 1.0 - min(maps.r + maps.g + maps.b, 1.0);
    vec3 kept = WEIGHTS == 1 ? vec3(1.0) : 1.0 - maps.rgb;
#define ADD(n) if (n < LAYERS) result = result * kept[n - 1] + texture(pictures[n], uv) * maps[n - 1];
    ADD(1) ADD(2) ADD(3)
    result = vec4(result.rgb * color * (1.0 - 0.3 * maps.a) + highlight * result.a * (1.0 - maps.a), 1.0);
#else
    result *= vec4(color, place[3].z);
#endif
#if TESTED
    if (result.a < place[3].x) discard;
#endif
    result.rgb = mix(fog.rgb, result.rgb, clear);
}
"""
DRAW = np.dtype([("middle", "f4", 3), ("half", "f4", 3), ("place", "f4", (4, 4)), ("numbers", "i4", 3)])


class Painter(NamedTuple):
    """`paint` draws a frame and reads it back. `counts` has the number of draws in each frame so far."""

    paint: Callable[[gx.Camera, Daylight], Callable[[], Pixels]]
    counts: list[int]


@contextmanager
def c_loop(
    terrain: gx.Terrain, indices: list[TileIndex], batches: list[gx.Draw], size: tuple[int, int]
) -> Iterator[Painter]:
    """`batches` is all that stands on the tiles. The painter prepares a frame, outside the timing."""
    library, counts = compiled("terrain_loop.c"), list[int]()
    origin = np.array([*tile_corner(indices[0]), 0])
    files = terrain._files
    tiles = {index: files.read(files.lone or files.root_now(index), index) for index in indices}
    with closing(CompatibilityContext(size)) as context:
        with context.current():
            GL.glEnable(GL.GL_DEPTH_TEST)
            GL.glDepthFunc(GL.GL_LEQUAL)
            GL.glBindBufferBase(GL.GL_UNIFORM_BUFFER, 0, GL.glGenBuffers(1))
            program, texture = cache(_program), cache(upload)
            rows = list(_batches([*batches, *_liquids(tiles)], origin, program, texture))
            for index, tile in tiles.items():
                rows += _chunks(terrain, tile, tile_corner(index) - origin[:2], program, texture)
        rows.sort(key=lambda row: (row[0][8], row[0]))  # what is blended goes last
        numbers = {state: number for number, state in enumerate(dict.fromkeys(row[0] for row in rows))}
        states = np.array(list(numbers), np.int32)
        draws = np.array([(*box, place, (numbers[state], *span)) for state, box, place, span in rows], DRAW)

        def prepare(camera: gx.Camera, day: Daylight) -> Callable[[], Pixels]:
            moved = np.eye(4)
            moved[:3, 3] = origin
            camera = replace(camera, far=min(camera.depth_range[1], day.fog.end))  # the fog hides the rest
            planes = (camera.for_picture(*size).frustum() @ moved).astype(np.float32)
            vectors = [camera.eye - origin, np.negative(day.direction), day.ambient, day.diffuse, day.sun]
            vectors += [day.fog.color, (day.fog.start, day.fog.end, 0)]
            to_clip = camera.projection(size[0] / size[1]) @ camera.precise_view @ moved
            block = np.concatenate([to_clip, np.pad(np.array(vectors), ((0, 0), (0, 1)))], dtype=np.float32)

            def paint() -> Pixels:
                with context.current():
                    GL.glBufferData(GL.GL_UNIFORM_BUFFER, block, GL.GL_STREAM_DRAW)
                    GL.glDepthMask(True)
                    GL.glClearColor(*(*day.fog.color, 1))
                    GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
                    counts.append(library.draw(len(draws), draws.ctypes, states.ctypes, planes.ctypes))
                    return context.read()

            return paint

        yield Painter(prepare, counts)


def _liquids(tiles: dict[TileIndex, Tile]) -> Iterator[gx.Draw]:
    blue = gx.Stage(gx.Texture.from_array(np.full((1, 1, 3), (50, 110, 120), np.uint8)))
    water = gx.Material("Alpha", [blue], color=(1, 1, 1, 0.8), cull=False, depth_write=False)
    for index, tile in tiles.items():
        place = np.eye(4, dtype=np.float32)
        place[:2, 3] = tile_corner(index)
        for each in liquids_of(tile.liquids):
            mesh = gx.Mesh.from_arrays(
                each.positions, normal=(0, 0, 1), tc=each.coords, indices=each.triangles
            )
            yield gx.Draw(mesh, water, place)


def _chunks(
    terrain: gx.Terrain, tile: Tile, corner: NDArray[Any], program: Any, texture: Any
) -> Iterator[tuple[Any, ...]]:
    corners = np.stack(np.divmod(np.arange(256), 16), axis=1)[:, None] * 8
    positions = np.dstack([(corners + VERTEX_CELLS) * -CELL + corner, tile.heights])
    tints = np.ones((256, 145, 3)) if tile.colors is None else tile.colors[..., 2::-1] / 127
    cells = (145 * np.arange(256))[:, None, None] + 17 * np.arange(8)[:, None] + np.arange(8)
    indices = np.add.outer(cells[~tile.holes], (9, 0, 17, 9, 1, 0, 9, 18, 1, 9, 17, 18))
    array = _array(
        indices, positions, tile.normals, np.broadcast_to(VERTEX_CELLS[:, ::-1], (256, 145, 2)), tints
    )
    counts = 12 * (~tile.holes).sum(axis=(1, 2))
    for number, layers in enumerate(tile.layer_tilesets.tolist()):
        opened = [
            open_tileset(tile.tilesets[n], terrain._assets, specular=True, by_height=False)
            for n in layers
            if n >= 0
        ]
        names = [texture(gx.Stage(each.texture, wrap="Wrap")) for each in opened]
        for name, each in zip(names, opened, strict=True):
            GL.glTextureParameteri(name, GL.GL_TEXTURE_SWIZZLE_A, GL.GL_ALPHA if each.glossy else GL.GL_ZERO)
        row, column = (64 * each for each in divmod(number, 16))
        maps = texture(gx.Stage(gx.Texture.from_array(tile.maps[row : row + 64, column : column + 64])))
        GL.glTextureParameteri(maps, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR)
        textures = [*names, 0, 0, 0, 0][:4]
        state = (
            program(len(names) or 1, tile.eight_bit_alpha, False)[0],
            -1,
            array,
            *textures,
            maps,
            0,
            1,
            0,
            1,
            0,
            1,
            1,
        )
        yield state, _box(positions[number]), np.eye(4), (counts[:number].sum(), counts[number])


def _batches(
    batches: list[gx.Draw], origin: NDArray[Any], program: Any, texture: Any
) -> Iterator[tuple[Any, ...]]:
    arrays = cache(
        lambda mesh: _array(mesh.indices, *(mesh.vertices[name] for name in ("position", "normal", "tc")))
    )
    for mesh, material, transform, first, length, *_ in batches:
        blend = gx.blend_state(material.blend)
        reference = blend.alpha_ref if material.alpha_ref is None else material.alpha_ref
        textures = texture(material.stages[0]), 0, 0, 0, 0
        flags = blend.enabled, *map(int, blend.factors), material.depth_write, bool(material.cull)
        place = np.array(transform, np.float64)
        place[:3, 3] -= origin
        assert mesh.indices is not None
        indices = mesh.indices[first:][:length]
        box = _box(mesh.vertices["position"][indices] @ place[:3, :3].T + place[:3, 3])
        place[3] = (reference - 0.5) / 255, material.lit, material.color[3], 0
        yield (
            (*program(0, False, reference > 0), arrays(mesh), *textures, *flags),
            box,
            place,
            (first, len(indices)),
        )


def _box(points: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    low, high = points.min(axis=0), points.max(axis=0)
    return (low + high) / 2, (high - low) / 2


def _program(layers: int, weights: bool, tested: bool) -> tuple[int, int]:
    head = f"#define LAYERS {layers}\n#define WEIGHTS {weights:d}\n#define TESTED {tested:d}\n{SHARED}"
    program = linked(head + VERTEX, head + FRAGMENT)
    for unit in range(5):
        GL.glUniform1i(GL.glGetUniformLocation(program, f"pictures[{unit}]"), unit)
    return program, GL.glGetUniformLocation(program, "place")


def _array(indices: Any, *columns: NDArray[Any]) -> int:
    vertices = np.concatenate(
        [column.reshape(-1, column.shape[-1]) for column in columns], axis=1, dtype="f4"
    )
    GL.glBindVertexArray(array := int(GL.glGenVertexArrays(1)))
    for target, data in ((GL.GL_ARRAY_BUFFER, vertices), (GL.GL_ELEMENT_ARRAY_BUFFER, indices.astype("u4"))):
        GL.glBindBuffer(target, GL.glGenBuffers(1))
        GL.glBufferData(target, data.tobytes(), GL.GL_STATIC_DRAW)
    offset = 0
    for number, column in enumerate(columns):
        GL.glEnableVertexAttribArray(number)
        start = ctypes.c_void_p(offset)
        GL.glVertexAttribPointer(number, column.shape[-1], GL.GL_FLOAT, False, vertices.strides[0], start)
        offset += 4 * column.shape[-1]
    return array
