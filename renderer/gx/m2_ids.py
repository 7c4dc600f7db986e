"""From an M2 batch's shader id to its pixel and vertex shader, in each generation of the client.

An id with the SPECIAL bit is a row of a table. Any other holds an EGxTexBlend for each of two textures,
the first in bits 4 to 6 and the second in bits 0 to 2, and flags for their coordinates.
"""

from typing import NamedTuple

from renderer.gx.client import Client
from renderer.gx.combiner import EGxTexBlend as Op
from renderer.gx.m2_shaders import PIXEL_SHADERS, VERTEX_SHADERS, PixelShader, VertexShader

SPECIAL, LAST_READS_T2, FIRST_ENV, SECOND_ENV = 0x8000, 0x4000, 0x80, 0x08


class ShaderPair(NamedTuple):
    """The names of the two shaders that draw a batch."""

    pixel: str
    vertex: str

    @property
    def rows(self) -> tuple[PixelShader, VertexShader]:
        """The two shaders' rows."""
        return PIXEL_SHADERS[self.pixel], VERTEX_SHADERS[self.vertex]


# From Cataclysm on. Rows never move; later clients add to the end. Cataclysm stops at 0x801C.
# fmt: off
SPECIALS = {
    0x8000: ShaderPair("Combiners_Opaque_Mod2xNA_Alpha",           "Diffuse_T1_Env"),
    0x8001: ShaderPair("Combiners_Opaque_AddAlpha",                "Diffuse_T1_Env"),
    0x8002: ShaderPair("Combiners_Opaque_AddAlpha_Alpha",          "Diffuse_T1_Env"),
    0x8003: ShaderPair("Combiners_Opaque_Mod2xNA_Alpha_Add",       "Diffuse_T1_Env_T1"),
    0x8004: ShaderPair("Combiners_Mod_AddAlpha",                   "Diffuse_T1_Env"),
    0x8005: ShaderPair("Combiners_Opaque_AddAlpha",                "Diffuse_T1_T1"),
    0x8006: ShaderPair("Combiners_Mod_AddAlpha",                   "Diffuse_T1_T1"),
    0x8007: ShaderPair("Combiners_Mod_AddAlpha_Alpha",             "Diffuse_T1_Env"),
    0x8008: ShaderPair("Combiners_Opaque_Alpha_Alpha",             "Diffuse_T1_Env"),
    0x8009: ShaderPair("Combiners_Opaque_Mod2xNA_Alpha_3s",        "Diffuse_T1_Env_T1"),
    0x800A: ShaderPair("Combiners_Opaque_AddAlpha_Wgt",            "Diffuse_T1_T1"),
    0x800B: ShaderPair("Combiners_Mod_Add_Alpha",                  "Diffuse_T1_Env"),
    0x800C: ShaderPair("Combiners_Opaque_ModNA_Alpha",             "Diffuse_T1_Env"),
    0x800D: ShaderPair("Combiners_Mod_AddAlpha_Wgt",               "Diffuse_T1_Env"),
    0x800E: ShaderPair("Combiners_Mod_AddAlpha_Wgt",               "Diffuse_T1_T1"),
    0x800F: ShaderPair("Combiners_Opaque_AddAlpha_Wgt",            "Diffuse_T1_T2"),
    0x8010: ShaderPair("Combiners_Opaque_Mod_Add_Wgt",             "Diffuse_T1_Env"),
    0x8011: ShaderPair("Combiners_Opaque_Mod2xNA_Alpha_UnshAlpha", "Diffuse_T1_Env_T1"),
    0x8012: ShaderPair("Combiners_Mod_Dual_Crossfade",             "Diffuse_T1_T1_T1"),
    0x8013: ShaderPair("Combiners_Mod_Depth",                      "Diffuse_EdgeFade_T1"),
    0x8014: ShaderPair("Combiners_Opaque_Mod2xNA_Alpha_Alpha",     "Diffuse_T1_Env_T2"),
    0x8015: ShaderPair("Combiners_Mod_Mod",                        "Diffuse_EdgeFade_T1_T2"),
    0x8016: ShaderPair("Combiners_Mod_Masked_Dual_Crossfade",      "Diffuse_T1_T1_T1_T2"),
    0x8017: ShaderPair("Combiners_Opaque_Alpha",                   "Diffuse_T1_T1"),
    0x8018: ShaderPair("Combiners_Opaque_Mod2xNA_Alpha_UnshAlpha", "Diffuse_T1_Env_T2"),
    0x8019: ShaderPair("Combiners_Mod_Depth",                      "Diffuse_EdgeFade_Env"),
    0x801A: ShaderPair("Guild",                                    "Diffuse_T1_T2_T1"),
    0x801B: ShaderPair("Guild_NoBorder",                           "Diffuse_T1_T2"),
    0x801C: ShaderPair("Guild_Opaque",                             "Diffuse_T1_T2_T1"),
    0x801D: ShaderPair("Illum",                                    "Diffuse_T1_T1"),
    0x801E: ShaderPair("Combiners_Mod_Mod_Mod_Const",              "Diffuse_T1_T2_T3"),
    0x801F: ShaderPair("Combiners_Mod_Mod_Mod_Const",              "Color_T1_T2_T3"),
    0x8020: ShaderPair("Combiners_Opaque",                         "Diffuse_T1"),
    0x8021: ShaderPair("Combiners_Mod_Mod2x",                      "Diffuse_EdgeFade_T1_T2"),
    0x8022: ShaderPair("Combiners_Mod",                            "Diffuse_EdgeFade_T1"),
    0x8023: ShaderPair("Combiners_Mod_Mod_Depth",                  "Diffuse_EdgeFade_T1_T2"),
}
CLIENT_SPECIALS = {
    Client.LEGION: SPECIALS,
    # It has no Mod_Depth. The rows that it lacks are kept, since its file version lasted into Legion.
    Client.CATACLYSM: SPECIALS | {
        0x8013: ShaderPair("Combiners_Mod", "Diffuse_EdgeFade_T1"),
        0x8019: ShaderPair("Combiners_Mod", "Diffuse_EdgeFade_Env"),
    },
    # It counts from 0x8001, because 0x8000 marks a batch that is not drawn.
    Client.WRATH: {0x8001: SPECIALS[0x8000], 0x8002: SPECIALS[0x8001], 0x8003: SPECIALS[0x8002]},
}
WRATH_NOT_DRAWN = 0x8000

