"""The World of Warcraft client's graphics layer (Gx), on OpenGL. Importing this loads neither GL nor glfw."""

import importlib
from typing import TYPE_CHECKING

from renderer.errors import GxError, GxWarning
from renderer.gl.translate import blend_state, combiner_glsl, raster_state, tex_op_formula, vertex_layout
from renderer.gx.blend import EGxBlend
from renderer.gx.client import Client
from renderer.gx.combiner import EGxTexBlend, EGxTexGen, EGxTexOp, TexOpRow
from renderer.gx.enums import GL
from renderer.gx.fog import FogSlot
from renderer.gx.liquid import WaterDetail
from renderer.gx.raster import EGxCull, EGxDepthFunc, EGxPrim
from renderer.gx.texture import EGxTexFilter, EGxTexFormat, EGxTexTarget, EGxTexWrapMode
from renderer.gx.vertex import EGxVertexAttrib, EGxVertexBufferFormat
from renderer.scene.buffer import Buffer
from renderer.scene.camera import Camera
from renderer.scene.draw_list import Draw, DrawList
from renderer.scene.fog import Fog, FogInfo
from renderer.scene.layer import Layer
from renderer.scene.light import Light
from renderer.scene.material import Material, Stage
from renderer.scene.mesh import Mesh
from renderer.scene.scene import Clip, Scene
from renderer.scene.shader import Shader
from renderer.scene.texture import Texture
from renderer.scene.water import Water

# Names whose modules are loaded on first use.
_LAZY = {
    "Device": "renderer.gl.device",
    "draw_layers": "renderer.layers",
    "draw_scene": "renderer.rendering",
    "photograph": "renderer.rendering",
    "render": "renderer.rendering",
    "view": "renderer.viewer.loop",
    "load": "renderer.kinds",
    "Files": "renderer.files.lookup",
    "Appearance": "renderer.model.dressing.appearance",
    "Model": "renderer.model.model",
    "ProgramSource": "renderer.gl.programs.standalone",
    "material_glsl": "renderer.gl.programs.standalone",
    "tables": "renderer.gx.tables",
    "m2_shader": "renderer.model.shaders",
    "Terrain": "renderer.terrain.terrain",
    "World": "renderer.world.world",
    "Building": "renderer.building.building",
}

if TYPE_CHECKING:
    from renderer.building.building import Building
    from renderer.files.lookup import Files
    from renderer.gl.device import Device
    from renderer.gl.programs.standalone import ProgramSource, material_glsl
    from renderer.gx.tables import tables
    from renderer.kinds import load
    from renderer.layers import draw_layers
    from renderer.model.dressing.appearance import Appearance
    from renderer.model.model import Model
    from renderer.model.shaders import m2_shader
    from renderer.rendering import draw_scene, photograph, render
    from renderer.terrain.terrain import Terrain
    from renderer.viewer.loop import view
    from renderer.world.world import World
else:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module 'renderer' has no attribute {name!r}")
        return getattr(importlib.import_module(_LAZY[name]), name)

    def __dir__() -> list[str]:
        return sorted({*__all__, *globals()})


__all__ = [
    "GL",
    "Appearance",
    "Buffer",
    "Building",
    "Camera",
    "Client",
    "Clip",
    "Device",
    "Draw",
    "DrawList",
    "EGxBlend",
    "EGxCull",
    "EGxDepthFunc",
    "EGxPrim",
    "EGxTexBlend",
    "EGxTexFilter",
    "EGxTexFormat",
    "EGxTexGen",
    "EGxTexOp",
    "EGxTexTarget",
    "EGxTexWrapMode",
    "EGxVertexAttrib",
    "EGxVertexBufferFormat",
    "Files",
    "Fog",
    "FogInfo",
    "FogSlot",
    "GxError",
    "GxWarning",
    "Layer",
    "Light",
    "Material",
    "Mesh",
    "Model",
    "ProgramSource",
    "Scene",
    "Shader",
    "Stage",
    "Terrain",
    "TexOpRow",
    "Texture",
    "Water",
    "WaterDetail",
    "World",
    "blend_state",
    "combiner_glsl",
    "draw_layers",
    "draw_scene",
    "load",
    "m2_shader",
    "material_glsl",
    "photograph",
    "raster_state",
    "render",
    "tables",
    "tex_op_formula",
    "vertex_layout",
    "view",
]
