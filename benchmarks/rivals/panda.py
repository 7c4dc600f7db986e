"""Panda3D with no display. A node for each draw, in a bin that keeps their order."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from panda3d import core as p3d

import renderer as gx
from benchmarks.workloads import CLEAR, SIZE, Painter, Pixels, Workload
from renderer.gl.context import window_system

_Stage, _Blend = p3d.TextureStage, p3d.ColorBlendAttrib
OPS = {"REPLACE": _Stage.CM_replace, "MODULATE": _Stage.CM_modulate, "ADD": _Stage.CM_add}
OPS["INTERPOLATE"] = _Stage.CM_interpolate
SOURCES = {"PREVIOUS": _Stage.CS_previous, "TEXTURE": _Stage.CS_texture}


@contextmanager
def panda3d(workload: Workload) -> Iterator[Painter]:
    """For workloads with one stage and neither light nor fog."""
    properties = p3d.FrameBufferProperties()
    properties.set_rgba_bits(8, 8, 8, 8)
    properties.set_depth_bits(24)
    engine, pipe = p3d.GraphicsEngine.get_global_ptr(), _pipe()
    size = p3d.WindowProperties.size(*SIZE)
    buffer = engine.make_output(pipe, "frame", 0, properties, size, p3d.GraphicsPipe.BF_refuse_window)
    buffer.set_clear_color_active(True)
    buffer.set_clear_color(CLEAR)
    buffer.add_render_texture(picture := p3d.Texture(), p3d.GraphicsOutput.RTM_copy_ram)

    root, lens = p3d.NodePath("root"), p3d.OrthographicLens()
    lens.set_coordinate_system(p3d.CS_yup_right)
    lens.set_film_size(2, 2)
    lens.set_near_far(1, -1)  # the identity, as a projection
    buffer.make_display_region().set_camera(root.attach_new_node(p3d.Camera("camera", lens)))
    root.set_bin("unsorted", 0)
    root.node().set_bounds(p3d.OmniBoundingVolume())
    root.node().set_final(True)
    root.set_attrib(p3d.DepthTestAttrib.make(p3d.RenderAttrib.M_less_equal))
    geom, state = cache(_geom), cache(_state)
    nodes = [p3d.GeomNode("draw") for _ in workload.draws]
    for node, draw in zip(nodes, workload.draws, strict=True):
        node.add_geom(geom(draw.mesh), state(draw.material))
    paths = [root.attach_new_node(node) for node in nodes]

    def paint(transforms: NDArray[np.float32]) -> Pixels:
        for path, numbers in zip(paths, transforms.transpose(0, 2, 1).reshape(-1, 16).tolist(), strict=True):
            path.set_mat(p3d.Mat4(*numbers))
        engine.render_frame()
        window_system.switch(window_system.current(), None)
        bgra = np.frombuffer(picture.get_ram_image(), np.uint8).reshape(*SIZE[::-1], 4)
        return bgra[::-1, :, [2, 1, 0, 3]]

    yield paint
    engine.remove_all_windows()


@cache
def _pipe() -> Any:
    """Kept for good: when it dies it terminates the EGL display, and every other contender's context."""
    p3d.load_prc_file_data("", "load-display p3headlessgl\ntransform-cache false\ntextures-power-2 none")
    return p3d.GraphicsPipeSelection.get_global_ptr().make_default_pipe()


def _geom(mesh: gx.Mesh) -> Any:
    assert mesh.indices is not None
    data = p3d.GeomVertexData("mesh", p3d.GeomVertexFormat.get_v3cpt2(), p3d.Geom.UH_static)
    layout = gx.EGxVertexBufferFormat.PCT.dtype  # which is Panda's v3cpt2
    data.modify_array_handle(0).set_data(mesh.vertices[["position", "color", "tc"]].astype(layout).tobytes())
    triangles = p3d.GeomTriangles(p3d.Geom.UH_static)
    triangles.set_index_type(p3d.Geom.NT_uint32)
    triangles.modify_vertices().modify_handle().set_data(mesh.indices.astype(np.uint32).tobytes())
    geom = p3d.Geom(data)
    geom.add_primitive(triangles)
    return geom


def _state(material: gx.Material) -> Any:
    path, blend, (stage,) = p3d.NodePath("state"), gx.blend_state(material.blend), material.stages
    path.set_attrib(p3d.ColorAttrib.make_vertex())
    path.set_depth_write(material.depth_write)
    if blend.enabled:
        names = (f.name.replace("SRC", "INCOMING").replace("DST", "FBUFFER").lower() for f in blend.factors)
        factors = [getattr(_Blend, f"O_{name}") for name in names]
        path.set_attrib(_Blend.make(_Blend.M_add, *factors[:2], _Blend.M_add, *factors[2:]))
    if blend.alpha_ref:
        path.set_attrib(p3d.AlphaTestAttrib.make(p3d.RenderAttrib.M_greater_equal, blend.alpha_ref / 255))
    path.set_texture(_combiner(stage._ops), _texture(stage.texture))
    return path.get_state()


@cache
def _combiner(ops: tuple[gx.TexOpRow, gx.TexOpRow]) -> Any:
    stage = _Stage("stage")
    for part, op, operand in zip(
        ("rgb", "alpha"), ops, (_Stage.CO_src_color, _Stage.CO_src_alpha), strict=True
    ):
        operands = operand, operand, _Stage.CO_src_alpha
        arguments = [
            word for pair in zip((SOURCES[s.name] for s in op.args), operands, strict=False) for word in pair
        ]
        getattr(stage, f"set_combine_{part}")(OPS[op.op.name], *arguments)
        getattr(stage, f"set_{part}_scale")(int(op.scale))
    return stage


@cache
def _texture(texture: gx.Texture) -> Any:
    copy = p3d.Texture()
    copy.setup_2d_texture(*texture.size, p3d.Texture.T_unsigned_byte, p3d.Texture.F_rgba8)
    copy.set_ram_image_as(texture.to_array().tobytes(), "RGBA")
    copy.wrap_u = copy.wrap_v = p3d.SamplerState.WM_clamp
    return copy
