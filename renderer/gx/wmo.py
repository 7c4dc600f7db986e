"""The shaders, flags and light modes of buildings (WMO, which the client calls MapObj)."""

from enum import IntEnum, IntFlag
from typing import NamedTuple

from renderer.gx.client import Client
from renderer.gx.enums import GxEnum


class WmoShader(GxEnum):
    """A material's shader id. Nobody knows the name of the last one."""

    Diffuse = 0
    Specular = 1
    Metal = 2
    Env = 3
    Opaque = 4
    EnvMetal = 5
    TwoLayerDiffuse = 6
    TwoLayerEnvMetal = 7
    TwoLayerTerrain = 8
    DiffuseEmissive = 9
    waterWindow = 10
    MaskedEnvMetal = 11
    EnvMetalEmissive = 12
    TwoLayerDiffuseOpaque = 13
    submarineWindow = 14
    TwoLayerDiffuseEmissive = 15
    DiffuseTerrain = 16
    AdditiveMaskedEnvMetal = 17
    TwoLayerDiffuseMod2x = 18
    TwoLayerDiffuseMod2xNA = 19
    TwoLayerDiffuseAlpha = 20
    Lod = 21
    Parallax = 22
    Shader23 = 23

    @classmethod
    def prefix(cls) -> str:
        return "MapObj"

    def row(self, client: Client = Client.LEGION) -> "WmoShaderRow":
        """What that client runs for this id."""
        differing = WRATH_WMO_SHADERS if client.shader_tables is Client.WRATH else {}
        return differing.get(self, WMO_SHADERS[self])


class WmoShaderRow(NamedTuple):
    """Two functions in glsl/wmo, and how many of the material's textures they read."""

    vertex: str
    pixel: str
    textures: int


_S, _Row = WmoShader, WmoShaderRow

# What the two windows compute is not known, so they are drawn as Diffuse.
# fmt: off
WMO_SHADERS = {
    _S.Diffuse:                 _Row("MapObjDiffuse_T1",           "MapObjDiffuse",                 1),
    _S.Specular:                _Row("MapObjSpecular_T1",          "MapObjSpecular",                1),
    _S.Metal:                   _Row("MapObjSpecular_T1",          "MapObjMetal",                   1),
    _S.Env:                     _Row("MapObjDiffuse_T1_Refl",      "MapObjEnv",                     2),
    _S.Opaque:                  _Row("MapObjDiffuse_T1",           "MapObjOpaque",                  1),
    _S.EnvMetal:                _Row("MapObjDiffuse_T1_Refl",      "MapObjEnvMetal",                2),
    _S.TwoLayerDiffuse:         _Row("MapObjDiffuse_Comp",         "MapObjTwoLayerDiffuse",         2),
    _S.TwoLayerEnvMetal:        _Row("MapObjDiffuse_Comp_Refl",    "MapObjTwoLayerEnvMetal",        3),
    _S.TwoLayerTerrain:         _Row("MapObjDiffuse_Comp_Terrain", "MapObjTwoLayerTerrain",         2),
    _S.DiffuseEmissive:         _Row("MapObjDiffuse_Comp",         "MapObjDiffuseEmissive",         2),
    _S.waterWindow:             _Row("MapObjDiffuse_T1",           "MapObjDiffuse",                 1),
    _S.MaskedEnvMetal:          _Row("MapObjDiffuse_T1_Env_T2",    "MapObjMaskedEnvMetal",          3),
    _S.EnvMetalEmissive:        _Row("MapObjDiffuse_T1_Env_T2",    "MapObjEnvMetalEmissive",        3),
    _S.TwoLayerDiffuseOpaque:   _Row("MapObjDiffuse_Comp",         "MapObjTwoLayerDiffuseOpaque",   2),
    _S.submarineWindow:         _Row("MapObjDiffuse_T1",           "MapObjDiffuse",                 1),
    _S.TwoLayerDiffuseEmissive: _Row("MapObjDiffuse_Comp",         "MapObjTwoLayerDiffuseEmissive", 2),
    _S.DiffuseTerrain:          _Row("MapObjDiffuse_T1",           "MapObjDiffuse",                 1),
    _S.AdditiveMaskedEnvMetal:  _Row("MapObjDiffuse_T1_Env_T2",    "MapObjAdditiveMaskedEnvMetal",  3),
    _S.TwoLayerDiffuseMod2x:    _Row("MapObjDiffuse_CompAlpha",    "MapObjTwoLayerDiffuseMod2x",    3),
    _S.TwoLayerDiffuseMod2xNA:  _Row("MapObjDiffuse_Comp",         "MapObjTwoLayerDiffuseMod2xNA",  2),
    _S.TwoLayerDiffuseAlpha:    _Row("MapObjDiffuse_CompAlpha",    "MapObjTwoLayerDiffuseAlpha",    3),
    _S.Lod:                     _Row("MapObjDiffuse_T1",           "MapObjLod",                     1),
    _S.Parallax:                _Row("MapObjParallax_Vertex",      "MapObjParallax",                6),
    _S.Shader23:                _Row("MapObjShader23_Vertex",      "MapObjShader23",                9),
}

# Wrath has ids 0 to 6, and no specular. These are the rows in which it differs.
WRATH_WMO_SHADERS = {
    _S.Specular:                _Row("MapObjDiffuse_T1",           "MapObjOpaque",                  1),
    _S.Metal:                   _Row("MapObjDiffuse_T1",           "MapObjOpaque",                  1),
    _S.TwoLayerDiffuse:         _Row("MapObjDiffuse_Comp",         "MapObjComposite",               2),
}
# fmt: on
LAST_WRATH_SHADER = _S.TwoLayerDiffuse


class WmoBatchKind(IntEnum):
    """A group's batches come in this order. A transition batch leads from a room to the outdoors."""

    TRANSITION = 0
    INTERIOR = 1
    EXTERIOR = 2


class WmoLightMode(IntEnum):
    """Where a batch's light comes from in Wrath. Later clients mix the outdoor light with the room's."""

    UNLIT = 0
    OUTDOOR = 1
    WINDOW = 2
    ROOM = 3


class WmoRootFlag(IntFlag):
    """The flags of a root file's header."""

    NO_PORTAL_FADE = 0x1
    UNIFIED = 0x2  # vertex colour is added to the light; otherwise it multiplies
    LIQUID_TYPE_IDS = 0x4
    NO_COLOR_FIX = 0x8
    LODS = 0x10


class WmoGroupFlag(IntFlag):
    """Those of a group's flags that change what is drawn."""

    COLORS = 0x4
    EXTERIOR = 0x8
    EXTERIOR_LIT = 0x40
    SHOWS_SKY = 0x100
    INTERIOR = 0x2000
    ALWAYS_DRAWN = 0x10000
    SHOWS_SKYBOX = 0x40000
    OCEAN = 0x80000
    SECOND_COLORS = 0x1000000
    ANTIPORTAL = 0x4000000

    OUTDOORS = EXTERIOR | EXTERIOR_LIT  # a group with neither is indoors, whatever INTERIOR says


class WmoMaterialFlag(IntFlag):
    """Those of a material's flags that change what is drawn."""

    UNLIT = 0x1
    UNFOGGED = 0x2
    TWO_SIDED = 0x4
    NIGHT_GLOW = 0x10  # SIDN, "self-illuminated day/night"
    WINDOW = 0x20
    CLAMP_U = 0x40
    CLAMP_V = 0x80


INDOOR_LIGHT_DIRECTION = (-0.30822, -0.30822, -0.9)  # the way that it travels
