"""The World of Warcraft client's graphics layer (Gx), on OpenGL.

Each name is loaded on first use. A program pays only for what it uses, and `gxr` can set up its handling of
Ctrl-C before anything slow is imported.
"""

import importlib
from typing import TYPE_CHECKING

__version__ = "0.2.0"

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
    from renderer.errors import (
        GxError as GxError,
        GxWarning as GxWarning,
        MissingFileError as MissingFileError,
        UnsupportedError as UnsupportedError,
    )
    from renderer.files.file import File as File
    from renderer.files.lookup import Files as Files
    from renderer.game.building.building import Building as Building
    from renderer.game.building.placement import PlacedBuilding as PlacedBuilding
    from renderer.game.model.attachments import Attached as Attached, AttachmentPoint as AttachmentPoint
    from renderer.game.model.dressing.appearance import Appearance as Appearance
    from renderer.game.model.dressing.equipment import Item as Item
    from renderer.game.model.instancing.placements import Placements as Placements
    from renderer.game.model.model import Model as Model
    from renderer.game.model.shaders import m2_shader as m2_shader
    from renderer.game.sky.screen_effects import ScreenEffect as ScreenEffect
    from renderer.game.sky.sky import Sky as Sky, under_sky as under_sky, with_effect as with_effect
    from renderer.game.terrain.streaming import PlacedTerrain as PlacedTerrain
    from renderer.game.terrain.terrain import Terrain as Terrain
    from renderer.game.terrain.tile_object import TileObject as TileObject
    from renderer.game.world import World as World
    from renderer.gl.device import Device as Device
    from renderer.gl.programs.standalone import ProgramSource as ProgramSource, material_glsl as material_glsl
    from renderer.gl.state import Counters as Counters
    from renderer.gl.translate import (
        AttribPointer as AttribPointer,
        BlendState as BlendState,
        RasterState as RasterState,
        blend_state as blend_state,
        combiner_glsl as combiner_glsl,
        raster_state as raster_state,
        tex_op_formula as tex_op_formula,
        vertex_layout as vertex_layout,
    )
    from renderer.gltf.export import write_gltf as write_gltf
    from renderer.gx.blend import EGxBlend as EGxBlend
    from renderer.gx.client import Client as Client
    from renderer.gx.combiner import (
        EGxTexBlend as EGxTexBlend,
        EGxTexGen as EGxTexGen,
        EGxTexOp as EGxTexOp,
        TexOpRow as TexOpRow,
    )
    from renderer.gx.enums import GL as GL
    from renderer.gx.fog import FogSlot as FogSlot
    from renderer.gx.liquid import WaterDetail as WaterDetail
    from renderer.gx.m2_materials import M2Blend as M2Blend, M2MaterialFlag as M2MaterialFlag
    from renderer.gx.raster import EGxCull as EGxCull, EGxDepthFunc as EGxDepthFunc, EGxPrim as EGxPrim
    from renderer.gx.tables import tables as tables
    from renderer.gx.texture import (
        EGxTexFilter as EGxTexFilter,
        EGxTexFormat as EGxTexFormat,
        EGxTexTarget as EGxTexTarget,
        EGxTexWrapMode as EGxTexWrapMode,
    )
    from renderer.gx.vertex import (
        EGxVertexAttrib as EGxVertexAttrib,
        EGxVertexBufferFormat as EGxVertexBufferFormat,
    )
    from renderer.kinds import describe as describe, load as load
    from renderer.layers import draw_layers as draw_layers
    from renderer.picking import pick as pick, surfaces as surfaces
    from renderer.rendering import (
        draw_scene as draw_scene,
        photograph as photograph,
        probe as probe,
        render as render,
    )
    from renderer.scene.buffer import Buffer as Buffer
    from renderer.scene.camera import Camera as Camera
    from renderer.scene.camera_path import CameraPath as CameraPath
    from renderer.scene.draw_list import Draw as Draw, DrawList as DrawList
    from renderer.scene.fog import Fog as Fog, FogInfo as FogInfo
    from renderer.scene.gps import Gps as Gps
    from renderer.scene.hit import Hit as Hit
    from renderer.scene.layer import Layer as Layer
    from renderer.scene.light import Light as Light
    from renderer.scene.material import Material as Material, Stage as Stage
    from renderer.scene.mesh import Mesh as Mesh
    from renderer.scene.pick import Pick as Pick, Surfaces as Surfaces, Thing as Thing
    from renderer.scene.scene import Clip as Clip, Scene as Scene
    from renderer.scene.shader import Shader as Shader
    from renderer.scene.texture import Texture as Texture
    from renderer.scene.water import Water as Water
    from renderer.thumbnails import thumbnail as thumbnail
    from renderer.viewer.loop import view as view
else:
    __all__ = sorted(_MODULE_OF)

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'renderer' has no attribute {name!r}")
        value = globals()[name] = getattr(importlib.import_module(f"renderer.{_MODULE_OF[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return sorted({*__all__, *globals()})
