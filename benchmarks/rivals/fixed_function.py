"""Fixed-function OpenGL with vertex buffers, driven from C or from PyOpenGL."""

import ctypes
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from benchmarks.workloads import CLEAR, SIZE, Painter, Pixels, Workload
from tests.support.compatibility_context import GL, CompatibilityContext

Op = tuple[int, ...]  # op, scale, three sources
Loop = Callable[[NDArray[np.float32]], None]


class Look(NamedTuple):
    blended: bool
    factors: tuple[int, ...]
    alpha_ref: int
    depth_write: bool
    fog_grey: int
    stages: list[tuple[int, Op, Op]]  # texture, colour op, alpha op


@contextmanager
def c_loop(workload: Workload) -> Iterator[Painter]:
    def make(meshes: list[tuple[int, int, int]], looks: list[Look]) -> Loop:
        rows = np.zeros((len(looks), 31), np.int32)
        for row, (blended, factors, *numbers, stages) in zip(rows, looks, strict=True):
            words = [blended, *factors, *numbers, len(stages)]
            words += [word for texture, color, alpha in stages for word in (texture, *color, *alpha)]
            row[: len(words)] = words
        draws = workload.draws
        tables = workload.sorted_order(), draws._range_numbers, draws._material_numbers
        order, mesh_of, material_of, shapes = (np.array(table, np.int32) for table in (*tables, meshes))
        return lambda transforms: compiled("loop.c").draw(
            len(transforms), *(a.ctypes for a in (order, mesh_of, material_of, transforms, shapes, rows))
        )

    yield from _painter(workload, make)


@contextmanager
def pyopengl_loop(workload: Workload) -> Iterator[Painter]:
    def make(meshes: list[tuple[int, int, int]], looks: list[Look]) -> Loop:
        pairs = zip(
            workload.draws._range_numbers.tolist(), workload.draws._material_numbers.tolist(), strict=True
        )
        draws = [(meshes[mesh], looks[look]) for mesh, look in pairs]

        def loop(transforms: NDArray[np.float32]) -> None:
            old, bound = None, None
            for ((array, count, index_type), look), transform in zip(draws, transforms, strict=True):
                if look is not old:
                    _set_look(old, old := look)
                if array != bound:
                    GL.glBindVertexArray(bound := array)
                GL.glLoadTransposeMatrixf(transform)
                GL.glDrawElements(GL.GL_TRIANGLES, count, index_type, None)

        return loop

    yield from _painter(workload, make)


def _set_look(old: Look | None, new: Look) -> None:
    if not old or old.factors != new.factors:
        (GL.glEnable if new.blended else GL.glDisable)(GL.GL_BLEND)
        GL.glBlendFuncSeparate(*new.factors)
    if not old or old.alpha_ref != new.alpha_ref:
        (GL.glEnable if new.alpha_ref else GL.glDisable)(GL.GL_ALPHA_TEST)
        GL.glAlphaFunc(GL.GL_GEQUAL, new.alpha_ref / 255)
    if not old or old.depth_write != new.depth_write:
        GL.glDepthMask(new.depth_write)
    if not old or old.fog_grey != new.fog_grey:
        GL.glFogfv(GL.GL_FOG_COLOR, [new.fog_grey / 255] * 4)
    for unit, (texture, *ops) in enumerate(new.stages):
        if len(new.stages) > 1:
            GL.glActiveTexture(GL.GL_TEXTURE0 + unit)
        GL.glBindTexture(GL.GL_TEXTURE_2D, texture)
        for part, (names, op) in enumerate(zip(_TEX_ENV, ops, strict=True), 1):
            before: Any = old.stages[unit][part] if old else (None,) * 5
            for name, value, known in zip(names, op, before, strict=True):
                if value != known:
                    GL.glTexEnvi(GL.GL_TEXTURE_ENV, name, value)


_TEX_ENV = [
    [
        getattr(GL, f"GL_{name.format(part)}")
        for name in ("COMBINE_{}", "{}_SCALE", "SRC0_{}", "SRC1_{}", "SRC2_{}")
    ]
    for part in ("RGB", "ALPHA")
]


@cache
def compiled(name: str) -> ctypes.CDLL:
    """One of the C files in this folder, built and loaded."""
    with tempfile.TemporaryDirectory() as folder:
        built, source = f"{folder}/loop.so", Path(__file__).with_name(name)
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", source, "-lGL", "-o", built], check=True)
        return ctypes.CDLL(built)


