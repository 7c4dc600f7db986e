"""EGxTexBlend and EGxTexOp: how each stage's texel meets the colour so far."""

from typing import NamedTuple

from renderer.gx.enums import GL, GxEnum


class EGxTexBlend(GxEnum):
    """A stage's pair of ops, one for colour and one for alpha."""

    Opaque = 0
    Mod = 1
    Decal = 2
    Add = 3
    Mod2x = 4
    Fade = 5
    Mod2xNA = 6
    AddNA = 7

    @property
    def row(self) -> "TexBlendRow":
        return TEX_BLENDS[self]


class EGxTexOp(GxEnum):
    """How a texel meets the colour so far. `row` has each one's glTexEnv arguments."""

    Mod = 0
    Mod2x = 1
    Add = 2
    PassThru = 3
    Decal = 4
    Fade = 5

    @property
    def row(self) -> "TexOpRow":
        return TEX_OPS[self]


class TexBlendRow(NamedTuple):
    color_op: EGxTexOp
    alpha_op: EGxTexOp


class TexOpRow(NamedTuple):
    """The arguments of the client's glTexEnv calls. A stage also takes a row that you write."""

    op: GL
    scale: float = 1.0
    arg0: GL = GL.PREVIOUS
    arg1: GL = GL.TEXTURE
    arg2: GL = GL.CONSTANT

    @property
    def args(self) -> tuple[GL, ...]:
        """The arguments that the op reads."""
        return (self.arg0, self.arg1, self.arg2)[: OP_ARGUMENTS[self.op]]


# fmt: off
TEX_BLENDS = {
    EGxTexBlend.Opaque:  TexBlendRow(EGxTexOp.Mod,   EGxTexOp.PassThru),
    EGxTexBlend.Mod:     TexBlendRow(EGxTexOp.Mod,   EGxTexOp.Mod),
    EGxTexBlend.Decal:   TexBlendRow(EGxTexOp.Decal, EGxTexOp.PassThru),
    EGxTexBlend.Add:     TexBlendRow(EGxTexOp.Add,   EGxTexOp.Add),
    EGxTexBlend.Mod2x:   TexBlendRow(EGxTexOp.Mod2x, EGxTexOp.Mod2x),
    EGxTexBlend.Fade:    TexBlendRow(EGxTexOp.Fade,  EGxTexOp.PassThru),
    EGxTexBlend.Mod2xNA: TexBlendRow(EGxTexOp.Mod2x, EGxTexOp.PassThru),
    EGxTexBlend.AddNA:   TexBlendRow(EGxTexOp.Add,   EGxTexOp.PassThru),
}

TEX_OPS = {
    EGxTexOp.Mod:      TexOpRow(GL.MODULATE,    1.0, GL.PREVIOUS, GL.TEXTURE,  GL.CONSTANT),
    EGxTexOp.Mod2x:    TexOpRow(GL.MODULATE,    2.0, GL.PREVIOUS, GL.TEXTURE,  GL.CONSTANT),
    EGxTexOp.Add:      TexOpRow(GL.ADD,         1.0, GL.PREVIOUS, GL.TEXTURE,  GL.CONSTANT),
    EGxTexOp.PassThru: TexOpRow(GL.REPLACE,     1.0, GL.PREVIOUS, GL.TEXTURE,  GL.CONSTANT),
    EGxTexOp.Decal:    TexOpRow(GL.INTERPOLATE, 1.0, GL.PREVIOUS, GL.TEXTURE,  GL.TEXTURE),
    EGxTexOp.Fade:     TexOpRow(GL.INTERPOLATE, 1.0, GL.TEXTURE,  GL.PREVIOUS, GL.TEXTURE),
}
# fmt: on

# What a row may name. The table uses neither MODULATE_ADD nor the last six sources.
OP_ARGUMENTS = {GL.REPLACE: 1, GL.MODULATE: 2, GL.ADD: 2, GL.INTERPOLATE: 3, GL.MODULATE_ADD: 3}
OP_FORMULAS = {
    GL.REPLACE: "{0}",
    GL.MODULATE: "{0} * {1}",
    GL.ADD: "{0} + {1}",
    GL.INTERPOLATE: "mix({1}, {0}, {2}.a)",
    GL.MODULATE_ADD: "{0} * {2} + {1}",
}
STAGE_TEXELS = (GL.TEXTURE0, GL.TEXTURE1, GL.TEXTURE2, GL.TEXTURE3)
SOURCES = (GL.PREVIOUS, GL.TEXTURE, GL.CONSTANT, GL.PRIMARY_COLOR, GL.SECONDARY_COLOR, *STAGE_TEXELS)


class EGxTexGen(GxEnum):
    """Where a stage's coordinates come from."""

    Off = 0  # the vertex's own
    Object = 1
    World = 2
    Eye = 3
    Reflection = 4
    Normal = 5
    Sphere = 6
