"""A C loop that draws placed models one batch at a time. All posing and sorting is done before it is timed.

It skins in the vertex shader from one buffer of poses, sorts its opaque draws by material, skips redundant
state and makes one uniform call for each draw. It has one texture a batch, and no fog.
"""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from benchmarks.rivals.fixed_function import compiled
from benchmarks.workloads import CLEAR, SIZE, Pixels
from tests.support.compatibility_context import GL, CompatibilityContext

VERTEX = """
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 weights;
layout(location = 2) in vec4 bones;
layout(location = 3) in vec3 normal;
layout(location = 4) in vec2 tc;
uniform vec4 place[4], look[2];
uniform samplerBuffer poses;
layout(std140, row_major) uniform Frame { mat4 to_clip; vec4 ambient, to_light[2], diffuse[2]; };
out vec4 color;
out vec2 uv;

mat3x4 bone(float index) {
    int row = int(place[3].x + 3.0 * index);
    return mat3x4(texelFetch(poses, row), texelFetch(poses, row + 1), texelFetch(poses, row + 2));
}

void main() {
    vec4 p = vec4(position, 1.0), n = vec4(normal, 0.0);
#if SKINNED
    vec4 w = weights / dot(weights, vec4(1.0));
    mat3x4 skin = w.x * bone(bones.x) + w.y * bone(bones.y) + w.z * bone(bones.z) + w.w * bone(bones.w);
    p.xyz = p * skin;
    n.xyz = n * skin;
#endif
    mat3x4 transform = mat3x4(place[0], place[1], place[2]);
    gl_Position = to_clip * vec4(p * transform, 1.0);
    vec3 up = normalize(n * transform), light = ambient.rgb;
    for (int i = 0; i < 2; i++) light += diffuse[i].rgb * max(dot(up, to_light[i].xyz), 0.0);
    color = look[0] * vec4(look[1].y > 0.0 ? min(light, 1.0) : vec3(1.0), 1.0);
    uv = tc;
}
"""
FRAGMENT = """
uniform sampler2D picture;
uniform vec4 look[2];
in vec4 color;
in vec2 uv;
out vec4 result;

void main() {
    vec4 texel = texture(picture, uv);
#if KEYED
    vec4 sharp = textureLod(picture, uv, 0.0);  // as gxrender keeps far foliage dense
    texel = vec4(mix(sharp.rgb, texel.rgb, texel.a), sharp.a);
#endif
    result = color * texel;
#if TESTED
    if (result.a < look[1].x) discard;
#endif
}
"""
BATCH = np.dtype([("numbers", "i4", 14), ("look", "f4", 8)])


class Frame(NamedTuple):
    """Each placement's own list of draws, as `Model.add_to` makes it, and the camera."""

    placements: list[gx.DrawList]
    camera: gx.Camera


@contextmanager
def c_loop(
    frames: Sequence[Frame], lights: Sequence[gx.Light], by_material: bool = True
) -> Iterator[Callable[[int], Pixels]]:
    """Gives a function that draws one of the frames, by number, and reads it back.

    Without `by_material` it draws the opaque batches of each placement in turn.
    """
    library, batches = compiled("model_loop.c"), dict[tuple[Any, ...], int]()
    handed = [(*_handed(frame, batches, by_material), _frame_block(frame.camera, lights)) for frame in frames]
    with closing(CompatibilityContext(SIZE)) as context:
        with context.current():
            _set_up()
            made = cache(_program), cache(_array), cache(upload)
            table = np.array([_batch(batch, *made) for batch in batches], BATCH)

        def paint(number: int) -> Pixels:
            batch_of, places, poses, block = handed[number % len(handed)]
            with context.current():
                GL.glBufferData(GL.GL_UNIFORM_BUFFER, block, GL.GL_STREAM_DRAW)
                GL.glDepthMask(True)
                GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
                library.draw(
                    len(places), batch_of.ctypes, places.ctypes, table.ctypes, poses.nbytes, poses.ctypes
                )
                return context.read()

        yield paint


def _handed(frame: Frame, batches: dict[tuple[Any, ...], int], by_material: bool) -> tuple[NDArray[Any], ...]:
    """The batch and place of each draw, and the poses. Solid draws and their coats go by batch."""
    draws, poses, rows = [], [np.zeros((0, 4), np.float32)], 0
    for placement in frame.placements:
        own, solids = list(placement), set()
        for mesh, material, transform, first, length, bones, data in own:
            assert data is not None
            key = mesh, material, first, length, bones is not None, tuple(data[0].tolist())
            batch, blended = batches.setdefault(key, len(batches)), gx.blend_state(material.blend).enabled
            solids |= set() if blended else {first}
            distance = 0 if first in solids else np.linalg.norm(transform[:3, 3] - frame.camera.eye)
            order = blended, first not in solids, -distance, batch * by_material
            draws.append((order, batch, [*transform[:3], (rows, 0, 0, 0)]))
        if own and own[0].bones is not None:
            poses.append(own[0].bones[: own[0].mesh._geometry.bones_used, :3].reshape(-1, 4))
            rows += len(poses[-1])
    _, batch_of, places = zip(*sorted(draws, key=lambda draw: draw[0]), strict=True)
    return np.array(batch_of, np.int32), np.array(places, np.float32), np.concatenate(poses)