# The pixel shader for the textures' ops, from Cataclysm on. A first op that is not Opaque counts as Mod.
PIXEL_SHADERS_BY_OPS: dict[tuple[Op, ...], str] = {
    (Op.Opaque,):            "Combiners_Opaque",
    (Op.Mod,):               "Combiners_Mod",
    (Op.Opaque, Op.Opaque):  "Combiners_Opaque_Opaque",
    (Op.Opaque, Op.Mod):     "Combiners_Opaque_Mod",
    (Op.Opaque, Op.Decal):   "Combiners_Opaque_Mod",
    (Op.Opaque, Op.Add):     "Combiners_Opaque_AddAlpha",
    (Op.Opaque, Op.Mod2x):   "Combiners_Opaque_Mod2x",
    (Op.Opaque, Op.Fade):    "Combiners_Opaque_Mod",
    (Op.Opaque, Op.Mod2xNA): "Combiners_Opaque_Mod2xNA",
    (Op.Opaque, Op.AddNA):   "Combiners_Opaque_AddAlpha",
    (Op.Mod, Op.Opaque):     "Combiners_Mod_Opaque",
    (Op.Mod, Op.Mod):        "Combiners_Mod_Mod",
    (Op.Mod, Op.Decal):      "Combiners_Mod_Mod",
    (Op.Mod, Op.Add):        "Combiners_Mod_Add",
    (Op.Mod, Op.Mod2x):      "Combiners_Mod_Mod2x",
    (Op.Mod, Op.Fade):       "Combiners_Mod_Mod",
    (Op.Mod, Op.Mod2xNA):    "Combiners_Mod_Mod2xNA",
    (Op.Mod, Op.AddNA):      "Combiners_Mod_AddNA",
}
WRATH_PIXEL_SHADERS_BY_OPS: dict[tuple[Op, ...], str] = PIXEL_SHADERS_BY_OPS | {
    (Op.Decal,):             "Combiners_Decal",
    (Op.Add,):               "Combiners_Add",
    (Op.Mod2x,):             "Combiners_Mod2x",
    (Op.Fade,):              "Combiners_Fade",
    (Op.Mod2xNA,):           "Combiners_Mod",
    (Op.AddNA,):             "Combiners_Mod",
    (Op.Opaque, Op.Add):     "Combiners_Opaque_Add",
    (Op.Opaque, Op.AddNA):   "Combiners_Opaque_AddNA",
    (Op.Mod, Op.Add):        "Combiners_Mod_Add_Wrath",
    (Op.Add, Op.Mod):        "Combiners_Add_Mod",
    (Op.Mod2x, Op.Mod):      "Combiners_Mod_Mod2x",
    (Op.Mod2x, Op.Mod2x):    "Combiners_Mod2x_Mod2x",
}
# fmt: on
WRATH_OTHER_OPS = ShaderPair("Combiners_Mod_Mod", "Diffuse_T1_T2")


def shaders_for(id: int, textures: int, client: Client) -> ShaderPair | None:
    """The shaders of a batch with this id and this many textures, or None if the client has none."""
    if id & SPECIAL:
        return CLIENT_SPECIALS[client.shader_tables].get(id)
    wrath, ops = client.shader_tables is Client.WRATH, ops_of(id, textures)
    if wrath:
        pixel = WRATH_PIXEL_SHADERS_BY_OPS.get(ops)
    else:
        pixel = PIXEL_SHADERS_BY_OPS[min(ops[0], Op.Mod), *ops[1:]]
    if pixel is None:
        return WRATH_OTHER_OPS
    first_env = bool(id & FIRST_ENV)
    if len(ops) == 1:
        return ShaderPair(pixel, f"Diffuse_{'Env' if first_env else 'T2' if id & LAST_READS_T2 else 'T1'}")
    # In Wrath a second texture never reads T1. Later it never reads T2 beside a sphere map.
    second_t2 = wrath or (id & LAST_READS_T2 and not first_env)
    second = "Env" if id & SECOND_ENV else "T2" if second_t2 else "T1"
    return ShaderPair(pixel, f"Diffuse_{'Env' if first_env else 'T1'}_{second}")


def ops_of(id: int, textures: int) -> tuple[Op, ...]:
    """The ops in an id without the SPECIAL bit: one, or two for a batch with more than one texture."""
    return (Op(id >> 4 & 7), Op(id & 7))[: 2 if textures > 1 else 1]
