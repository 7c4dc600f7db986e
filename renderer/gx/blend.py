"""EGxBlend: how a fragment meets the framebuffer."""

from typing import NamedTuple

from renderer.gx.enums import GL, GxEnum


class EGxBlend(GxEnum):
    """The blend modes. `row` has each one's factors."""

    Opaque = 0
    AlphaKey = 1
    Alpha = 2
    Add = 3
    Mod = 4
    Mod2x = 5
    ModAdd = 6
    InvSrcAlphaAdd = 7
    InvSrcAlphaOpaque = 8
    SrcAlphaOpaque = 9
    NoAlphaAdd = 10
    ConstantAlpha = 11
    Screen = 12
    BlendAdd = 13

    @property
    def row(self) -> "BlendRow":
        return BLENDS[self]


class BlendRow(NamedTuple):
    enabled: bool
    src_color: GL
    dst_color: GL
    src_alpha: GL
    dst_alpha: GL


# fmt: off
BLENDS = {
    EGxBlend.Opaque:            BlendRow(False, GL.ONE,                 GL.ZERO,                     GL.ONE,                 GL.ZERO),
    EGxBlend.AlphaKey:          BlendRow(False, GL.ONE,                 GL.ZERO,                     GL.ONE,                 GL.ZERO),
    EGxBlend.Alpha:             BlendRow(True,  GL.SRC_ALPHA,           GL.ONE_MINUS_SRC_ALPHA,      GL.ONE,                 GL.ONE_MINUS_SRC_ALPHA),
    EGxBlend.Add:               BlendRow(True,  GL.SRC_ALPHA,           GL.ONE,                      GL.ZERO,                GL.ONE),
    EGxBlend.Mod:               BlendRow(True,  GL.DST_COLOR,           GL.ZERO,                     GL.DST_ALPHA,           GL.ZERO),
    EGxBlend.Mod2x:             BlendRow(True,  GL.DST_COLOR,           GL.SRC_COLOR,                GL.DST_ALPHA,           GL.SRC_ALPHA),
    EGxBlend.ModAdd:            BlendRow(True,  GL.DST_COLOR,           GL.ONE,                      GL.DST_ALPHA,           GL.ONE),
    EGxBlend.InvSrcAlphaAdd:    BlendRow(True,  GL.ONE_MINUS_SRC_ALPHA, GL.ONE,                      GL.ONE_MINUS_SRC_ALPHA, GL.ONE),
    EGxBlend.InvSrcAlphaOpaque: BlendRow(True,  GL.ONE_MINUS_SRC_ALPHA, GL.ZERO,                     GL.ONE_MINUS_SRC_ALPHA, GL.ZERO),
    EGxBlend.SrcAlphaOpaque:    BlendRow(True,  GL.SRC_ALPHA,           GL.ZERO,                     GL.SRC_ALPHA,           GL.ZERO),
    EGxBlend.NoAlphaAdd:        BlendRow(True,  GL.ONE,                 GL.ONE,                      GL.ZERO,                GL.ONE),
    EGxBlend.ConstantAlpha:     BlendRow(True,  GL.CONSTANT_ALPHA,      GL.ONE_MINUS_CONSTANT_ALPHA, GL.CONSTANT_ALPHA,      GL.ONE_MINUS_CONSTANT_ALPHA),
    EGxBlend.Screen:            BlendRow(True,  GL.ONE_MINUS_DST_COLOR, GL.ONE,                      GL.ONE,                 GL.ZERO),
    EGxBlend.BlendAdd:          BlendRow(True,  GL.ONE,                 GL.ONE_MINUS_SRC_ALPHA,      GL.ONE,                 GL.ONE_MINUS_SRC_ALPHA),
}
# fmt: on

# A fragment survives when its alpha is at least ref / 255. Modes not named here have no test, but for
# AlphaKey, whose reference is the client's own.
ALPHA_REFS = {EGxBlend.Alpha: 1, EGxBlend.Add: 1, EGxBlend.Mod: 1, EGxBlend.Mod2x: 1, EGxBlend.ModAdd: 1}


# The modes that particles and glows mix freely. One multi-draw can hold them all, by dual-source blending.
SHARING_BLENDS = EGxBlend.Alpha, EGxBlend.Add, EGxBlend.NoAlphaAdd, EGxBlend.BlendAdd
