"""The World of Warcraft client's graphics layer (Gx), on OpenGL.

Each name is loaded on first use. A program pays only for what it uses, and `gxr` can set up its handling of
Ctrl-C before anything slow is imported.
"""

import importlib
from typing import TYPE_CHECKING

# Each module of this package that has public names, and those names.
_MODULES = {
    "game.building.building": "Building",
    "errors": "GxError GxWarning MissingFileError UnsupportedError",
    "files.lookup": "Files",
    "game.building.placement": "PlacedBuilding",
    "game.model.instancing.placements": "Placements",
    "game.terrain.streaming": "PlacedTerrain",
    "game.model.attachments": "Attached AttachmentPoint",
    "files.file": "File",
    "gl.state": "Counters",
    "gl.device": "Device",
    "gl.programs.standalone": "ProgramSource material_glsl",
    "gl.translate": "AttribPointer BlendState RasterState "
    "blend_state combiner_glsl raster_state tex_op_formula vertex_layout",
    "gltf.export": "write_gltf",
    "gx.blend": "EGxBlend",
    "gx.client": "Client",
    "gx.combiner": "EGxTexBlend EGxTexGen EGxTexOp TexOpRow",
    "gx.enums": "GL",
    "gx.fog": "FogSlot",
    "gx.liquid": "WaterDetail",
    "gx.m2_materials": "M2Blend M2MaterialFlag",
    "gx.raster": "EGxCull EGxDepthFunc EGxPrim",
    "gx.tables": "tables",
    "gx.texture": "EGxTexFilter EGxTexFormat EGxTexTarget EGxTexWrapMode",
    "gx.vertex": "EGxVertexAttrib EGxVertexBufferFormat",
    "kinds": "describe load",
    "layers": "draw_layers",
    "game.model.dressing.appearance": "Appearance",
    "game.model.dressing.equipment": "Item",
    "game.model.model": "Model",
    "game.model.shaders": "m2_shader",
    "picking": "pick surfaces",
    "rendering": "draw_scene photograph probe render",
    "scene.buffer": "Buffer",
    "scene.camera": "Camera",
    "scene.camera_path": "CameraPath",
    "scene.draw_list": "Draw DrawList",
    "scene.fog": "Fog FogInfo",
    "scene.gps": "Gps",
    "scene.hit": "Hit",
    "scene.layer": "Layer",
    "scene.light": "Light",
    "scene.material": "Material Stage",
    "scene.mesh": "Mesh",
    "scene.pick": "Pick Surfaces Thing",
    "scene.scene": "Clip Scene",
    "scene.shader": "Shader",
    "scene.texture": "Texture",
    "scene.water": "Water",
    "game.sky.screen_effects": "ScreenEffect",
    "game.sky.sky": "Sky under_sky with_effect",
    "game.terrain.terrain": "Terrain",
    "thumbnails": "thumbnail",
    "game.terrain.tile_object": "TileObject",
    "viewer.loop": "view",
    "game.world": "World",
}
_MODULE_OF = {name: module for module, names in _MODULES.items() for name in names.split()}