def _frame_block(camera: gx.Camera, lights: Sequence[gx.Light]) -> NDArray[np.float32]:
    directions = -np.array([light.direction for light in lights])
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    vectors = [
        np.sum([light.ambient for light in lights], axis=0),
        *directions,
        *(light.diffuse for light in lights),
    ]
    to_clip = camera.projection(SIZE[0] / SIZE[1]) @ camera.view
    return np.concatenate([to_clip, np.pad(vectors, ((0, 0), (0, 1)))], dtype=np.float32)


def _set_up() -> None:
    GL.glClearColor(*CLEAR)
    GL.glEnable(GL.GL_DEPTH_TEST)
    GL.glDepthFunc(GL.GL_LEQUAL)
    GL.glBindBufferBase(GL.GL_UNIFORM_BUFFER, 0, GL.glGenBuffers(1))
    GL.glBindBuffer(GL.GL_TEXTURE_BUFFER, poses := GL.glGenBuffers(1))
    GL.glActiveTexture(GL.GL_TEXTURE1)
    GL.glBindTexture(GL.GL_TEXTURE_BUFFER, GL.glGenTextures(1))
    GL.glTexBuffer(GL.GL_TEXTURE_BUFFER, GL.GL_RGBA32F, poses)
    GL.glActiveTexture(GL.GL_TEXTURE0)


def _batch(
    batch: tuple[Any, ...],
    program: Callable[..., tuple[int, int, int]],
    array: Callable[[gx.Mesh], int],
    texture: Callable[[gx.Stage], int],
) -> tuple[Sequence[int], Sequence[float]]:
    mesh, material, first, length, skinned, color = batch
    state = gx.blend_state(material.blend)
    reference = state.alpha_ref if material.alpha_ref is None else material.alpha_ref
    numbers = (
        *program(SKINNED=skinned, TESTED=reference > 0, KEYED=reference > 1),
        array(mesh),
        first,
        length,
        texture(material.stages[0]),
    )
    flags = state.enabled, *map(int, state.factors), material.depth_write, material.cull is not gx.EGxCull.Off
    return (*numbers, *flags), (
        *np.multiply(color, material.color),
        (reference - 0.5) / 255,
        material.lit,
        0,
        0,
    )


def _program(**switches: bool) -> tuple[int, int, int]:
    head = "".join(f"#define {name} {on:d}\n" for name, on in switches.items())
    program = linked(head + VERTEX, head + FRAGMENT)
    GL.glUniform1i(GL.glGetUniformLocation(program, "poses"), 1)
    return program, GL.glGetUniformLocation(program, "place"), GL.glGetUniformLocation(program, "look")


def linked(vertex: str, fragment: str) -> int:
    """A program, which is left in use."""
    program = int(GL.glCreateProgram())
    for stage, source in ((GL.GL_VERTEX_SHADER, vertex), (GL.GL_FRAGMENT_SHADER, fragment)):
        GL.glShaderSource(shader := GL.glCreateShader(stage), f"#version 330\n{source}")
        GL.glCompileShader(shader)
        GL.glAttachShader(program, shader)
    GL.glLinkProgram(program)
    GL.glUseProgram(program)
    return program


def _array(mesh: gx.Mesh) -> int:
    assert mesh.indices is not None
    vertices = mesh.vertices.copy()
    vertices["blend_indices"] *= vertices["blend_weight"] > 0
    GL.glBindVertexArray(array := int(GL.glGenVertexArrays(1)))
    for target, data in (
        (GL.GL_ARRAY_BUFFER, vertices),
        (GL.GL_ELEMENT_ARRAY_BUFFER, mesh.indices.astype("u2")),
    ):
        GL.glBindBuffer(target, GL.glGenBuffers(1))
        GL.glBufferData(target, data.tobytes(), GL.GL_STATIC_DRAW)
    columns = (
        (3, GL.GL_FLOAT),
        (4, GL.GL_UNSIGNED_BYTE),
        (4, GL.GL_UNSIGNED_BYTE),
        (3, GL.GL_FLOAT),
        (2, GL.GL_FLOAT),
    )
    for number, (column, pointer) in enumerate(zip(columns, gx.vertex_layout(mesh.format), strict=False)):
        GL.glEnableVertexAttribArray(number)
        GL.glVertexAttribPointer(number, *column, False, pointer.stride, ctypes.c_void_p(pointer.offset))
    return array


def upload(stage: gx.Stage) -> int:
    assert stage.texture
    GL.glBindTexture(GL.GL_TEXTURE_2D, name := int(GL.glGenTextures(1)))
    for level in range(stage.texture.levels):
        pixels = stage.texture.to_array(level)
        image: Any = *pixels.shape[1::-1], 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, pixels
        GL.glTexImage2D(GL.GL_TEXTURE_2D, level, GL.GL_RGBA8, *image)
    if stage.texture._has_mips:
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MAX_LEVEL, stage.texture.levels - 1)
    else:
        GL.glGenerateMipmap(GL.GL_TEXTURE_2D)
    GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR_MIPMAP_LINEAR)
    for axis, wraps in zip((GL.GL_TEXTURE_WRAP_S, GL.GL_TEXTURE_WRAP_T), stage.wrap, strict=False):
        GL.glTexParameteri(GL.GL_TEXTURE_2D, axis, GL.GL_REPEAT if wraps else GL.GL_CLAMP_TO_EDGE)
    return name