def _painter(
    workload: Workload, make: Callable[[list[tuple[int, int, int]], list[Look]], Loop]
) -> Iterator[Painter]:
    with closing(CompatibilityContext(SIZE)) as context:
        with context.current():
            _set_frame(workload)
            upload = cache(_upload)
            looks = [_look(material, workload, upload) for material in workload.draws._catalog.materials]
            loop = make([_array(part.mesh) for part in workload.draws._catalog.ranges], looks)

        def paint(transforms: NDArray[np.float32]) -> Pixels:
            with context.current():
                GL.glDepthMask(True)
                GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
                loop(transforms)
                return context.read()

        yield paint


def _set_frame(workload: Workload) -> None:
    GL.glClearColor(*CLEAR)
    GL.glEnable(GL.GL_DEPTH_TEST)
    GL.glEnable(GL.GL_CULL_FACE)
    GL.glDepthFunc(GL.GL_LEQUAL)
    for unit in reversed(range(len(workload.draws.materials[0].stages))):
        GL.glActiveTexture(GL.GL_TEXTURE0 + unit)
        GL.glEnable(GL.GL_TEXTURE_2D)
        GL.glTexEnvi(GL.GL_TEXTURE_ENV, GL.GL_TEXTURE_ENV_MODE, GL.GL_COMBINE)
    if (light := workload.light) and light.direction:
        for capability in (GL.GL_LIGHTING, GL.GL_LIGHT0, GL.GL_COLOR_MATERIAL, GL.GL_NORMALIZE):
            GL.glEnable(capability)
        GL.glLightModelfv(GL.GL_LIGHT_MODEL_AMBIENT, (*light.ambient, 1))
        GL.glLightfv(GL.GL_LIGHT0, GL.GL_POSITION, (*np.negative(light.direction), 0))
    if fog := workload.fog:
        GL.glEnable(GL.GL_FOG)
        GL.glFogi(GL.GL_FOG_MODE, GL.GL_LINEAR)
        GL.glFogf(GL.GL_FOG_START, fog.start)
        GL.glFogf(GL.GL_FOG_END, fog.end)


def _upload(texture: gx.Texture) -> int:
    GL.glBindTexture(GL.GL_TEXTURE_2D, name := int(GL.glGenTextures(1)))
    pixels: Any = texture.width, texture.height, 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, texture.to_array()
    GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, GL.GL_RGBA8, *pixels)
    GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR)
    for axis in (GL.GL_TEXTURE_WRAP_S, GL.GL_TEXTURE_WRAP_T):
        GL.glTexParameteri(GL.GL_TEXTURE_2D, axis, GL.GL_CLAMP_TO_EDGE)
    return name


def _look(material: gx.Material, workload: Workload, upload: Callable[[Any], int]) -> Look:
    state, stages = gx.blend_state(material.blend), []
    for stage in material.stages:
        color, alpha = (tuple(map(int, op)) for op in stage._ops)
        stages.append((upload(stage.texture), color, alpha))
    numbers = state.alpha_ref, material.depth_write, workload.fog_grey(material)
    return Look(state.enabled, tuple(map(int, state.factors)), *numbers, stages)


def _array(mesh: gx.Mesh) -> tuple[int, int, int]:
    assert mesh.indices is not None
    GL.glBindVertexArray(array := int(GL.glGenVertexArrays(1)))
    for target, data in ((GL.GL_ARRAY_BUFFER, mesh.vertices), (GL.GL_ELEMENT_ARRAY_BUFFER, mesh.indices)):
        GL.glBindBuffer(target, GL.glGenBuffers(1))
        GL.glBufferData(target, data.tobytes(), GL.GL_STATIC_DRAW)
    position, normal, color, *tcs = (
        (p.stride, ctypes.c_void_p(p.offset)) for p in gx.vertex_layout(mesh.format)
    )
    GL.glVertexPointer(3, GL.GL_FLOAT, *position)
    GL.glNormalPointer(GL.GL_FLOAT, *normal)
    GL.glColorPointer(GL.GL_BGRA, GL.GL_UNSIGNED_BYTE, *color)
    for kind in (GL.GL_VERTEX_ARRAY, GL.GL_NORMAL_ARRAY, GL.GL_COLOR_ARRAY):
        GL.glEnableClientState(kind)
    for unit, tc in enumerate(tcs):
        GL.glClientActiveTexture(GL.GL_TEXTURE0 + unit)
        GL.glEnableClientState(GL.GL_TEXTURE_COORD_ARRAY)
        GL.glTexCoordPointer(2, GL.GL_FLOAT, *tc)
    return (
        array,
        len(mesh.indices),
        GL.GL_UNSIGNED_INT if mesh.indices.itemsize == 4 else GL.GL_UNSIGNED_SHORT,
    )