if TYPE_CHECKING:  # the same, for editors and type checkers
    from renderer.errors import GxError, GxWarning, MissingFileError, UnsupportedError
    from renderer.files.file import File
    from renderer.files.lookup import Files
    from renderer.game.building.building import Building
    from renderer.game.building.placement import PlacedBuilding
    from renderer.game.model.attachments import Attached, AttachmentPoint
    from renderer.game.model.dressing.appearance import Appearance
    from renderer.game.model.dressing.equipment import Item
    from renderer.game.model.instancing.placements import Placements
    from renderer.game.model.model import Model
    from renderer.game.model.shaders import m2_shader
    from renderer.game.sky.screen_effects import ScreenEffect
    from renderer.game.sky.sky import Sky, under_sky, with_effect
    from renderer.game.terrain.streaming import PlacedTerrain
    from renderer.game.terrain.terrain import Terrain
    from renderer.game.terrain.tile_object import TileObject
    from renderer.game.world import World
    from renderer.gl.device import Device
    from renderer.gl.programs.standalone import ProgramSource, material_glsl
    from renderer.gl.state import Counters
    from renderer.gl.translate import (
        AttribPointer,
        BlendState,
        RasterState,
        blend_state,
        combiner_glsl,
        raster_state,
        tex_op_formula,
        vertex_layout,
    )
    from renderer.gltf.export import write_gltf
    from renderer.gx.blend import EGxBlend
    from renderer.gx.client import Client
    from renderer.gx.combiner import EGxTexBlend, EGxTexGen, EGxTexOp, TexOpRow
    from renderer.gx.enums import GL
    from renderer.gx.fog import FogSlot
    from renderer.gx.liquid import WaterDetail
    from renderer.gx.m2_materials import M2Blend, M2MaterialFlag
    from renderer.gx.raster import EGxCull, EGxDepthFunc, EGxPrim
    from renderer.gx.tables import tables
    from renderer.gx.texture import EGxTexFilter, EGxTexFormat, EGxTexTarget, EGxTexWrapMode
    from renderer.gx.vertex import EGxVertexAttrib, EGxVertexBufferFormat
    from renderer.kinds import describe, load
    from renderer.layers import draw_layers
    from renderer.picking import pick, surfaces
    from renderer.rendering import draw_scene, photograph, probe, render
    from renderer.scene.buffer import Buffer
    from renderer.scene.camera import Camera
    from renderer.scene.camera_path import CameraPath
    from renderer.scene.draw_list import Draw, DrawList
    from renderer.scene.fog import Fog, FogInfo
    from renderer.scene.gps import Gps
    from renderer.scene.hit import Hit
    from renderer.scene.layer import Layer
    from renderer.scene.light import Light
    from renderer.scene.material import Material, Stage
    from renderer.scene.mesh import Mesh
    from renderer.scene.pick import Pick, Surfaces, Thing
    from renderer.scene.scene import Clip, Scene
    from renderer.scene.shader import Shader
    from renderer.scene.texture import Texture
    from renderer.scene.water import Water
    from renderer.thumbnails import thumbnail
    from renderer.viewer.loop import view
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'renderer' has no attribute {name!r}")
        value = globals()[name] = getattr(importlib.import_module(f"renderer.{_MODULE_OF[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return sorted({*__all__, *globals()})


__all__ = [
    "GL",
    "Appearance",
    "Attached",
    "AttachmentPoint",
    "AttribPointer",
    "BlendState",
    "Buffer",
    "Building",
    "Camera",
    "CameraPath",
    "Client",
    "Clip",
    "Counters",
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
    "File",
    "Files",
    "Fog",
    "FogInfo",
    "FogSlot",
    "Gps",
    "GxError",
    "GxWarning",
    "Hit",
    "Item",
    "Layer",
    "Light",
    "M2Blend",
    "M2MaterialFlag",
    "Material",
    "Mesh",
    "MissingFileError",
    "Model",
    "Pick",
    "PlacedBuilding",
    "PlacedTerrain",
    "Placements",
    "ProgramSource",
    "RasterState",
    "Scene",
    "ScreenEffect",
    "Shader",
    "Sky",
    "Stage",
    "Surfaces",
    "Terrain",
    "TexOpRow",
    "Texture",
    "Thing",
    "TileObject",
    "UnsupportedError",
    "Water",
    "WaterDetail",
    "World",
    "blend_state",
    "combiner_glsl",
    "describe",
    "draw_layers",
    "draw_scene",
    "load",
    "m2_shader",
    "material_glsl",
    "photograph",
    "pick",
    "probe",
    "raster_state",
    "render",
    "surfaces",
    "tables",
    "tex_op_formula",
    "thumbnail",
    "under_sky",
    "vertex_layout",
    "view",
    "with_effect",
    "write_gltf",
]
